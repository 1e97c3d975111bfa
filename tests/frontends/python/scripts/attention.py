"""Causal attention, forward and backward, that never stores the scores."""

import torch
import triton
import triton.language as tl


@triton.jit
def tile(ptr, rows, N, D: tl.constexpr):
    return ptr + (tl.program_id(1) * N + rows[:, None]) * D + tl.arange(0, D)[None, :]


@triton.jit
def forward(q_ptr, k_ptr, v_ptr, out_ptr, log_sum_ptr, scale, N, D: tl.constexpr, BLOCK: tl.constexpr):
    rows = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    q = tl.load(tile(q_ptr, rows, N, D))
    top = tl.full([BLOCK], -float("inf"), tl.float32)
    total = tl.zeros([BLOCK], tl.float32)
    out = tl.zeros([BLOCK, D], tl.float32)
    for first in range(0, (tl.program_id(0) + 1) * BLOCK, BLOCK):
        columns = first + tl.arange(0, BLOCK)
        scores = tl.dot(q, tl.trans(tl.load(tile(k_ptr, columns, N, D)))) * scale
        scores = tl.where(rows[:, None] >= columns[None, :], scores, -float("inf"))
        new_top = tl.maximum(top, tl.max(scores, 1))
        weights = tl.exp(scores - new_top[:, None])
        shrink = tl.exp(top - new_top)
        total = total * shrink + tl.sum(weights, 1)
        out = tl.dot(weights.to(q.dtype), tl.load(tile(v_ptr, columns, N, D)), out * shrink[:, None])
        top = new_top
    tl.store(tile(out_ptr, rows, N, D), (out / total[:, None]).to(q.dtype))
    tl.store(log_sum_ptr + tl.program_id(1) * N + rows, top + tl.log(total))


@triton.jit
def backward(
    q_ptr, k_ptr, v_ptr, dout_ptr, log_sum_ptr, delta_ptr, dq_ptr, dk_ptr, dv_ptr, scale, N,
    D: tl.constexpr, BLOCK: tl.constexpr,
):  # fmt: skip
    columns = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    k = tl.load(tile(k_ptr, columns, N, D))
    v = tl.load(tile(v_ptr, columns, N, D))
    dk = tl.zeros([BLOCK, D], tl.float32)
    dv = tl.zeros([BLOCK, D], tl.float32)
    for first in range(tl.program_id(0) * BLOCK, N, BLOCK):
        rows = first + tl.arange(0, BLOCK)
        q = tl.load(tile(q_ptr, rows, N, D))
        dout = tl.load(tile(dout_ptr, rows, N, D))
        log_sum = tl.load(log_sum_ptr + tl.program_id(1) * N + rows)
        delta = tl.load(delta_ptr + tl.program_id(1) * N + rows)
        weights = tl.exp(tl.dot(q, tl.trans(k)) * scale - log_sum[:, None])
        weights = tl.where(rows[:, None] >= columns[None, :], weights, 0.0)
        dv = tl.dot(tl.trans(weights.to(q.dtype)), dout, dv)
        dscores = (weights * (tl.dot(dout, tl.trans(v)) - delta[:, None]) * scale).to(q.dtype)
        dk = tl.dot(tl.trans(dscores), q, dk)
        tl.atomic_add(tile(dq_ptr, rows, N, D), tl.dot(dscores, k), sem="relaxed")
    tl.store(tile(dk_ptr, columns, N, D), dk.to(k.dtype))
    tl.store(tile(dv_ptr, columns, N, D), dv.to(k.dtype))


class Attention(torch.autograd.Function):
    @staticmethod
    def forward(ctx, q, k, v):
        heads, N, D = q.shape
        out, log_sum = torch.empty_like(q), torch.empty(heads, N, device=q.device)
        forward[(N // 64, heads)](q, k, v, out, log_sum, D**-0.5, N, D, 64)
        ctx.save_for_backward(q, k, v, out, log_sum)
        return out

    @staticmethod
    def backward(ctx, dout):
        q, k, v, out, log_sum = ctx.saved_tensors
        heads, N, D = q.shape
        delta = (dout.float() * out.float()).sum(-1)
        dq, dk, dv = torch.zeros_like(q, dtype=torch.float32), torch.empty_like(k), torch.empty_like(v)
        backward[(N // 64, heads)](q, k, v, dout.contiguous(), log_sum, delta, dq, dk, dv, D**-0.5, N, D, 64)
        return dq.to(q.dtype), dk, dv


torch.manual_seed(0)
inputs = [torch.randn(2, 192, 32, device="cuda", dtype=torch.float16, requires_grad=True) for _ in range(3)]
dout = torch.randn_like(inputs[0])
ours = Attention.apply(*inputs)
theirs = torch.nn.functional.scaled_dot_product_attention(*inputs, is_causal=True)
torch.testing.assert_close(ours, theirs, atol=1e-2, rtol=0)
torch.testing.assert_close(
    torch.autograd.grad(ours, inputs, dout), torch.autograd.grad(theirs, inputs, dout), atol=2e-2, rtol=0
)
