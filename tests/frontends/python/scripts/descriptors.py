"""Tensor descriptors from the host and from a kernel, which Hopper serves with TMA."""

import torch
import triton
import triton.language as tl
from triton.tools.tensor_descriptor import TensorDescriptor


@triton.jit
def product(a, b, c, K, BLOCK: tl.constexpr):
    row, column = tl.program_id(0) * BLOCK, tl.program_id(1) * BLOCK
    sums = tl.zeros((BLOCK, BLOCK), tl.float32)
    for k in range(0, K, BLOCK):
        sums = tl.dot(a.load([row, k]), b.load([column, k]).T, sums)
    c.store([row, column], sums.to(tl.float16))


@triton.jit
def double(x_ptr, out_ptr, M, N, BLOCK: tl.constexpr):
    x = tl.make_tensor_descriptor(x_ptr, [M, N], [N, 1], [BLOCK, BLOCK])
    out = tl.make_tensor_descriptor(out_ptr, [M, N], [N, 1], [BLOCK, BLOCK])
    corner = [tl.program_id(0) * BLOCK, tl.program_id(1) * BLOCK]
    out.store(corner, 2 * x.load(corner))


torch.manual_seed(0)
a, b = torch.randn(2, 120, 200, device="cuda", dtype=torch.float16)
c = torch.empty(120, 120, device="cuda", dtype=torch.float16)
product[(2, 2)](*(TensorDescriptor.from_tensor(each, [64, 64]) for each in (a, b, c)), 200, BLOCK=64)
torch.testing.assert_close(c, (a.float() @ b.float().T).half(), atol=1e-2, rtol=1e-2)

triton.set_allocator(lambda size, alignment, stream: torch.empty(size, device="cuda", dtype=torch.int8))
x = torch.randn(50, 72, device="cuda")
out = torch.empty_like(x)
double[(2, 3)](x, out, *x.shape, BLOCK=32)
assert torch.equal(out, 2 * x)
