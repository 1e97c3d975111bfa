"""PyTorch's CUDA build keeps its tensors, streams, events and graphs. Its allocator and its operators become ours.

Its own kernels are machine code, so torch.library replaces each with one that computes on the CPU. A dispatch mode
would not do, since printing a tensor and other threads escape it.
"""

import ctypes
import warnings
from collections.abc import Callable
from types import ModuleType
from typing import Any

import torch

from warpcount import _device, _installation, _native
from warpcount._errors import MissingError
from warpcount._frameworks import around
from warpcount._frameworks.pytorch_composites import COMPOSITES
from warpcount._frameworks.pytorch_operators import Operator

# These launch nothing.
_KEPT = {"empty", "empty_strided", "set_", "resize_", "record_stream", "is_pinned", "_pin_memory", "is_set_to"}
# These have one form for all devices, which chooses a kernel by the device.
_CHOOSERS = {"aten::copy_", "aten::convolution", "aten::_convolution", "aten::convolution_backward"}

_libraries: list[torch.library.Library] = []  # Each lasts as long as its object.


def adapt(module: ModuleType) -> None:
    if torch.version.cuda is None:
        raise MissingError("this is not its build for CUDA, which `pip install torch` gives on Linux")
    _replace_allocator()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        _replace_operators()
    _avoid_machine_code()
    # A fault in a kernel that C++ has launched is raised here, or by the next operator.
    torch._C._cuda_synchronize = _device.watched(torch._C._cuda_synchronize)
    _hide_from_dynamo(Operator.__call__, torch._C._cuda_synchronize)


def _avoid_machine_code() -> None:
    """cuDNN stays off whatever the script asks for, and the profiler keeps to the CPU."""
    torch.backends.mha.set_fastpath_enabled(False)  # It packs padded sequences for the fused kernels.
    torch._C._set_cudnn_enabled(False)
    type(torch.backends.cudnn).enabled = property(lambda self: False, lambda self, wanted: None)
    vars(torch._C).update(_set_cudnn_enabled=lambda wanted: None, _cuda_sleep=lambda cycles: None)

    @around(torch.autograd.profiler, "_prepare_profiler")
    @around(torch.autograd.profiler, "_enable_profiler")
    def on_cpu(original: Callable[..., None], config: Any, activities: Any, *args: Any, **kwargs: Any) -> None:
        original(config, {torch.autograd.ProfilerActivity.CPU}, *args, **kwargs)


def _hide_from_dynamo(*functions: Any) -> None:
    """Between the graphs of a compiled function, it would try to compile these too."""
    frames: Any = torch._C._dynamo.eval_frame
    skip = frames._FrameExecStrategy(frames._FrameAction.SKIP, frames._FrameAction.SKIP)
    for function in functions:
        frames.set_code_exec_strategy(function.__code__, skip)


def _replace_allocator() -> None:
    library = str(_installation.stand_ins() / _installation.LIBRARY)
    memory = torch.cuda.memory
    memory.change_current_allocator(memory.CUDAPluggableAllocator(library, "warpcountAllocate", "warpcountFree"))

    # PyTorch keeps no statistics for another allocator, and would raise.
    def statistics(device: object, resets_peak: bool = False) -> dict[str, Any]:
        figures = (ctypes.c_uint64 * 2)()
        _native.library().warpcountTensorBytes(figures, resets_peak)
        held = {"all": {"current": figures[0], "peak": figures[1]}}
        return dict.fromkeys(("allocated_bytes", "reserved_bytes", "active_bytes", "requested_bytes"), held)

    def summary(device: object = None, abbreviated: bool = False) -> str:
        return f"Tensors hold {memory.memory_allocated():,} bytes, and held {memory.max_memory_allocated():,} at most."

    torch.cuda.memory_summary = memory.memory_summary = summary

    for prefix, read in (("_cuda_", "memoryStats"), ("_accelerator_", "getDeviceStats")):
        setattr(torch._C, prefix + read, statistics)
        for reset in ("resetPeakMemoryStats", "resetPeakStats"):
            if hasattr(torch._C, prefix + reset):
                setattr(torch._C, prefix + reset, lambda device: statistics(device, True) and None)
    vars(torch._C)["_cuda_resetAccumulatedMemoryStats"] = lambda device: None


def _replace_operators() -> None:
    library = torch.library.Library("aten", "IMPL")
    _libraries.append(library)
    for name in {*torch._C._dispatch_get_registrations_for_dispatch_key("CUDA"), *_CHOOSERS}:
        space, _, qualified = name.partition("::")
        base, _, overload = qualified.partition(".")
        if space != "aten" or base in _KEPT or base in COMPOSITES:
            continue
        schema = torch._C._get_schema(f"aten::{base}", overload)
        if not any(result.alias_info and not result.alias_info.is_write for result in schema.returns):  # Not a view.
            library.impl(qualified, Operator(base, overload, schema), "CUDA", allow_override=True)
    for name, composite in COMPOSITES.items():
        for key in ("CUDA", "AutogradCUDA"):
            library.impl(name, composite, key, allow_override=True)
