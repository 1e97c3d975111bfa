"""Triton keeps its own compiler, driver and launcher. It only loads each kernel's PTX in place of the cubin."""

import hashlib
import importlib
import math
import os
import re
import subprocess
import threading
from collections.abc import Callable, Iterable, Sequence
from types import ModuleType, SimpleNamespace
from typing import Any

from warpcount import _device, _installation, _native, _sources
from warpcount._frameworks import around

# The keys of a kernel's description, and what follows each figure in the output of `ptxas -v`.
_RESOURCES = {
    "registers": "registers",
    "staticSharedBytes": "bytes smem",
    "spillStoreBytes": "bytes spill stores",
    "spillLoadBytes": "bytes spill loads",
    "barriers": "barriers",
}


def adapt(triton: ModuleType) -> None:
    os.environ["TRITON_LIBCUDA_PATH"] = str(_installation.stand_ins())
    os.environ["TRITON_DISABLE_LINE_INFO"] = os.environ["TRITON_STORE_BINARY_ONLY"] = "0"
    backend = importlib.import_module("triton.backends.nvidia.compiler")
    launcher = importlib.import_module("triton.backends.nvidia.driver").CudaLauncher
    _keep_caches_apart(triton, backend)
    _load_ptx(triton.compiler.CompiledKernel)
    launcher.__call__ = _device.watched(launcher.__call__)
    _predict_times(triton)
    _keep_resources(backend)


def _keep_caches_apart(triton: ModuleType, backend: ModuleType) -> None:
    """Nothing that is stored here has a key that a run on a GPU would ask for."""

    @around(backend.CUDABackend, "hash")
    def of_backend(original: Callable[..., str], self: Any) -> str:
        return f"{original(self)}-warpcount"

    @around(importlib.import_module("triton.runtime.build"), "get_cache_manager")
    def of_launchers(original: Callable[..., Any], key: str) -> Any:
        return original(hashlib.sha256(f"{key}-warpcount".encode()).hexdigest())

    # Triton takes a copy of a kernel in another file for the same one, and its lines would then name that file.
    @around(triton.compiler.ASTSource, "hash")
    def of_source(original: Callable[..., str], self: Any) -> str:
        return hashlib.sha256(os.fsencode(original(self) + _file_of(self))).hexdigest()


def _keep_resources(backend: ModuleType) -> None:
    """Triton's ptxas may be the only one that takes its PTX, so what it says is stored with the kernel."""
    said = threading.local()

    def run(*args: Any, **kwargs: Any) -> Any:
        finished = subprocess.run(*args, **kwargs)
        if hasattr(kwargs.get("stderr"), "name"):
            with open(kwargs["stderr"].name, errors="replace") as log:
                said.text = log.read()
        return finished

    vars(backend)["subprocess"] = SimpleNamespace(**vars(subprocess) | {"run": run})

    @around(backend.CUDABackend, "make_cubin")
    def make_cubin(original: Callable[..., bytes], self: Any, ptx: str, metadata: Any, *args: Any) -> bytes:
        said.text = ""
        cubin = original(self, ptx, metadata, *args)
        if entry := re.search(r"Compiling entry function.*?Used [^\n]*", said.text, re.DOTALL):
            figures = {key: re.search(rf"(\d+) {unit}", entry[0]) for key, unit in _RESOURCES.items()}
            metadata["resources"] = {key: int(figure[1]) if figure else 0 for key, figure in figures.items()}
        return cubin


def _load_ptx(compiled_kernel: Any) -> None:
    @around(compiled_kernel, "_init_handles")
    def load(original: Callable[..., None], self: Any) -> None:
        if self.module is not None:
            return
        _native.ask("warpcountExpectKernel", _describe(self))
        cubin, self.kernel = self.kernel, _with_true_lines(self.asm["ptx"]).encode() + b"\0"
        try:
            _device.watched(original)(self)
        finally:
            self.kernel = cubin


def _with_true_lines(ptx: str) -> str:
    """Inside inline assembly LLVM counts the line up with each instruction, so loads would land on later lines."""
    assembly = re.compile(r"// begin inline asm.*?// end inline asm", re.DOTALL)
    return assembly.sub(lambda found: re.sub(r"\.loc\s.*", "", found[0]), ptx)


def _file_of(source: Any) -> str:
    function = getattr(getattr(source, "fn", None), "fn", None)
    return str(function.__code__.co_filename) if function is not None else ""


