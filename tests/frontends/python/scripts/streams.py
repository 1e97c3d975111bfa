"""Two streams with a wait between them, events that time them, pinned memory, and a graph."""

import torch
import triton
import triton.language as tl


@triton.jit
def scale(x_ptr, out_ptr, factor, BLOCK: tl.constexpr):
    offsets = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(out_ptr + offsets, factor * tl.load(x_ptr + offsets))


x = torch.arange(4096.0).pin_memory().to("cuda", non_blocking=True)
y, z = torch.empty_like(x), torch.empty_like(x)
side, start, end = torch.cuda.Stream(), torch.cuda.Event(enable_timing=True), torch.cuda.Event(enable_timing=True)
start.record()
side.wait_stream(torch.cuda.current_stream())
with torch.cuda.stream(side):
    scale[(4,)](x, y, 2.0, BLOCK=1024)
    y += 1
torch.cuda.current_stream().wait_stream(side)
scale[(4,)](y, z, 3.0, BLOCK=1024)
end.record()
end.synchronize()
assert start.elapsed_time(end) > 0 and torch.equal(z, 6 * x + 3)

graph = torch.cuda.CUDAGraph()
with torch.cuda.graph(graph):
    scale[(4,)](x.neg(), y, 2.0, BLOCK=1024)
    total = y.sum()
    z += 1
for value in (1.0, 2.0):
    x.fill_(value)
    graph.replay()
    assert total.item() == -2 * 4096 * value
assert z[0] == 5
