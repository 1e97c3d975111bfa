import torch
import triton
import triton.language as tl


@triton.jit
def fill(out_ptr, BLOCK: tl.constexpr):
    tl.store(out_ptr + tl.arange(0, BLOCK), 1.0)  # stream-race: 'out_ptr'


out = torch.empty(256, device="cuda")
with torch.cuda.stream(torch.cuda.Stream()):
    fill[(1,)](out, BLOCK=256)
doubled = 2 * out  # stream-race: wait_stream()
