"""The keywords that `install` and `Module.emulate` share."""

import os
from collections.abc import Iterable
from typing import Any

from warpcount._errors import InputError

PathLike = str | os.PathLike[str]


def words(given: PathLike | Iterable[PathLike]) -> list[str]:
    """One word stands for a list of it."""
    return [os.fspath(word) for word in ([given] if isinstance(given, str | os.PathLike) else given)]


def device_options(
    gpu: PathLike = "h100",
    checks: bool = True,
    predict: bool = True,
    fuse: bool = False,
    schedule: str = "lockstep",
    threads: int | None = None,
    timeout: float | None = None,
    allow: str | Iterable[str] = (),
) -> dict[str, Any]:
    if threads is not None and not 1 <= threads <= 1024:
        raise InputError(f"threads is {threads}, but must be from 1 to 1024")
    if timeout is not None and not 0 < timeout <= 1e8:
        raise InputError(f"timeout is {timeout}, but must be a number of seconds above 0")
    return {
        "gpu": os.fspath(gpu),
        "checks": bool(checks),
        "predict": bool(predict),
        "fuse": bool(fuse),
        "schedule": schedule,
        "threads": int(threads or 0),
        "timeout": timeout,
        "allow": words(allow),
    }
