"""PyTorch's `load` and `load_inline` build PTX with lines, in a folder of their own."""

import inspect
import os
import re
from collections.abc import Callable, Sequence
from types import BuiltinFunctionType, ModuleType
from typing import Any

from warpcount import _device, _sources
from warpcount._frameworks import around

_NAMES_ARCHITECTURE = re.compile(r"(-arch|--gpu-architecture|-gencode|--generate-code|-code|--gpu-code)(=|\s|$)")


def flags_for_ptx(given: Sequence[str], capability: int) -> list[str]:
    """nvcc's flags, with PTX for the latest architecture among them that the GPU has, or else for the GPU's own."""
    kept, named, takes_value = [], [], False
    for flag in given:
        if takes_value or _NAMES_ARCHITECTURE.match(flag):
            named += re.findall(r"(?:sm|compute)_(\d+)(a?)", flag)
            takes_value = _NAMES_ARCHITECTURE.fullmatch(flag) is not None and flag[-1] not in "= "
        else:
            kept.append(flag)
    latest = max(75, min(capability, 90))
    fitting = [(int(number), suffix) for number, suffix in named if 75 <= int(number) <= latest]
    architecture = "compute_{}{}".format(*max(fitting, default=(latest, "")))
    return [*kept, f"-gencode=arch={architecture},code={architecture}", *([] if "-G" in kept else ["-lineinfo"])]


def adapt(extensions: ModuleType) -> None:
    # The folder would otherwise be built again at each change between the emulator and a GPU.
    @around(extensions, "_get_build_directory")
    def apart(original: Callable[..., str], name: str, *args: Any, **kwargs: Any) -> str:
        return original(os.path.join("warpcount", name), *args, **kwargs)

    @around(extensions, "load")
    @around(extensions, "load_inline")
    def build(original: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
        call = inspect.signature(original).bind(*args, **kwargs)
        given = call.arguments
        given["extra_cuda_cflags"] = flags_for_ptx(given.get("extra_cuda_cflags") or [], _device.capability)
        if sources := given.get("cuda_sources"):
            texts = [sources] if isinstance(sources, str) else sources
            given["cuda_sources"] = [_sources.line_directive(text) + text for text in texts]
        module = original(*call.args, **call.kwargs)
        for name, value in list(vars(module).items()) if isinstance(module, ModuleType) else ():
            if isinstance(value, BuiltinFunctionType):
                setattr(module, name, _device.watched(value))
        return module
