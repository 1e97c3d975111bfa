import torch
import triton
import triton.language as tl


@triton.jit
def fill(out_ptr, n, BLOCK: tl.constexpr):
    offsets = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(out_ptr + offsets, 1.0, mask=offsets < n)


out = torch.empty(1000, device="cuda")
fill[(1000 // 256,)](out, 1000, BLOCK=256)
print(out.sum())  # uninitialized: torch.sum reads 928 bytes of 'out_ptr'
