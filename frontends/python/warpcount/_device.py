"""The emulated GPU of this process: its start, the findings that come from it, and its clock."""

from __future__ import annotations

import contextlib
import ctypes
import functools
import os
import sys
import threading
import warnings
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

from warpcount import _installation, _native, _sources
from warpcount._errors import FindingWarning, KernelFault, Refusal
from warpcount._options import device_options
from warpcount._results import Finding

Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")

options: dict[str, Any] | None = None
"""What it was started with."""
capability = 0
"""90 for an H100."""

_has_news = ctypes.c_int()
_listeners: list[Callable[[Finding], None]] = []
_warned: set[object] = set()
_thread = threading.local()


def is_started() -> bool:
    return options is not None


def is_watched() -> bool:
    """Whether this process runs under `warpcount exec`."""
    return os.path.isdir(os.environ.get("WARPCOUNT_EXEC", ""))


@_native.Locator  # type: ignore[untyped-decorator]
def _locate(source: bytes, directive: int, room: int) -> None:
    found = os.fsencode(_sources.line_directive(source.decode(errors="replace")))
    if len(found) <= room:
        ctypes.memmove(directive, found, len(found))


def start(chosen: dict[str, Any] | None = None) -> None:
    """Loads the stand-ins first, since the frameworks would load NVIDIA's libraries by their full paths."""
    global options, capability, _has_news
    if is_started():
        return
    chosen = chosen or device_options()
    capability = _native.ask("warpcountStart", chosen, _locate)["capability"]
    options = chosen
    _has_news = ctypes.c_int.in_dll(_native.library(), "warpcountHasNews")

    wheels = [folder for entry in sys.path for folder in sorted(Path(entry).glob("nvidia/*/lib"))]
    os.environ["WARPCOUNT_LIBRARY_PATH"] = os.pathsep.join(map(str, wheels))
    majors = [major for major in (13, 12) if any((folder / f"libcudart.so.{major}").exists() for folder in wheels)]
    for name in ("cudart", "nvrtc", "nvJitLink"):
        ctypes.CDLL(str(_installation.stand_ins() / f"lib{name}.so.{[*majors, 13][0]}"), ctypes.RTLD_GLOBAL)
    ctypes.CDLL(str(_installation.stand_ins() / "libcuda.so.1"), ctypes.RTLD_GLOBAL)
    _native.library().cuInit(0)  # NVIDIA's runtime does so at any call, and PyTorch counts on that.


@contextlib.contextmanager
def listening(listener: Callable[[Finding], None]) -> Iterator[None]:
    _listeners.append(listener)
    try:
        yield
        take_news()
    finally:
        _listeners.remove(listener)


def tell_listeners(findings: Iterable[Finding]) -> None:
    for finding in findings:
        for listener in _listeners:
            listener(finding)


def _warn_once(finding: Finding) -> None:
    identity = finding.kind, finding.severity, tuple((site.file, site.line) for site in finding.sites)
    if identity not in _warned:
        _warned.add(identity)
        file, line = _sources.caller()
        warnings.warn_explicit(f"\n{finding}", FindingWarning, file, line)


def take_news(failure: BaseException | None = None) -> None:
    """Passes findings on, and raises for a refusal or a fault. `failure` is what the framework has raised for it."""
    if not _has_news.value:
        return
    news = _native.ask("warpcountTakeNews")
    _native.library().cudaGetLastError()
    findings = [Finding.from_json(item) for item in news if "refusal" not in item]
    # Scripts catch a framework's own exception for a launch that is too large.
    faults = [each for each in findings if each.stops or (each.kind == "launch-failure" and failure is None)]
    tell_listeners(findings)
    for finding in findings:
        if not _listeners and finding not in faults and not is_watched():
            _warn_once(finding)
    for item in news:
        if "refusal" in item:
            raise Refusal(item["refusal"]) from None
    if faults:
        raise KernelFault("\n".join(map(str, faults)), faults) from None


def watched(function: Callable[Parameters, Result], call: str = "") -> Callable[Parameters, Result]:
    """The function, with the script's line for its findings, and an exception for a fault. `call` names it in them."""
    set_caller, name = _native.library().warpcountSetCaller, call.encode()

    @functools.wraps(function)
    def watch(*args: Parameters.args, **kwargs: Parameters.kwargs) -> Result:
        __tracebackhide__ = True
        file, line = _sources.caller()
        set_caller(os.fsencode(file), line, name)
        try:
            result = function(*args, **kwargs)
        except Exception as failure:
            take_news(failure)
            raise
        finally:
            set_caller(b"", 0, b"")
        take_news()
        return result

    return watch


def milliseconds_of(function: Callable[[], object]) -> float:
    """Calls it once, and gives the predicted time of its work on the device, less that of any autotuning in it."""
    clock, synchronize = _native.library().warpcountClock, _native.library().cudaDeviceSynchronize
    synchronize()  # As a benchmark on a GPU does before the runs that it times.
    outer: float = getattr(_thread, "measured", 0.0)
    _thread.measured = 0.0
    began: float = clock()
    try:
        function()
        synchronize()
        return float(clock() - began - _thread.measured) / 1000
    finally:
        _thread.measured = outer + clock() - began