def _describe(kernel: Any) -> dict[str, Any]:
    return {
        "dialect": "triton",
        "entry": kernel.name,
        "name": kernel.name,
        "compilerOwnsShared": "ttir" in kernel.asm,  # Gluon starts at a later form.
        "settings": _settings(kernel),
        "parameters": _parameters(kernel.asm.get("ttgir", "")),
        "sources": _sources.unsaved(_file_of(kernel.src)),
        **getattr(kernel.metadata, "resources", {}),
    }


def _settings(kernel: Any) -> dict[str, str]:
    """Each constant's value and each other argument's type, with ":16" if it is known to be a multiple of that."""
    source, settings = kernel.src, {}
    for index, name in enumerate(getattr(getattr(source, "fn", None), "arg_names", ())):
        if (index,) in source.constants:
            constant = source.constants[index,]
            settings[name] = str(getattr(constant, "value", constant))
        elif name in source.signature:
            settings[name] = str(source.signature[name]) + (":16" if source.attrs.get((index,)) else "")
    options = {
        name: getattr(kernel.metadata, name, None) for name in ("num_warps", "num_stages", "num_ctas", "maxnreg")
    }
    return settings | {name: str(value) for name, value in options.items() if value is not None}


def _parameters(ir: str) -> list[tuple[str, int]]:
    """The name and the element's size for each of the PTX's parameters, which are those of Triton's last own form."""
    heading = re.search(r"tt\.func public .*", ir)
    parameters = []
    for name, kind in re.findall(r"%([\w.$-]+): ([^%]*)", heading[0] if heading else ""):
        element = re.match(r"!tt\.(?:ptr<|tensordesc<(?:tensor<)?(?:\d+x)+)[a-z]+(\d+)", kind)
        parameters.append((name, max(1, int(element[1]) // 8)) if element else ("", 1))
    return parameters


def do_bench(
    fn: Callable[[], object],
    warmup: float = 25,
    rep: float = 100,
    grad_to_none: Iterable[Any] | None = None,
    quantiles: Sequence[float] | None = None,
    return_mode: str = "mean",
) -> float | list[float]:
    """Calls `fn` once, and gives its predicted time in milliseconds, for every quantile."""
    for tensor in () if grad_to_none is None else grad_to_none:
        tensor.grad = None
    milliseconds = _device.milliseconds_of(fn)
    if quantiles is not None:
        return milliseconds if len(quantiles) == 1 else [milliseconds] * len(quantiles)
    return [milliseconds] if return_mode == "all" else milliseconds


def do_bench_cudagraph(fn: Callable[[], object], rep: float = 20, *args: Any, **kwargs: Any) -> float | list[float]:
    return do_bench(fn, 0, rep, *args, **kwargs)


def _predict_times(triton: ModuleType) -> None:
    vars(triton.testing).update(
        do_bench=do_bench,
        do_bench_proton=do_bench,
        do_bench_cudagraph=do_bench_cudagraph,
        do_bench_cudagraph_proton=do_bench_cudagraph,
    )

    # A stored choice would leave the other configurations unchecked.
    @around(triton.runtime.Autotuner, "check_disk_cache")
    def tune_afresh(original: Any, self: Any, key: Any, configs: Any, tune: Callable[[], None]) -> bool:
        tune()
        return False

    @around(triton.runtime.Autotuner, "run")
    def run(original: Callable[..., Any], self: Any, /, *args: Any, **kwargs: Any) -> Any:
        earlier = getattr(self, "configs_timings", None)
        kernel = original(self, *args, **kwargs)
        if getattr(self, "configs_timings", None) is not earlier:
            _report_tuning(self)
        return kernel


def _report_tuning(tuner: Any) -> None:
    trials = []
    for config, times in tuner.configs_timings.items():
        milliseconds = float(times[0] if isinstance(times, Sequence) else times)
        text = ", ".join(
            f"{name}={value}" for name, value in config.all_kwargs().items() if name != "num_ctas" or value > 1
        )
        trials.append((text, milliseconds * 1000 if math.isfinite(milliseconds) else None, config == tuner.best_config))
    key = [str(value) for value in next(reversed(tuner.cache))]
    named = [f"{name}={value}" for name, value in zip(tuner.keys, key, strict=False)]
    text = ", ".join([*named, *dict.fromkeys(key[len(named) :])])
    _native.ask("warpcountTuned", {"kernel": tuner.base_fn.__name__, "key": text, "trials": trials})
