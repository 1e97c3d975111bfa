import torch
import triton
import triton.language as tl


@triton.jit
def double(x_ptr, out_ptr, n, BLOCK: tl.constexpr):
    offsets = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    x = tl.load(x_ptr + offsets, mask=offsets < n, other=1.0)
    x += tl.load(x_ptr + offsets, mask=offsets <= n, other=1.0)  # out-of-bounds: element 1000 (byte 4000) of 'x_ptr'
    tl.store(out_ptr + offsets, x, mask=offsets < n)


x = torch.ones(1000, device="cuda")
double[(1,)](x, torch.empty_like(x), 1000, BLOCK=1024)
