"""A warmed-up ONNX Runtime session that cannot fall back to another device unnoticed."""

from __future__ import annotations

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from gmae_core.errors import DeviceError, ModelError
from gmae_core.runtime import providers
from gmae_core.runtime.providers import ort

log = logging.getLogger(__name__)

_DTYPES = {"tensor(float)": np.float32, "tensor(uint8)": np.uint8}
_HALF_LIMIT = 1e4
_CAPTURE_RUNS = 3  # ONNX Runtime records a CUDA graph during the first runs.


@dataclass(frozen=True)
class Graph:
    """An ONNX model for one device. `sizes` fixes its named dimensions."""

    name: str
    content: bytes
    sizes: dict[str, int]
    device: str

    def engine_folder(self) -> Path:
        with self.explained():
            return providers.engine_folder(self.content, self.sizes, providers.tensorrt_platform())

    @contextmanager
    def explained(self) -> Iterator[None]:
        """Check that the device can load, and turn any failure into an error that says why."""
        if not providers.built_in(self.device):
            raise DeviceError(
                f"{self.device} is not part of onnxruntime {ort.__version__}, which has "
                f"{', '.join(ort.get_available_providers())}. Install a GPU build (docs/gpu.md), "
                "or use device auto."
            )
        try:
            if self.device != "cpu":
                providers.load_gpu_libraries()
            yield
        except DeviceError:
            raise
        except Exception as error:  # ONNX Runtime's exceptions share no narrower base.
            if self.device == "cpu":
                raise ModelError(f"{self.name} cannot be loaded: {error}") from error
            raise DeviceError(f"{self.device} cannot be used: {error}. See docs/gpu.md.") from error


class Session:
    def __init__(self, graph: Graph) -> None:
        self.device = graph.device
        self._bound: BoundRunner | None = None
        with graph.explained():
            if graph.device == "cpu":
                self._open(graph, cuda_graph=False)
                return
            try:
                self._open(graph, cuda_graph=True)
            except Exception as error:  # A CUDA graph needs every operator on the GPU.
                log.debug("%s runs without a CUDA graph: %s", graph.name, error)
                self._open(graph, cuda_graph=False)

    def run(self, *inputs: np.ndarray) -> list[np.ndarray]:
        if self._bound:
            return self._bound.run(*inputs)
        return self._session.run(None, dict(zip(self.input_names, inputs, strict=True)))

    def _open(self, graph: Graph, cuda_graph: bool) -> None:
        options = ort.SessionOptions()
        # The networks are small: a second thread costs more CPU than it saves time.
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level = 3
        for dimension, size in graph.sizes.items():
            options.add_free_dimension_override_by_name(dimension, size)
        folder = graph.engine_folder() if graph.device == "tensorrt" else None
        half = graph.device != "cpu" and fits_half_precision(graph.content)
        wanted = providers.providers_for(graph.device, folder, cuda_graph, half)
        content = half_precision(graph.content) if half and not folder else graph.content
        session = ort.InferenceSession(content, options, providers=wanted, enable_fallback=False)
        session.disable_fallback()
        if session.get_providers()[0] != wanted[0][0]:
            raise RuntimeError("its libraries did not load; ONNX Runtime's log above names them")
        self._session, self.input_names = session, [item.name for item in session.get_inputs()]
        self._bound = None if graph.device == "cpu" else BoundRunner(session, "cuda")
        for _ in range(_CAPTURE_RUNS if cuda_graph else 1):
            self.output_shapes = [
                output.shape for output in self.run(*_zeros(session.get_inputs()))
            ]


class BoundRunner:
    """Inputs and outputs stay at fixed addresses on the device, as a CUDA graph needs."""

    def __init__(self, session: ort.InferenceSession, memory: str) -> None:
        self._session, self._binding = session, session.io_binding()
        self._inputs, self._outputs = (
            [ort.OrtValue.ortvalue_from_numpy(zeros, memory, 0) for zeros in _zeros(items)]
            for items in (session.get_inputs(), session.get_outputs())
        )
        for item, value in zip(session.get_inputs(), self._inputs, strict=True):
            self._binding.bind_ortvalue_input(item.name, value)
        for item, value in zip(session.get_outputs(), self._outputs, strict=True):
            self._binding.bind_ortvalue_output(item.name, value)

    def run(self, *inputs: np.ndarray) -> list[np.ndarray]:
        for value, array in zip(self._inputs, inputs, strict=True):
            value.update_inplace(np.ascontiguousarray(array))
        self._session.run_with_iobinding(self._binding)
        return [value.numpy().copy() for value in self._outputs]


def fits_half_precision(content: bytes) -> bool:
    """Large constants, such as stored variances, betray activations that would overflow."""
    import onnx

    constants = map(onnx.numpy_helper.to_array, onnx.load_from_string(content).graph.initializer)
    return all(np.abs(values).max(initial=0) < _HALF_LIMIT for values in constants)


def half_precision(content: bytes) -> bytes:
    """An fp16 copy with the same inputs and outputs, for CUDA. TensorRT makes its own."""
    import onnx
    from onnxruntime.transformers.float16 import convert_float_to_float16

    half = convert_float_to_float16(onnx.load_from_string(content), keep_io_types=True)
    return bytes(half.SerializeToString())


def _zeros(items: list[ort.NodeArg]) -> list[np.ndarray]:
    return [np.zeros(item.shape, _DTYPES[item.type]) for item in items]
