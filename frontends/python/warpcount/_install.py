"""Puts the emulated GPU under the frameworks, each as it is imported."""

import functools
import importlib
import os
import re
import sys
from collections.abc import Callable, Iterable
from types import ModuleType, TracebackType
from typing import NamedTuple

from warpcount import _device, _imports, _native
from warpcount._errors import Error, Refusal
from warpcount._options import PathLike, device_options


class Framework(NamedTuple):
    name: str
    package: str  # It has the version.
    oldest: tuple[int, int]  # The versions that were tested.
    newest: tuple[int, int]


TORCH = Framework("PyTorch", "torch", (2, 11), (2, 16))
TRITON = Framework("Triton", "triton", (3, 6), (3, 9))
NUMBA = Framework("numba-cuda", "numba_cuda", (0, 30), (0, 30))
CUDA_CORE = Framework("cuda.core", "cuda.core", (1, 2), (1, 3))
PYCUDA = Framework("PyCUDA", "pycuda", (2026, 1), (2026, 1))

# Once a module has been imported, this function of this file in _frameworks adapts it.
_ADAPTERS = {
    "torch": (TORCH, "pytorch", "adapt"),
    "torch._inductor.config": (TORCH, "inductor", "adapt_config"),
    "torch._inductor.compile_fx": (TORCH, "inductor", "adapt_graphs"),
    "torch._inductor.runtime.benchmarking": (TORCH, "inductor", "adapt_benchmarks"),
    "torch.utils.cpp_extension": (TORCH, "extensions", "adapt"),
    "triton": (TRITON, "triton_jit", "adapt"),
    "numba.cuda": (NUMBA, "numba_jit", "adapt"),
    "cuda.core": (CUDA_CORE, "drivers", "adapt_cuda_core"),
    "pycuda.driver": (PYCUDA, "drivers", "adapt_pycuda"),
    "pycuda.compiler": (PYCUDA, "drivers", "adapt_pycuda_compiler"),
}
# These load NVIDIA's libraries, and need no more than to find ours there.
_LOADERS = ("cuda.bindings", "cuda.pathfinder", "pycuda")

_complained_of: set[Framework] = set()


class _Unsupported(Refusal, ImportError):
    """Libraries that can do without a package catch this."""


def _complain(framework: Framework, failure: Exception | None) -> None:
    package = sys.modules.get(framework.package)
    version = str(getattr(package, "__version__", getattr(package, "VERSION_TEXT", "of an unknown version")))
    is_tested = framework.oldest <= tuple(map(int, re.findall(r"\d+", version)[:2])) <= framework.newest
    if framework in _complained_of or (is_tested and failure is None):
        return
    _complained_of.add(framework)
    tested = " to ".join(dict.fromkeys(f"{major}.{minor}" for major, minor in (framework.oldest, framework.newest)))
    parts = [] if is_tested else [f"is untested (warpcount knows {tested})"]
    parts += [f"may not run here: {(str(failure) or repr(failure)).splitlines()[0]}"] if failure else []
    print(f"warpcount: {framework.name} {version} {', and '.join(parts)}", file=sys.stderr)


def _import_framework(module: ModuleType, run: Callable[[], None]) -> None:
    _device.start()
    if module.__name__ == "torch":
        # Otherwise it would put kernels of its own in Triton and other languages over some operators.
        os.environ["TORCH_DISABLE_NATIVE_JIT"] = os.environ["TORCH_DISABLE_NATIVE_AOT"] = "1"
    run()
    if module.__name__ not in _ADAPTERS:
        return
    framework, file, function = _ADAPTERS[module.__name__]
    try:
        getattr(importlib.import_module(f"warpcount._frameworks.{file}"), function)(module)
    except Exception as failure:
        _complain(framework, failure)
    else:
        _complain(framework, None)


def _refuse_cupy(module: ModuleType, run: Callable[[], None]) -> None:
    sys.excepthook = functools.partial(_report_unsupported, sys.excepthook)
    raise _Unsupported(
        "CuPy cannot run here: it links the CUDA runtime statically, and that needs the real driver's private interface"
    )


def _report_unsupported(
    usual: Callable[..., object], kind: type[BaseException], error: BaseException, trace: TracebackType | None
) -> None:
    if not isinstance(error, _Unsupported):
        usual(kind, error, trace)
    elif _device.is_watched():
        _native.library().warpcountCannotRun(str(error).encode())
    else:
        print(f"warpcount: {error}", file=sys.stderr)


def hook_imports() -> None:
    if not any(isinstance(finder, _imports.Finder) for finder in sys.meta_path):
        around: dict[str, _imports.Import] = dict.fromkeys([*_ADAPTERS, *_LOADERS], _import_framework)
        sys.meta_path.insert(0, _imports.Finder(around | {"cupy": _refuse_cupy}))


def install(
    gpu: PathLike = "h100",
    *,
    checks: bool = True,
    predict: bool = True,
    fuse: bool = False,
    schedule: str = "lockstep",
    threads: int | None = None,
    timeout: float | None = None,
    allow: str | Iterable[str] = (),
) -> None:
    """Gives this process an emulated GPU. Call it before importing torch, Triton, numba.cuda or PyCUDA.

    The keywords are the options of `warpcount exec`. Under that command its own options stand, and this does nothing.
    """
    chosen = device_options(gpu, checks, predict, fuse, schedule, threads, timeout, allow)
    if _device.is_started():
        if chosen != _device.options and not _device.is_watched():
            raise Error("warpcount is installed already, with other options; restart Python to change them")
        return
    if early := [name for name in (*_ADAPTERS, *_LOADERS) if name in sys.modules]:
        raise Error(f"{early[0]} was imported before warpcount.install(); restart Python, and call that first")
    _device.start(chosen)
    hook_imports()
