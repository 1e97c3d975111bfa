"""torch.compile writes Triton kernels, which must go through Triton's own launcher in this process."""

import inspect
from collections.abc import Callable
from types import ModuleType
from typing import Any

from warpcount import _device
from warpcount._frameworks import around


def adapt_config(config: Any) -> None:
    config.compile_threads = 1
    config.use_static_cuda_launcher = False
    config.autotune_local_cache = False  # A stored choice would leave the other configurations unchecked.


def adapt_graphs(compile_fx: ModuleType) -> None:
    # mode="reduce-overhead" changes no result, and needs PyTorch's own allocator.
    @around(compile_fx, "cudagraphify")
    def without_graph(original: Any, model: Callable[..., Any], *args: Any, **kwargs: Any) -> Callable[..., Any]:
        return model


def adapt_benchmarks(benchmarking: ModuleType) -> None:
    def predict(self: Any, _callable: Callable[[], object], *args: Any, **kwargs: Any) -> float | list[float]:
        milliseconds = _device.milliseconds_of(_callable)
        if quantiles := kwargs.get("quantiles"):
            return [milliseconds] * len(quantiles)
        return [milliseconds] if kwargs.get("return_mode") == "all" else milliseconds

    for kind in vars(benchmarking).values():
        if benchmarking.Benchmarker in (kind.__mro__ if inspect.isclass(kind) else ()):
            kind.benchmark_gpu = kind.benchmark_gpu_with_cuda_graph = predict
