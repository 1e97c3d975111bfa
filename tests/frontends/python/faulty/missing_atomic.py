import torch
import triton
import triton.language as tl


@triton.jit
def add_up(x_ptr, total_ptr, BLOCK: tl.constexpr):
    part = tl.sum(tl.load(x_ptr + tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)))
    tl.store(total_ptr, tl.load(total_ptr) + part)  # global-race: tl.atomic_add


add_up[(4,)](torch.ones(1024, device="cuda"), torch.zeros(1, device="cuda"), BLOCK=256)
