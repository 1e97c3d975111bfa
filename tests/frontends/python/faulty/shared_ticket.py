"""Every thread loads the ticket. That would be harmless if only the one that stores it used the value."""

import torch
import triton
import triton.language as tl


@triton.jit
def take_ticket(counter_ptr, out_ptr):
    ticket = tl.load(counter_ptr)  # global-race: 'counter_ptr'
    tl.store(counter_ptr, ticket + 1)  # global-race: tl.debug_barrier()
    tl.store(out_ptr + tl.arange(0, 128), ticket)


take_ticket[(1,)](torch.zeros(1, device="cuda"), torch.empty(128, device="cuda"))
