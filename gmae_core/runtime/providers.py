"""ONNX Runtime's execution providers: their order, options and engine caches."""

from __future__ import annotations

import ctypes
import hashlib
from pathlib import Path

from gmae_core.extras import needs_extra
from gmae_core.files import cache_dir

with needs_extra("cpu"):
    import onnxruntime as ort

PROVIDERS = {
    "tensorrt": "TensorrtExecutionProvider",
    "cuda": "CUDAExecutionProvider",
    "cpu": "CPUExecutionProvider",
}


def built_in(device: str) -> bool:
    """Whether this ONNX Runtime was built with the device. It may still fail to load."""
    return PROVIDERS[device] in ort.get_available_providers()


def provider_options(device: str, model: bytes, sizes: dict[str, int]) -> dict[str, str]:
    """Options for one fixed-shape network on one device."""
    if device == "cuda":
        return {"cudnn_conv_algo_search": "HEURISTIC", "enable_cuda_graph": "1"}
    if device == "tensorrt":
        cache = str(engine_cache(model, sizes))
        return {
            "trt_fp16_enable": "True",
            "trt_layer_norm_fp32_fallback": "True",
            "trt_engine_cache_enable": "True",
            "trt_engine_cache_path": cache,
            "trt_timing_cache_enable": "True",
            "trt_timing_cache_path": str(Path(cache).parent),
            "trt_cuda_graph_enable": "True",
        }
    return {}


def engine_cache(model: bytes, sizes: dict[str, int]) -> Path:
    """A folder for one network's engine, inside one for this GPU and these library versions."""
    platform = hashlib.sha256(f"{ort.__version__} {_gpu_identity()}".encode())
    network = hashlib.sha256(model + repr(sorted(sizes.items())).encode())
    return cache_dir("tensorrt", platform.hexdigest()[:16], network.hexdigest()[:16])


def _gpu_identity() -> str:
    """GPU name, driver and TensorRT version, from the libraries that ONNX Runtime will load."""
    driver, tensorrt = ctypes.CDLL("libcuda.so.1"), ctypes.CDLL("libnvinfer.so.10")
    name, version = ctypes.create_string_buffer(256), ctypes.c_int()
    driver.cuInit(0)
    driver.cuDeviceGetName(name, len(name), 0)
    driver.cuDriverGetVersion(ctypes.byref(version))
    return f"{name.value!r} {version.value} {tensorrt.getInferLibVersion()}"
