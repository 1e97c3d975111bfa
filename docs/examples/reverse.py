import torch
import triton
import triton.language as tl


@triton.jit
def reverse(x_ptr, scratch_ptr, out_ptr, BLOCK: tl.constexpr):
    offsets = tl.arange(0, BLOCK)
    tl.store(scratch_ptr + offsets, tl.load(x_ptr + offsets))
    tl.store(out_ptr + offsets, tl.load(scratch_ptr + BLOCK - 1 - offsets))


x = torch.arange(128.0, device="cuda")
reverse[(1,)](x, torch.zeros_like(x), torch.empty_like(x), BLOCK=128)
