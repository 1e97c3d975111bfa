"""A histogram, a maximum, a sum of halves and a compaction, all by atomics."""

import torch
import triton
import triton.language as tl


@triton.jit
def summarize(x_ptr, bins_ptr, top_ptr, halves_ptr, BLOCK: tl.constexpr):
    x = tl.load(x_ptr + tl.program_id(0) * BLOCK + tl.arange(0, BLOCK))
    tl.atomic_add(bins_ptr + (x * 16).to(tl.int32), 1)
    tl.atomic_max(top_ptr, tl.max(x))
    tl.atomic_add(halves_ptr + tl.arange(0, BLOCK), (x < 0.5).to(tl.float16))


@triton.jit
def keep_small(x_ptr, kept_ptr, count_ptr, BLOCK: tl.constexpr):
    x = tl.load(x_ptr + tl.program_id(0) * BLOCK + tl.arange(0, BLOCK))
    small = (x < 0.1).to(tl.int32)
    first = tl.atomic_add(count_ptr, tl.sum(small))
    tl.store(kept_ptr + first + tl.cumsum(small) - 1, x, mask=small == 1)


torch.manual_seed(0)
x = torch.rand(16, 512, device="cuda")
bins, top = torch.zeros(16, device="cuda", dtype=torch.int32), torch.zeros((), device="cuda")
halves = torch.zeros(512, device="cuda", dtype=torch.float16)
summarize[(16,)](x, bins, top, halves, BLOCK=512)
assert torch.equal(bins, (x * 16).int().flatten().bincount().int())
assert top == x.max() and torch.equal(halves, (x < 0.5).sum(0).half())

kept, count = torch.empty(x.numel(), device="cuda"), torch.zeros(1, device="cuda", dtype=torch.int32)
keep_small[(16,)](x, kept, count, BLOCK=512)
assert torch.equal(kept[: count.item()].sort().values, x[x < 0.1].sort().values)
