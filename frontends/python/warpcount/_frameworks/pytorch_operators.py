"""PyTorch's operators on `cuda` tensors: computed on the CPU, in the device's own memory, in its stream's order."""

import ctypes
import functools
import struct
from collections.abc import Callable, Iterator
from typing import Any

import torch

from warpcount import _device, _native
from warpcount._errors import Error
from warpcount._frameworks import pytorch_cpu

_CPU, _CUDA = torch.device("cpu"), torch.device("cuda", 0)
_SELECTS, _READS, _WRITES = range(3)  # What an operator does with a tensor. One that selects may skip any element.

# These give their first argument a value that owes nothing to the one that it had.
_OVERWRITE = {"copy_", "fill_", "zero_", "_foreach_zero_", "_foreach_copy_", "normal_", "uniform_", "random_"}
_OVERWRITE |= {"bernoulli_", "exponential_", "geometric_", "cauchy_", "log_normal_"}
# An operator with one of these in its name may leave elements alone, or only move them.
_SELECTING = ("index", "gather", "scatter", "masked", "where", "take", "put", "embedding", "cat", "tril", "triu")
# On a GPU too, these take some arguments from the CPU, as indexing takes its indices and a single value.
_MIXING = ("copy_", "_foreach", "_fused", "ctc_loss", "segment")

_library = _native.library()
_replays: list[object] = []  # A graph may call them at any time.


def _tensors_in(value: object) -> Iterator[torch.Tensor]:
    if isinstance(value, torch.Tensor):
        yield value
    elif isinstance(value, list | tuple):
        for item in value:
            yield from _tensors_in(item)


def _each_tensor(function: Callable[[torch.Tensor], torch.Tensor], value: Any) -> Any:
    if isinstance(value, torch.Tensor):
        return function(value)
    return type(value)(_each_tensor(function, item) for item in value) if type(value) in (list, tuple) else value


def _reach(tensor: torch.Tensor, stream: int) -> tuple[int, int]:
    """The host's address for the tensor's storage, and its size."""
    storage = tensor.untyped_storage()
    size = storage.nbytes()
    address: int = _library.warpcountReach(storage.data_ptr(), size, stream) if size else 0
    if size and not address:
        raise Error("a tensor's memory has been freed, or belongs to another process")
    return address, size


def _twin(tensor: torch.Tensor, stream: int) -> torch.Tensor:
    """A tensor on the CPU with the same memory."""
    if not tensor.is_cuda:
        return tensor
    if tensor.numel() == 0:
        return torch.empty_strided(tensor.shape, tensor.stride(), dtype=tensor.dtype, device=_CPU)
    address, size = _reach(tensor, stream)
    storage = torch._C._construct_storage_from_data_pointer(address, _CPU, size)
    twin = torch.empty(0, dtype=tensor.dtype, device=_CPU)
    twin.set_(storage, tensor.storage_offset(), tensor.shape, tensor.stride())
    torch._C._set_conj(twin, tensor.is_conj())
    torch._C._set_neg(twin, tensor.is_neg())
    return twin


def _to_device(result: torch.Tensor, stream: int) -> torch.Tensor:
    if result.layout != torch.strided or result.is_quantized:
        return result.to(_CUDA)
    result = result.resolve_conj().resolve_neg()
    tensor = torch.empty_strided(result.shape, result.stride(), dtype=result.dtype, device=_CUDA)
    address, size = _reach(tensor, stream)
    if size:
        ctypes.memmove(address, result.data_ptr(), size)
    return tensor


