"""cuda.core and PyCUDA, whose users write CUDA C++ in strings and call the driver almost directly."""

import inspect
from collections.abc import Callable
from typing import Any

from warpcount import _device, _sources
from warpcount._frameworks import around


def adapt_cuda_core(core: Any) -> None:
    core.launch = _device.watched(core.launch)


def adapt_pycuda(driver: Any) -> None:
    driver.Function._launch_kernel = _device.watched(driver.Function._launch_kernel)
    for name in ("module_from_buffer", "memcpy_dtoh", "memcpy_dtoh_async", "memcpy_htod", "memcpy_htod_async"):
        setattr(driver, name, _device.watched(getattr(driver, name), name))


def adapt_pycuda_compiler(compiler: Any) -> None:
    @around(compiler, "compile")
    def to_ptx(original: Callable[..., bytes], *args: Any, **kwargs: Any) -> bytes:
        call = inspect.signature(original).bind(*args, **kwargs)
        given = call.arguments
        given["source"] = _sources.line_directive(given["source"]) + given["source"]
        given["options"] = [*(given.get("options") or compiler.DEFAULT_NVCC_FLAGS), "-lineinfo"]
        given["target"] = "ptx"  # Its cache keeps that apart from a cubin.
        return original(*call.args, **call.kwargs)
