"""Prints the seconds of CPU time for one launch of each kernel that is named, on the emulator or in the interpreter."""

import os
import sys
import time

import torch
import triton
import triton.language as tl

INTERPRETS = os.environ.get("TRITON_INTERPRET") == "1"
DEVICE = "cpu" if INTERPRETS else "cuda"


@triton.jit
def add(x_ptr, y_ptr, out_ptr, n, BLOCK: tl.constexpr):
    offsets = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    mask = offsets < n
    tl.store(out_ptr + offsets, tl.load(x_ptr + offsets, mask=mask) + tl.load(y_ptr + offsets, mask=mask), mask=mask)


@triton.jit
def softmax_rows(x_ptr, out_ptr, columns, BLOCK: tl.constexpr):
    offsets = tl.program_id(0) * columns + tl.arange(0, BLOCK)
    mask = tl.arange(0, BLOCK) < columns
    x = tl.load(x_ptr + offsets, mask=mask, other=-float("inf"))
    weights = tl.exp(x - tl.max(x, axis=0))
    tl.store(out_ptr + offsets, weights / tl.sum(weights, axis=0), mask=mask)


@triton.jit
def multiply(a_ptr, b_ptr, c_ptr, N, BLOCK: tl.constexpr, STEP: tl.constexpr):
    rows = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)[:, None]
    columns = tl.program_id(1) * BLOCK + tl.arange(0, BLOCK)[None, :]
    sums = tl.zeros((BLOCK, BLOCK), tl.float32)
    for first in range(0, N, STEP):
        k = first + tl.arange(0, STEP)
        a = tl.load(a_ptr + rows * N + k[None, :], mask=k[None, :] < N, other=0.0)
        b = tl.load(b_ptr + k[:, None] * N + columns, mask=k[:, None] < N, other=0.0)
        sums = tl.dot(a, b, sums)
    tl.store(c_ptr + rows * N + columns, sums.to(tl.float16), mask=(rows < N) & (columns < N))


@triton.jit
def attend(q_ptr, k_ptr, v_ptr, out_ptr, scale, N, D: tl.constexpr, BLOCK: tl.constexpr):
    tile = (tl.program_id(1) * N + tl.arange(0, BLOCK)[:, None]) * D + tl.arange(0, D)[None, :]
    q = tl.load(q_ptr + tile + tl.program_id(0) * BLOCK * D)
    top = tl.full([BLOCK], -float("inf"), tl.float32)
    total = tl.zeros([BLOCK], tl.float32)
    out = tl.zeros([BLOCK, D], tl.float32)
    for first in range(0, N, BLOCK):
        scores = tl.dot(q, tl.trans(tl.load(k_ptr + tile + first * D))) * scale
        new_top = tl.maximum(top, tl.max(scores, 1))
        weights = tl.exp(scores - new_top[:, None])
        shrink = tl.exp(top - new_top)
        total = total * shrink + tl.sum(weights, 1)
        out = tl.dot(weights.to(tl.float16), tl.load(v_ptr + tile + first * D), out * shrink[:, None])
        top = new_top
    tl.store(out_ptr + tile + tl.program_id(0) * BLOCK * D, (out / total[:, None]).to(tl.float16))


def random(*shape, dtype=torch.float32):
    return torch.randn(shape, device=DEVICE).to(dtype)


def elementwise():
    x, y, out = random(1 << 20), random(1 << 20), random(1 << 20)
    return lambda: add[(1024,)](x, y, out, 1 << 20, BLOCK=1024), out, x + y


def softmax():
    x, out = random(512, 781), random(512, 781)
    return lambda: softmax_rows[(512,)](x, out, 781, BLOCK=1024), out, x.softmax(1)


def product():
    a, b, c = (random(512, 512, dtype=torch.float16) for _ in range(3))
    return lambda: multiply[(8, 8)](a, b, c, 512, BLOCK=64, STEP=32), c, (a.float() @ b.float()).half()


def attention():
    q, k, v, out = (random(4, 512, 64, dtype=torch.float16) for _ in range(4))
    expected = ((q.float() @ k.float().mT / 8).softmax(-1) @ v.float()).half()
    return lambda: attend[(8, 4)](q, k, v, out, 1 / 8, 512, D=64, BLOCK=64), out, expected


def launch():
    """Of one program, so that nearly all of its time is that of the launch."""
    x, y, out = random(128), random(128), random(128)
    return lambda: add[(1,)](x, y, out, 128, BLOCK=128), out, x + y


def seconds_of(run):
    began = time.process_time()
    run()
    return time.process_time() - began


for name in sys.argv[1:]:
    run, out, expected = globals()[name]()
    times = [seconds_of(run) for _ in range(200 if name == "launch" else 2 if INTERPRETS else 5)]
    torch.testing.assert_close(out, expected, atol=1e-2, rtol=1e-2)
    print(sorted(times)[(len(times) - 1) // 2])
