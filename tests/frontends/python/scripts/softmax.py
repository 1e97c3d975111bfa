"""A persistent softmax over the rows of a view, with as many programs as the device holds."""

import torch
import triton
import triton.language as tl


@triton.jit
def softmax(out_ptr, x_ptr, out_stride, x_stride, rows, columns, BLOCK: tl.constexpr):
    offsets = tl.arange(0, BLOCK)
    for row in tl.range(tl.program_id(0), rows, tl.num_programs(0), num_stages=3):
        x = tl.load(x_ptr + row * x_stride + offsets, mask=offsets < columns, other=-float("inf"))
        weights = tl.exp(x - tl.max(x, axis=0))
        tl.store(out_ptr + row * out_stride + offsets, weights / tl.sum(weights, axis=0), mask=offsets < columns)


torch.manual_seed(0)
x = torch.randn(300, 800, device="cuda")[:, 10:791]
out = torch.empty(x.shape, device="cuda")
programs = min(len(x), torch.cuda.get_device_properties(0).multi_processor_count)
softmax[(programs,)](out, x, out.stride(0), x.stride(0), *x.shape, BLOCK=1024, num_warps=8)
torch.testing.assert_close(out, x.softmax(dim=1))
