"""One fixed-shape ONNX network on the best device that really runs it."""

from __future__ import annotations

import logging
from collections.abc import Callable

import numpy as np

from gmae_core.errors import DeviceError, ModelError
from gmae_core.runtime.providers import PROVIDERS, built_in, ort, provider_options
from gmae_core.settings import Device

log = logging.getLogger(__name__)
_DTYPES = {"tensor(float)": np.float32, "tensor(uint8)": np.uint8}


class Network:
    """`model_for` gives the ONNX bytes for a device; `sizes` fixes the graph's named dimensions."""

    def __init__(
        self,
        name: str,
        model_for: Callable[[str], bytes],
        device: Device = "auto",
        sizes: dict[str, int] | None = None,
    ) -> None:
        candidates = [d for d in PROVIDERS if built_in(d)] if device == "auto" else [device]
        for candidate in candidates:
            try:
                self._session = _Session(name, model_for(candidate), candidate, sizes or {})
                return
            except DeviceError as error:
                if device != "auto":
                    raise
                log.warning("%s", error)

    @property
    def device(self) -> str:
        """The device that runs the network now."""
        return self._session.device

    @property
    def input_names(self) -> list[str]:
        return self._session.names

    @property
    def output_shapes(self) -> list[tuple[int, ...]]:
        return self._session.output_shapes

    def run(self, *inputs: np.ndarray) -> list[np.ndarray]:
        return self._session.run(*inputs)


class _Session:
    """A warmed-up session that cannot fall back to another device unnoticed."""

    def __init__(self, name: str, model: bytes, device: str, sizes: dict[str, int]) -> None:
        self.device = device
        if not built_in(device):
            raise DeviceError(
                f"{device} is not part of onnxruntime {ort.__version__}, which has "
                f"{', '.join(ort.get_available_providers())}. Install a GPU build (docs/gpu.md), "
                "or use device auto."
            )
        try:
            self._open(model, sizes)
        except Exception as error:  # ONNX Runtime's exceptions share no narrower base.
            if device == "cpu":
                raise ModelError(f"{name} cannot be loaded: {error}") from error
            raise DeviceError(f"{device} cannot run {name}: {error}") from error

    def _open(self, model: bytes, sizes: dict[str, int]) -> None:
        options = ort.SessionOptions()
        # The networks are small: a second thread costs more CPU than it saves time.
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level = 3
        for dimension, size in sizes.items():
            options.add_free_dimension_override_by_name(dimension, size)
        provider = PROVIDERS[self.device]
        self._session = ort.InferenceSession(
            model,
            options,
            providers=[(provider, provider_options(self.device, model, sizes))],
            enable_fallback=False,
        )
        self._session.disable_fallback()
        if self._session.get_providers()[0] != provider:
            raise RuntimeError("its libraries did not load; ONNX Runtime's log names the one")
        inputs = self._session.get_inputs()
        self.names = [item.name for item in inputs]
        examples = [np.zeros(item.shape, _DTYPES[item.type]) for item in inputs]
        self.output_shapes = [output.shape for output in self.run(*examples)]

    def run(self, *inputs: np.ndarray) -> list[np.ndarray]:
        return self._session.run(None, dict(zip(self.names, inputs, strict=True)))
