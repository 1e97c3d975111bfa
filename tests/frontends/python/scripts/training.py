"""Steps of training with mixed precision, for a small network whose activation is a Triton kernel."""

import torch
import triton
import triton.language as tl
from torch import nn


@triton.jit
def swish(x_ptr, dy_ptr, out_ptr, n, BLOCK: tl.constexpr):
    offsets = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    x = tl.load(x_ptr + offsets, mask=offsets < n).to(tl.float32)
    gate = tl.sigmoid(x)
    out = x * gate
    if dy_ptr is not None:
        out = tl.load(dy_ptr + offsets, mask=offsets < n) * (gate + out * (1 - gate))
    tl.store(out_ptr + offsets, out, mask=offsets < n)


def launch(x, dy=None):
    out = torch.empty_like(x)
    swish[(triton.cdiv(x.numel(), 512),)](x, dy, out, x.numel(), BLOCK=512)
    return out


class Swish(torch.autograd.Function):
    @staticmethod
    def forward(ctx, x):
        ctx.save_for_backward(x)
        return launch(x)

    @staticmethod
    def backward(ctx, dy):
        return launch(*ctx.saved_tensors, dy.contiguous())


def losses_with(activation):
    torch.manual_seed(0)
    front = nn.Sequential(nn.Conv2d(1, 4, 3), nn.BatchNorm2d(4), nn.MaxPool2d(2), nn.Flatten(), nn.Linear(36, 32))
    back = nn.Sequential(nn.LayerNorm(32), nn.Dropout(0.1), nn.Linear(32, 3))
    optimizer = torch.optim.AdamW(nn.ModuleList([front, back]).cuda().parameters(), lr=0.02)
    images, labels = torch.randn(48, 1, 8, 8).cuda(), torch.randint(3, (48,), device="cuda")
    losses = []
    for _ in range(12):
        optimizer.zero_grad()
        with torch.autocast("cuda", torch.bfloat16):
            loss = nn.functional.cross_entropy(back(activation(front(images))), labels)
        loss.backward()
        nn.utils.clip_grad_norm_(front.parameters(), 1.0)
        optimizer.step()
        losses.append(loss.item())
    return torch.tensor(losses)


ours = losses_with(Swish.apply)
torch.testing.assert_close(ours, losses_with(nn.functional.silu), atol=0.03, rtol=0)
assert ours[-1] < ours[0] - 0.1