def _operand(use: int, tensor: torch.Tensor) -> bytes:
    """Its bytes as a box of rows and slices, as native/tensors.cpp takes it, or else their whole span."""
    width = tensor.element_size()
    axes: list[tuple[int, int]] = []
    if tensor.is_contiguous():
        width *= tensor.numel()
    else:
        for stride, extent in sorted(zip(tensor.stride(), tensor.shape, strict=True)):
            pitch = stride * tensor.element_size()
            if pitch == width and not axes:
                width *= extent
            elif extent > 1 and stride > 0:
                axes.append((extent, pitch))
    (height, pitch), (depth, slice_pitch) = [*axes, (1, width), (1, 0)][:2]
    most_rows = 1 << 16
    if len(axes) > 2 or pitch < width or height * depth > most_rows:
        width += sum((extent - 1) * step for extent, step in axes)
        use, height, pitch, depth = _SELECTS if use == _READS else use, 1, width, 1
    return struct.pack("7Q", use, tensor.data_ptr(), width, height, pitch, depth, slice_pitch)


def _is_plain_copy(to: torch.Tensor, source: Any) -> bool:
    return (
        isinstance(source, torch.Tensor)
        and (to.dtype, to.shape, to.is_conj(), to.is_neg())
        == (source.dtype, source.shape, source.is_conj(), source.is_neg())
        and to.is_contiguous()
        and source.is_contiguous()
        and to.is_cuda
        and source.is_cuda
    )


def _ignores(name: str, given: dict[str, Any]) -> bool:
    """Whether the other arguments say that this one's values are not needed. PyTorch then passes an empty tensor."""
    wanted = given.get("output_mask", (True, True))
    if "groups" in given and name in ("weight", "input"):  # A convolution needs each for the other's gradient.
        return not wanted[name == "input"]
    if name == "momentum_buffer_list":
        return bool(given.get("is_first_step"))
    return name == "self" and given.get("beta") == 0


