"""What computes an operator on the CPU. As a rule that is PyTorch's own kernel, with what only CUDA's take added."""

import functools
import hashlib
import threading
from collections.abc import Callable, Sequence
from typing import Any

import torch

from warpcount._errors import Refusal

Kernel = Callable[..., Any]

_NARROW = (torch.float16, torch.bfloat16)
_PRODUCTS = {"mm", "bmm", "addmm", "baddbmm", "addbmm", "_addmm_activation"}
_CONVOLUTIONS = {"convolution", "_convolution", "convolution_backward"}
# On a GPU the statistics that these save are float32, whatever the input.
_NORMS = {"native_layer_norm", "native_layer_norm_backward"}

_random_lock = threading.Lock()


@functools.cache
def kernel_for(name: str, overload: str, is_captured: bool) -> Kernel:
    packet = getattr(torch.ops.aten, name)
    operator = getattr(packet, overload or "default")
    if name in _PRODUCTS and overload.startswith("dtype"):
        return functools.partial(_with_out_dtype, packet)
    if name in ("_use_cudnn_ctc_loss", "_use_miopen_ctc_loss"):
        return lambda *args, **kwargs: False
    if name in ("_softmax", "_log_softmax"):
        return lambda x, dim, widens, **out: operator(x.float() if widens else x, dim, False, **out)
    if name in ("_softmax_backward_data", "_log_softmax_backward_data") and not overload:
        return lambda gradient, y, dim, dtype: operator(gradient, y, dim, gradient.dtype).to(dtype)
    kernel: Kernel = operator if _has_cpu_kernel(operator) else _decomposition_of(operator)
    if name in _PRODUCTS | _CONVOLUTIONS | _NORMS:
        # A GPU sums in float32, and most CPUs are a hundred times slower without.
        return functools.partial(_in_float32, operator, kernel)
    kernel = functools.partial(_widened_if_need_be, operator, kernel)
    if torch.Tag.nondeterministic_seeded in operator.tags:
        return functools.partial(_from_cpu_generator if is_captured else _seeded, kernel)
    return kernel


def flops_of(name: str, inputs: Sequence[torch.Tensor], outputs: Sequence[torch.Tensor]) -> float:
    """0 for an operator that only memory limits."""
    if name in _PRODUCTS:
        return float(2 * outputs[0].numel() * inputs[-1].shape[-2])
    if name in ("convolution", "_convolution"):
        return float(2 * outputs[0].numel() * inputs[1].shape[1:].numel())
    return 0.0


def _has_cpu_kernel(operator: Any) -> bool:
    return bool(torch._C._dispatch_has_computed_kernel_for_dispatch_key(operator.name(), "CPU"))


def _decomposition_of(operator: Any) -> Kernel:
    from torch._decomp import decomposition_table

    if operator not in decomposition_table:
        raise Refusal(f"PyTorch's own operators run on the CPU here, and {operator.name()} exists only for a GPU")
    decomposition: Kernel = decomposition_table[operator]
    return decomposition


def _is_narrow(value: object) -> bool:
    return isinstance(value, torch.Tensor) and value.is_floating_point() and value.element_size() <= 2


def _in_float32(operator: Any, kernel: Kernel, /, *args: Any, **kwargs: Any) -> Any:
    given = [*args, *kwargs.values()]
    dtypes = {value.dtype for value in given if isinstance(value, torch.Tensor) and value.is_floating_point()}
    name = operator.overloadpacket.__name__
    if not any(map(_is_narrow, given)) or (len(dtypes) > 1 and name in _PRODUCTS):
        return kernel(*args, **kwargs)
    wide = {id(value): value.float() for value in given if _is_narrow(value)}
    result = kernel(
        *(wide.get(id(value), value) for value in args), **{k: wide.get(id(v), v) for k, v in kwargs.items()}
    )
    dtype = next(value.dtype for value in given if _is_narrow(value))

    def narrowed(output: Any) -> Any:
        for value in given:
            if wide.get(id(value)) is output and output is not None:
                return value.resize_(output.shape).copy_(output) if value.shape != output.shape else value.copy_(output)
        return output.to(dtype) if isinstance(output, torch.Tensor) and output.dtype == torch.float32 else output

    if not isinstance(result, tuple):
        return narrowed(result)
    return (narrowed(result[0]), *(result[1:] if name == "native_layer_norm" else map(narrowed, result[1:])))


def _widened_if_need_be(operator: Any, kernel: Kernel, /, *args: Any, **kwargs: Any) -> Any:
    try:
        return kernel(*args, **kwargs)
    except NotImplementedError:
        if not any(map(_is_narrow, args)):
            raise
    return _in_float32(operator, kernel, *args, **kwargs)


def _with_out_dtype(product: Kernel, /, *args: Any, out: torch.Tensor | None = None, **kwargs: Any) -> Any:
    *factors, dtype = args
    result = product(*(factor.float() for factor in factors), **kwargs).to(dtype)
    return result if out is None else out.resize_(result.shape).copy_(result)


def _seeded(kernel: Kernel, /, *args: Any, **kwargs: Any) -> Any:
    """The numbers are not a GPU's, but they follow from the state of the CUDA generator alone, and advance it."""
    given = [value for value in (*args, *kwargs.values()) if isinstance(value, torch.Generator)]
    generator = given[0] if given else torch.cuda.default_generators[0]
    if generator.device.type != "cuda":
        raise RuntimeError(f"Expected a 'cuda' device type for generator but found '{generator.device.type}'")
    with _random_lock:
        state = f"{generator.initial_seed()} {generator.get_offset()}"
        generator.set_offset(generator.get_offset() + 4)
        saved = torch.default_generator.get_state()
        torch.default_generator.manual_seed(int.from_bytes(hashlib.sha256(state.encode()).digest()[:7], "little"))
        try:
            return _from_cpu_generator(kernel, *args, **kwargs)
        finally:
            torch.default_generator.set_state(saved)


def _from_cpu_generator(kernel: Kernel, /, *args: Any, **kwargs: Any) -> Any:
    def on_cpu(value: object) -> object:
        return None if isinstance(value, torch.Generator) else value

    return kernel(*map(on_cpu, args), **{name: on_cpu(value) for name, value in kwargs.items()})
