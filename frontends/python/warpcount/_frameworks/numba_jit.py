"""numba-cuda runs on the stand-ins as it is. This gives its kernels their lines and their names."""

import importlib
import re
import threading
import warnings
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any

from warpcount import _device, _native, _sources
from warpcount._errors import MissingError
from warpcount._frameworks import around


def adapt(cuda: ModuleType) -> None:
    if getattr(cuda, "implementation", "") != "NVIDIA":
        raise MissingError("Numba's own CUDA target needs machine code; `pip install numba-cuda` replaces it")
    dispatcher = importlib.import_module("numba.cuda.dispatcher")

    @around(dispatcher.CUDADispatcher, "__init__")
    def with_lines(original: Callable[..., None], self: Any, py_func: Any, targetoptions: Any, **kwargs: Any) -> None:
        # Optimizing at link time would need machine code for some inputs, and fails on others that have lines.
        original(self, py_func, targetoptions | {"lineinfo": not targetoptions.get("debug"), "lto": False}, **kwargs)

    # The script has not asked for lines, so a lambda's lack of them is not its concern.
    warnings.filterwarnings("ignore", "Could not find source for function")
    codegen = importlib.import_module("numba.cuda.codegen")

    @around(codegen.CUDACodeLibrary, "_link_all")
    def link(original: Callable[..., None], self: Any, linker: Any, *args: Any, **kwargs: Any) -> None:
        syncs_grid, self.needs_cudadevrt = self.needs_cudadevrt, False
        try:
            original(self, linker, *args, **kwargs)
        finally:
            self.needs_cudadevrt = syncs_grid
        if syncs_grid:
            linker.add_ptx(Path(__file__).with_name("numba_grid.ptx").read_bytes())

    # With cache=True it stores what it takes for a cubin.
    @around(codegen.JITCUDACodegen, "magic_tuple")
    def cache_key(original: Callable[..., tuple[Any, ...]], self: Any) -> tuple[Any, ...]:
        return (*original(self), "warpcount")

    @around(dispatcher.CUDADispatcher, "add_overload")
    def add_overload(original: Callable[..., None], self: Any, kernel: Any, *args: Any, **kwargs: Any) -> None:
        if not hasattr(kernel, "py_func"):  # It comes from the cache, and is loaded with no call of `bind`.
            kernel.py_func = self.py_func
            _native.ask("warpcountExpectKernel", _describe(kernel, dispatcher.types))
        original(self, kernel, *args, **kwargs)

    @around(dispatcher._Kernel, "bind")
    def bind(original: Callable[..., None], self: Any) -> None:
        _native.ask("warpcountExpectKernel", _describe(self, dispatcher.types))
        _device.watched(original)(self)

    # A launch on NumPy's arrays copies them back.
    dispatcher._Kernel.launch = _device.watched(dispatcher._Kernel.launch, "the copy to the host")
    driver: Any = importlib.import_module("numba.cuda.cudadrv.driver")
    driver.device_to_host = _device.watched(driver.device_to_host, "the copy to the host")
    driver.host_to_device = _device.watched(driver.host_to_device)
    _name_shared_arrays()


def _describe(kernel: Any, types: Any) -> dict[str, Any]:
    def parameters(name: str, kind: Any) -> list[tuple[str, int]]:
        unnamed = [("", 1)]
        if isinstance(kind, types.Array):
            # Two owners, the size and the item's size come before the data, and the shape and the strides after it.
            return (
                unnamed * 4 + [(name, max(1, getattr(kind.dtype, "bitwidth", 8) // 8))] + unnamed * 2 * int(kind.ndim)
            )
        if isinstance(kind, types.BaseTuple):
            return [each for index, item in enumerate(kind) for each in parameters(f"{name}[{index}]", item)]
        if isinstance(kind, types.Record | types.CPointer):
            return [(name, 1)]
        return unnamed * (2 if isinstance(kind, types.Complex) else 1)

    function = kernel.py_func
    arguments = list(zip(function.__code__.co_varnames, kernel.argument_types, strict=False))
    return {
        "dialect": "numba",
        "entry": kernel.entry_name,
        "name": function.__name__,
        "settings": {name: str(kind) for name, kind in arguments},
        "parameters": [each for name, kind in arguments for each in parameters(name, kind)],
        "sources": _sources.unsaved(function.__code__.co_filename),
    }


def _name_shared_arrays() -> None:
    """Each gets the name of the variable that it is assigned to, mangled like a C++ variable in a scope of its own."""
    assigned = threading.local()

    @around(importlib.import_module("numba.cuda.lowering").Lower, "lower_assign")
    def lower_assign(original: Callable[..., Any], self: Any, kind: Any, assignment: Any) -> Any:
        assigned.name = assignment.target.name.partition(".")[0]
        return original(self, kind, assignment)

    @around(importlib.import_module("numba.cuda.cudaimpl"), "_get_unique_smem_id")
    def symbol(original: Callable[[str], str], prefix: str) -> str:
        scope, name = original(prefix), getattr(assigned, "name", "")
        return f"_ZN{len(scope)}{scope}{len(name)}{name}E" if re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII) else scope
