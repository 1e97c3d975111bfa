"""One kernel of a CUDA or PTX file, on NumPy's arrays."""

from __future__ import annotations

import operator
import os
import warnings
import weakref
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, SupportsIndex

from warpcount import _device, _native
from warpcount._errors import InputError, KernelFault
from warpcount._options import PathLike, device_options, words
from warpcount._results import Launch

Extents = int | Sequence[int]


def _extents(what: str, given: Any) -> list[int]:
    try:
        extents = [operator.index(extent) for extent in (given if isinstance(given, Iterable) else [given])]
    except TypeError:
        extents = []
    if not 1 <= len(extents) <= 3 or not all(0 <= extent < 2**32 for extent in extents):
        raise InputError(f"{what} is {given!r}, but must be one to three whole numbers")
    return extents + [1] * (3 - len(extents))


class _Value:
    """An argument as the emulator takes it: a copy in row-major order and in this machine's byte order."""

    def __init__(self, what: str, given: Any) -> None:
        import numpy as np  # Every Python under `warpcount exec` imports this file.

        self.given = given
        self.is_array = isinstance(given, np.ndarray)
        self.is_raw = given is None or isinstance(given, bytes | np.void)
        if self.is_raw:
            raw = bytes(8) if given is None else given.tobytes() if isinstance(given, np.void) else given
            self.copy = np.frombuffer(raw, np.uint8)
        elif self.is_array or isinstance(given, int | float | complex | np.generic):
            array = np.asarray(given)
            if array.dtype.hasobject:
                raise InputError(f"{what} holds Python objects, or a number of more than 64 bits")
            if array.dtype.kind == "U":
                raise InputError(f"{what} holds text, but must hold numbers or bytes")
            self.copy = np.array(array, array.dtype.newbyteorder("="), order="C")
        else:
            raise InputError(f"{what} is a {type(given).__name__}, but must be a NumPy array, a number, bytes or None")

    def as_json(self) -> dict[str, Any]:
        dtype = self.copy.real.dtype if self.is_array else self.copy.dtype  # Complex numbers are pairs of floats.
        letter = "bf" if dtype.name == "bfloat16" else {"b": "u", "u": "u", "i": "i", "f": "f"}.get(dtype.kind)
        is_number = letter is not None and dtype.itemsize <= 8 and not self.is_raw
        return {
            "type": f"{letter}{8 * dtype.itemsize}" if is_number else "",
            "shape": [self.copy.nbytes // dtype.itemsize if is_number else self.copy.nbytes],
            "address": self.copy.ctypes.data,
            "bytes": self.copy.nbytes,
            "isArray": self.is_array,
        }

    def was_changed(self) -> bool:
        return self.is_array and self.copy.tobytes() != self.given.astype(self.copy.dtype, copy=False).tobytes()


def _deliver(values: Mapping[str, _Value]) -> None:
    import numpy as np

    changed = {what: value for what, value in values.items() if value.was_changed()}
    for what, value in changed.items():
        if not value.given.flags.writeable:
            raise InputError(f"the kernel wrote to {what}, which is a read-only array")
        for other, rival in values.items():
            if rival is value or not rival.is_array or not np.shares_memory(value.given, rival.given):
                continue
            if other in changed:
                raise InputError(f"the kernel wrote to {what} and {other}, which overlap, but each gets its own buffer")
            warnings.warn(
                f"the kernel wrote to {what}, which overlaps {other}, but each gets its own buffer; "
                f"so {other} kept its old values, and no race between the two is seen",
                stacklevel=3,
            )
    for value in changed.values():
        value.given[...] = value.copy


class Module:
    """A .cu file, which nvcc compiles once, or a .ptx file. It needs no `install`."""

    def __init__(
        self,
        path: PathLike,
        *,
        include: PathLike | Iterable[PathLike] = (),
        define: Mapping[str, object] | None = None,
        flags: str | Iterable[str] = (),
    ) -> None:
        """`include`, `define` and `flags` go to nvcc."""
        self.path = os.fspath(path)
        macros = [name if value is None else f"{name}={value}" for name, value in (define or {}).items()]
        request = {"path": self.path, "include": words(include), "define": macros, "flags": words(flags)}
        loaded = _native.ask("warpcountLoadModule", request)
        self._handle = loaded["module"]
        weakref.finalize(self, _native.library().warpcountReleaseModule, self._handle).atexit = False
        self.kernels: list[str] = loaded["kernels"]
        if loaded["warnings"]:
            warnings.warn(loaded["warnings"].rstrip(), stacklevel=2)

    def __repr__(self) -> str:
        return f"Module({self.path!r})"

    def __reduce__(self) -> tuple[Any, ...]:
        raise TypeError("a Module cannot be copied or pickled")

    def emulate(
        self,
        kernel: str = "",
        *,
        grid: Extents,
        block: Extents,
        arguments: Iterable[Any] = (),
        shared: int = 0,
        cluster: Extents | None = None,
        variables: Mapping[str, Any] | None = None,
        gpu: PathLike = "h100",
        checks: bool = True,
        predict: bool = True,
        fuse: bool = False,
        schedule: str = "lockstep",
        threads: int | None = None,
        timeout: float | None = None,
        allow: str | Iterable[str] = (),
    ) -> Launch:
        """Runs a kernel, in place on the arrays. A file's only kernel needs no name.

        An argument is a NumPy array, a number, None for a null pointer, or bytes or a NumPy record for a structure.
        `variables` fills `__device__` and `__constant__` variables, and `shared` is the dynamic shared memory in bytes.
        The other keywords are those of `install`. Raises KernelFault, and changes no array, if the kernel is stopped.
        """
        if not isinstance(shared, SupportsIndex) or not 0 <= shared < 2**32:
            raise InputError(f"shared is {shared!r}, but must be a number of bytes")
        given = {f"argument {index}": value for index, value in enumerate(arguments, 1)}
        values = {what: _Value(what, value) for what, value in given.items()}
        symbols = {name: _Value(f"variable '{name}'", value) for name, value in (variables or {}).items()}
        request = {
            "module": self._handle,
            "kernel": kernel,
            "grid": _extents("grid", grid),
            "block": _extents("block", block),
            "cluster": None if cluster is None else _extents("cluster", cluster),
            "shared": int(shared),
            "arguments": [value.as_json() for value in values.values()],
            "variables": {name: value.as_json() for name, value in symbols.items()},
            "options": device_options(gpu, checks, predict, fuse, schedule, threads, timeout, allow),
        }
        launch = Launch(_native.ask("warpcountEmulate", request))
        _device.tell_listeners(launch.findings)
        if faults := [finding for finding in launch.findings if finding.stops]:
            raise KernelFault("\n".join(map(str, faults)), launch.findings)
        _deliver(values | symbols)
        return launch
