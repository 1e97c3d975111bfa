"""torch.compile, forward and backward, with a break in the graph."""

import torch


def normalize(x, weight):
    x = torch.nn.functional.gelu(x @ weight)
    if x.sum() > 0:
        x = x * torch.rsqrt(x.pow(2).mean(-1, keepdim=True) + 1e-6)
    return x


torch.manual_seed(0)
x, weight = torch.randn(40, 24, device="cuda"), torch.randn(24, 200, device="cuda", requires_grad=True)
ours, theirs = torch.compile(normalize)(x, weight), normalize(x, weight)
torch.testing.assert_close(ours, theirs, atol=1e-4, rtol=1e-4)
gradients = [torch.autograd.grad(each.sum(), weight) for each in (ours, theirs)]
torch.testing.assert_close(*gradients, atol=1e-3, rtol=1e-3)