class Operator:
    def __init__(self, name: str, overload: str, schema: Any) -> None:
        self._name, self._overload, self._schema = name, overload, schema

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        with torch._C.DisableTorchFunction():
            return self._watched(args, kwargs)

    @functools.cached_property
    def _watched(self) -> Callable[..., Any]:
        """Few of the thousands of operators are ever called, so all that can wait does."""
        name, arguments = self._name, self._schema.arguments
        self._names = [argument.name for argument in arguments]
        self._written = [
            argument.name for argument in arguments if argument.alias_info and argument.alias_info.is_write
        ]
        self._unread = [argument.name for argument in arguments if argument.is_out]
        self._unread += self._names[:1] if name in _OVERWRITE else []
        takes_numbers = torch._C._should_allow_numbers_as_tensors(name)
        self._tensors = [each.name for each in arguments if str(each.type) == "Tensor" and not takes_numbers]
        self._use = _SELECTS if any(word in name for word in _SELECTING) else _READS
        mixing = self._names if any(word in name for word in _MIXING) else []
        self._may_be_on_cpu = ["indices", "values"] if "index" in name else mixing
        return _device.watched(self._run, "the copy" if name == "copy_" else f"torch.{name}")

    def _run(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        _device.take_news()
        stream = torch._C._cuda_getCurrentRawStream(0)
        given = dict(zip(self._names, args, strict=False)) | kwargs
        if self._name == "copy_" and _is_plain_copy(*args[:2]):
            # This way, bytes that nothing has written stay so.
            device_to_device = 3
            _library.cudaMemcpyAsync(args[0].data_ptr(), args[1].data_ptr(), args[0].nbytes, device_to_device, stream)
            return args[0]

        twins = {name: self._on_host(name, value, stream) for name, value in given.items()}
        self._restore_tensors(twins)
        is_captured = stream != 0 and torch.cuda.is_current_stream_capturing()
        kernel = pytorch_cpu.kernel_for(self._name, self._overload, is_captured)
        compute = functools.partial(
            kernel, *(twins[name] for name in self._names[: len(args)]), **{name: twins[name] for name in kwargs}
        )
        changed = [tensor for name in self._written for tensor in _tensors_in(given.get(name))]
        if changed and all(result.alias_info for result in self._schema.returns):
            if not is_captured:
                compute()
                self._follow_resizes(given, twins, stream)
            outputs = [given[name] for name in self._written if name in given][: len(self._schema.returns)]
            result, made = tuple(outputs) if len(outputs) > 1 else next(iter(outputs), None), []
        else:
            result = _each_tensor(lambda tensor: _to_device(tensor, stream), compute())
            made = list(_tensors_in(result))
        if is_captured:
            _replay(compute, [_twin(tensor, stream) for tensor in made], stream, keeps=(given, result))
        self._submit(given, changed + made, stream)
        gives_host_a_value = not changed and not made and self._schema.returns
        is_blocking_copy = self._name == "copy_" and not given.get("non_blocking")
        if gives_host_a_value or (is_blocking_copy and not all(tensor.is_cuda for tensor in _tensors_in(args))):
            _library.cudaStreamSynchronize(stream)
        return result

    def _on_host(self, name: str, value: Any, stream: int) -> Any:
        def twin(tensor: torch.Tensor) -> torch.Tensor:
            if not tensor.is_cuda and tensor.dim() > 0 and name not in self._may_be_on_cpu:
                raise RuntimeError(
                    "Expected all tensors to be on the same device, but found at least two devices, "
                    f"cuda:0 and {tensor.device}! (in {self._name})"
                )
            return _twin(tensor, stream)

        return _CPU if isinstance(value, torch.device) else _each_tensor(twin, value)

    def _restore_tensors(self, twins: dict[str, Any]) -> None:
        """The 2 of `x % 2` is a tensor in C++ and comes to us as a number, which few operators take back."""
        for name in self._tensors:
            if isinstance(number := twins.get(name), int | float | complex):
                inputs = [twins[other] for other in self._tensors if other not in self._unread]
                dtype = torch.result_type([*_tensors_in(inputs)][-1], number)
                exact = torch.float64 if isinstance(number, float) else None
                twins[name] = torch.tensor(number, dtype=exact, device=_CPU).to(dtype)

    def _follow_resizes(self, given: dict[str, Any], twins: dict[str, Any], stream: int) -> None:
        """An operator gives an `out` the shape of its result."""
        for name in self._written:
            for tensor, twin in zip(_tensors_in(given.get(name)), _tensors_in(twins.get(name)), strict=True):
                if tensor.shape != twin.shape:
                    _twin(tensor.resize_(twin.shape), stream).copy_(twin.clone())

    def _submit(self, given: dict[str, Any], outputs: list[torch.Tensor], stream: int) -> None:
        def use_of(name: str, tensor: torch.Tensor) -> int:
            only_moves = self._name == "copy_" and outputs[0].is_cuda and outputs[0].dtype == tensor.dtype
            return _SELECTS if only_moves or _ignores(name, given) else self._use

        inputs = [(name, tensor) for name in given if name not in self._unread for tensor in _tensors_in(given[name])]
        uses = [(use_of(name, tensor), tensor) for name, tensor in inputs] + [(_WRITES, tensor) for tensor in outputs]
        operands = [_operand(use, x) for use, x in uses if x.is_cuda and x.layout == torch.strided and x.numel()]
        flops = pytorch_cpu.flops_of(self._name, [tensor for _, tensor in inputs], outputs)
        on_tensor_cores = flops > 0 and inputs[-1][1].element_size() <= 2
        name = f"torch.{self._name}".encode()
        _library.warpcountOperate(name, stream, b"".join(operands), len(operands), flops, on_tensor_cores)


def _replay(compute: Callable[[], Any], outputs: list[torch.Tensor], stream: int, keeps: object) -> None:
    """Has the graph that is being captured compute again. It must keep alive the tensors whose twins it uses."""

    def again(_: object) -> None:
        with torch._C.DisableTorchFunction():
            for output, result in zip(outputs, _tensors_in(compute()), strict=False):
                output.copy_(result)

    callback = ctypes.CFUNCTYPE(None, ctypes.c_void_p)(again)
    _replays.append((callback, keeps))
    _library.cudaLaunchHostFunc(stream, callback, None)
