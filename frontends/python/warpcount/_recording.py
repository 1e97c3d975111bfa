"""The launches that a stretch of code makes."""

from __future__ import annotations

import contextlib
import html
from collections.abc import Iterator, Sequence
from typing import overload

from warpcount import _device, _native
from warpcount._errors import Error
from warpcount._results import Finding, Launch

_open: list[Launches] = []


def _collect(recorders: int = 0) -> None:
    launches = [Launch(handle) for handle in _native.ask("warpcountRecord", recorders)]
    for recording in _open:
        recording._launches += launches


class Launches(Sequence[Launch]):
    """The launches of a `record` block so far, in order, from all threads."""

    def __init__(self) -> None:
        self._launches: list[Launch] = []
        self.findings: list[Finding] = []
        """Those of all the launches, and those of host code, such as a race between streams."""

    def _all(self) -> list[Launch]:
        if self in _open:
            _collect()
        return self._launches

    @overload
    def __getitem__(self, index: int) -> Launch: ...
    @overload
    def __getitem__(self, index: slice) -> list[Launch]: ...
    def __getitem__(self, index: int | slice) -> Launch | list[Launch]:
        return self._all()[index]

    def __len__(self) -> int:
        return len(self._all())

    def __repr__(self) -> str:
        return "\n\n".join(map(repr, self)) or "No kernel ran."

    def _repr_html_(self) -> str:
        most_shown = 20
        parts = [
            f"<details{' open' * (len(self) == 1 or not launch.ok)}><summary>{index}: {html.escape(launch.kernel)}"
            f"</summary>{launch._repr_html_()}</details>"
            for index, launch in enumerate(self[:most_shown])
        ]
        if len(self) > most_shown:
            parts.append(f"<p>And {len(self) - most_shown} more, which an index shows.</p>")
        return "".join(parts) or "<p>No kernel ran.</p>"


@contextlib.contextmanager
def record() -> Iterator[Launches]:
    """Gives the launches that are made inside the block. PyTorch's own operators are none."""
    if not _device.is_started():
        if not _device.is_watched():
            raise Error("record() needs warpcount.install() first, or a script that runs under `warpcount exec`")
        _device.start()
    _device.take_news()
    launches = Launches()
    _collect(+1)
    _open.append(launches)
    try:
        with _device.listening(launches.findings.append):
            yield launches
    finally:
        _collect(-1)
        _open.remove(launches)
