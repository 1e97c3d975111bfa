"""The calls of frontends/python/native."""

import ctypes
import functools
import json
import os
import sys
from ctypes import c_char_p, c_double, c_int, c_size_t, c_uint32, c_uint64, c_void_p
from typing import Any

from warpcount import _installation
from warpcount._errors import InputError, MissingError

Locator = ctypes.CFUNCTYPE(None, c_char_p, c_void_p, c_size_t)

# Each result's type, and then the parameters'. The other calls take JSON and give JSON.
_SIGNATURES: dict[str, tuple[Any, ...]] = {
    "warpcountCannotRun": (None, c_char_p),
    "warpcountClock": (c_double,),
    "warpcountOperate": (c_int, c_char_p, c_void_p, c_char_p, c_size_t, c_double, c_int),
    "warpcountReach": (c_uint64, c_uint64, c_uint64, c_void_p),
    "warpcountReleaseLaunch": (None, c_uint64),
    "warpcountReleaseModule": (None, c_uint64),
    "warpcountSetCaller": (None, c_char_p, c_uint32, c_char_p),
    "warpcountTensorBytes": (None, c_void_p, c_int),
    "cudaDeviceSynchronize": (c_int,),
    "cudaGetLastError": (c_int,),
    "cudaLaunchHostFunc": (c_int, c_void_p, c_void_p, c_void_p),
    "cudaMemcpyAsync": (c_int, c_void_p, c_void_p, c_size_t, c_int, c_void_p),
    "cudaStreamSynchronize": (c_int, c_void_p),
}


@functools.cache
def library() -> ctypes.CDLL:
    """Loading it takes the place of no library, since the process may be using a real GPU."""
    os.environ.setdefault("WARPCOUNT_PYTHON", sys.executable)  # pip's nvcc is looked for in its environment.
    loaded = ctypes.CDLL(str(_installation.stand_ins() / _installation.LIBRARY))
    for name, (result, *parameters) in _SIGNATURES.items():
        function = getattr(loaded, name)
        function.restype, function.argtypes = result, parameters
    return loaded


def ask(name: str, request: object = None, *more: object) -> Any:
    function = getattr(library(), name)
    function.restype = c_char_p
    outcome = json.loads(function(json.dumps(request).encode(), *more))
    if "error" in outcome:
        raise (MissingError if outcome["missing"] else InputError)(outcome["error"])
    return outcome["value"]
