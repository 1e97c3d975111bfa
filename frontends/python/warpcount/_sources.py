"""The script's own lines, among the frameworks' frames and inside its strings."""

import collections
import linecache
import os
import sys
from collections.abc import Iterator
from types import FrameType

_FRAMEWORKS = frozenset(
    {"warpcount", "torch", "triton", "numba", "numba_cuda", "cuda", "pycuda", "pytools", *sys.stdlib_module_names}
)


def _script_frames() -> Iterator[FrameType]:
    frame: FrameType | None = sys._getframe(1)
    while frame is not None:
        if str(frame.f_globals.get("__name__")).partition(".")[0] not in _FRAMEWORKS:
            yield frame
        frame = frame.f_back


def caller() -> tuple[str, int]:
    """The innermost file and line that is no framework's, or line 0."""
    for frame in _script_frames():
        return frame.f_code.co_filename, frame.f_lineno or 0
    return "", 0


def line_directive(source: str) -> str:
    """A #line that gives CUDA source the place of the string that holds it, if a calling file has most of it."""
    lines = [(index, line.strip()) for index, line in enumerate(source.splitlines()) if len(line.strip()) > 3]
    for file in dict.fromkeys(frame.f_code.co_filename for frame in _script_frames()):
        places = collections.defaultdict(list)
        for number, line in enumerate(linecache.getlines(file), 1):
            places[line.strip()].append(number)
        starts = collections.Counter(number - index for index, line in lines for number in places.get(line, ()))
        for start, votes in starts.most_common(1):
            if start > 0 and 2 * votes >= len(lines):
                quoted = file.replace("\\", "\\\\").replace('"', '\\"')
                return f'#line {start} "{quoted}"\n'
    return ""


def unsaved(file: str) -> dict[str, str]:
    """The text of source that is in no file, such as a notebook's cell, by its name."""
    return {} if os.path.isfile(file) else {file: "".join(linecache.getlines(file))}
