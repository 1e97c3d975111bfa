"""What can go wrong. A race lets a kernel run to its end, and so is a finding and no exception."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from warpcount._results import Finding


class Error(RuntimeError):
    """The base of warpcount's exceptions."""

    __module__ = "warpcount"


class InputError(Error, ValueError):
    """A file, an argument or an option is wrong."""

    __module__ = "warpcount"


class MissingError(Error):
    """Something that is needed is not installed, such as nvcc."""

    __module__ = "warpcount"


class Refusal(Error):
    """The emulator cannot run this, although a GPU may."""

    __module__ = "warpcount"


class KernelFault(Error):
    """A kernel was stopped, or a GPU would not start it. Unlike a GPU, the device can be used again."""

    __module__ = "warpcount"

    def __init__(self, message: str, findings: Sequence[Finding] = ()) -> None:
        super().__init__(message)
        self.findings = list(findings)


class FindingWarning(UserWarning):
    """A finding that nothing else would show: under `install`, outside `record`."""

    __module__ = "warpcount"
