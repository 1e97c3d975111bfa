"""Sums of several types and lengths, an update in place, and dropout from a seed."""

import torch
import triton
import triton.language as tl


@triton.jit
def add(x_ptr, y_ptr, out_ptr, n, BLOCK: tl.constexpr):
    offsets = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    mask = offsets < n
    tl.store(out_ptr + offsets, tl.load(x_ptr + offsets, mask=mask) + tl.load(y_ptr + offsets, mask=mask), mask=mask)


@triton.jit
def bump(x_ptr):
    offsets = tl.arange(0, 16)
    tl.store(x_ptr + offsets, tl.load(x_ptr + offsets) + 1)


@triton.jit
def dropout(x_ptr, out_ptr, p, seed, BLOCK: tl.constexpr):
    offsets = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    kept = tl.rand(seed, offsets) > p
    tl.store(out_ptr + offsets, tl.where(kept, tl.load(x_ptr + offsets) / (1 - p), 0.0))


torch.manual_seed(0)
for dtype, n in ((torch.float32, 10_001), (torch.bfloat16, 4096)):
    x, y = torch.randn(2, n, device="cuda", dtype=dtype)
    out = torch.empty_like(x)
    add[lambda meta, n=n: (triton.cdiv(n, meta["BLOCK"]),)](x, y, out, n, BLOCK=1024)
    assert out.is_cuda and torch.equal(out, x + y)

counts = torch.arange(20, device="cuda")
bump[(1,)](counts)
assert counts.tolist() == [*range(1, 17), *range(16, 20)]

ones = torch.ones(8192, device="cuda")
first, again = torch.empty_like(ones), torch.empty_like(ones)
for out in (first, again):
    dropout[(8,)](ones, out, 0.25, 7, BLOCK=1024)
assert torch.equal(first, again) and abs((first == 0).float().mean().item() - 0.25) < 0.02
