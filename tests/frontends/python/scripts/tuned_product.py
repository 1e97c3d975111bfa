"""An autotuned matrix product in half and bfloat16, on ragged sizes, and its time."""

import torch
import triton
import triton.language as tl


@triton.autotune(
    configs=[
        triton.Config({"BLOCK_M": 64, "BLOCK_N": 64, "BLOCK_K": 32}, num_warps=4, num_stages=3),
        triton.Config({"BLOCK_M": 32, "BLOCK_N": 32, "BLOCK_K": 16}, num_warps=2, num_stages=2),
    ],
    key=["M", "N", "K"],
)
@triton.jit
def product(a_ptr, b_ptr, c_ptr, M, N, K, BLOCK_M: tl.constexpr, BLOCK_N: tl.constexpr, BLOCK_K: tl.constexpr):
    rows = tl.program_id(0) * BLOCK_M + tl.arange(0, BLOCK_M)[:, None]
    columns = tl.program_id(1) * BLOCK_N + tl.arange(0, BLOCK_N)[None, :]
    sums = tl.zeros((BLOCK_M, BLOCK_N), tl.float32)
    for first in range(0, K, BLOCK_K):
        k = first + tl.arange(0, BLOCK_K)
        a = tl.load(a_ptr + rows * K + k[None, :], mask=(rows < M) & (k[None, :] < K), other=0.0)
        b = tl.load(b_ptr + k[:, None] * N + columns, mask=(k[:, None] < K) & (columns < N), other=0.0)
        sums = tl.dot(a, b, sums)
    tl.store(c_ptr + rows * N + columns, sums.to(c_ptr.dtype.element_ty), mask=(rows < M) & (columns < N))


def multiply(a, b):
    (M, K), N = a.shape, b.shape[1]
    c = torch.empty(M, N, device=a.device, dtype=a.dtype)
    product[lambda meta: (triton.cdiv(M, meta["BLOCK_M"]), triton.cdiv(N, meta["BLOCK_N"]))](a, b, c, M, N, K)
    return c


torch.manual_seed(0)
for dtype in (torch.float16, torch.bfloat16):
    a, b = torch.randn(150, 208, device="cuda", dtype=dtype), torch.randn(208, 112, device="cuda", dtype=dtype)
    torch.testing.assert_close(multiply(a, b), (a.float() @ b.float()).to(dtype), atol=1e-2, rtol=1e-2)
assert 0 < triton.testing.do_bench(lambda: multiply(a, b)) < 1
