"""Layer norm with a running mean and variance, and a backward pass whose programs share sums under a lock."""

import torch
import triton
import triton.language as tl


@triton.jit
def merge(mean_a, spread_a, n_a, mean_b, spread_b, n_b):
    n = n_a + n_b
    share = tl.where(n == 0, 0.0, n_b / n)
    step = mean_b - mean_a
    return mean_a + step * share, spread_a + spread_b + step * step * n_a * share, n


@triton.jit
def forward(x_ptr, weight_ptr, y_ptr, mean_ptr, scale_ptr, N, BLOCK: tl.constexpr):
    row, columns = tl.program_id(0), tl.arange(0, BLOCK)
    mask = columns < N
    x = tl.load(x_ptr + row * N + columns, mask=mask, other=0.0).to(tl.float32)
    mean, spread, _ = tl.reduce((x, tl.zeros_like(x), mask.to(tl.float32)), 0, merge)
    scale = tl.rsqrt(spread / N + 1e-5)
    tl.store(mean_ptr + row, mean)
    tl.store(scale_ptr + row, scale)
    tl.store(y_ptr + row * N + columns, (x - mean) * scale * tl.load(weight_ptr + columns, mask=mask), mask=mask)


@triton.jit
def backward(x_ptr, weight_ptr, dy_ptr, mean_ptr, scale_ptr, dx_ptr, dweight_ptr, lock_ptr, N, BLOCK: tl.constexpr):
    row, columns = tl.program_id(0), tl.arange(0, BLOCK)
    mask = columns < N
    scale = tl.load(scale_ptr + row)
    x = tl.load(x_ptr + row * N + columns, mask=mask, other=0.0).to(tl.float32)
    dy = tl.load(dy_ptr + row * N + columns, mask=mask, other=0.0).to(tl.float32)
    normal = tl.where(mask, (x - tl.load(mean_ptr + row)) * scale, 0.0)
    dnormal = dy * tl.load(weight_ptr + columns, mask=mask, other=0.0)
    dx = (dnormal - (normal * tl.sum(normal * dnormal) + tl.sum(dnormal)) / N) * scale
    tl.store(dx_ptr + row * N + columns, dx, mask=mask)
    while tl.atomic_cas(lock_ptr, 0, 1) == 1:
        pass
    tl.store(dweight_ptr + columns, tl.load(dweight_ptr + columns, mask=mask) + dy * normal, mask=mask)
    tl.debug_barrier()
    tl.atomic_xchg(lock_ptr, 0)


torch.manual_seed(0)
rows, N = 24, 768
x = torch.randn(rows, N, device="cuda", dtype=torch.float16, requires_grad=True)
weight = torch.rand(N, device="cuda", dtype=torch.float16, requires_grad=True)
y, dx, dy = torch.empty_like(x), torch.empty_like(x), torch.randn_like(x)
mean, scale = torch.empty(2, rows, device="cuda")
dweight, lock = torch.zeros(N, device="cuda"), torch.zeros(1, device="cuda", dtype=torch.int32)
forward[(rows,)](x, weight, y, mean, scale, N, BLOCK=1024)
backward[(rows,)](x, weight, dy, mean, scale, dx, dweight, lock, N, BLOCK=1024)

expected = torch.nn.functional.layer_norm(x, (N,), weight)
expected.backward(dy)
torch.testing.assert_close((y, dx, dweight.half()), (expected, x.grad, weight.grad), atol=2e-2, rtol=1e-2)
