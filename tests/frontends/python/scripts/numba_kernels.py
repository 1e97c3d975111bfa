"""Numba: a tiled product, a sum by shuffles and atomics on PyTorch's memory, a grid's barrier, a ufunc."""

import numpy as np
import torch
from numba import cuda, float32, vectorize

TILE = 16


@cuda.jit
def product(a, b, c):
    tile_a = cuda.shared.array((TILE, TILE), float32)
    tile_b = cuda.shared.array((TILE, TILE), float32)
    column, row = cuda.grid(2)
    x, y = cuda.threadIdx.x, cuda.threadIdx.y
    total = float32(0)
    for first in range(0, a.shape[1], TILE):
        tile_a[y, x] = a[row, first + x] if row < a.shape[0] and first + x < a.shape[1] else 0
        tile_b[y, x] = b[first + y, column] if first + y < b.shape[0] and column < b.shape[1] else 0
        cuda.syncthreads()
        for k in range(TILE):
            total += tile_a[y, k] * tile_b[k, x]
        cuda.syncthreads()
    if row < c.shape[0] and column < c.shape[1]:
        c[row, column] = total


@cuda.jit
def add_up(values, total):
    mine = 0
    for index in range(cuda.grid(1), values.size, cuda.gridsize(1)):
        mine += values[index]
    for distance in (16, 8, 4, 2, 1):
        mine += cuda.shfl_down_sync(0xFFFFFFFF, mine, distance)
    if cuda.laneid == 0:
        cuda.atomic.add(total, 0, mine)


@cuda.jit
def rotate(values, scratch):
    index = cuda.grid(1)
    scratch[index] = values[index]
    cuda.cg.this_grid().sync()
    values[index] = scratch[(index + 100) % values.size]


@vectorize(["float32(float32, float32)"], target="cuda")
def distance(x, y):
    return abs(x - y)


random = np.random.default_rng(0)
a, b = random.random((40, 50), np.float32), random.random((50, 30), np.float32)
stream = cuda.stream()
c = cuda.device_array((40, 30), np.float32, stream=stream)
product[(2, 3), (TILE, TILE), stream](cuda.to_device(a, stream), cuda.to_device(b, stream), c)
result = c.copy_to_host(stream=stream)
stream.synchronize()
np.testing.assert_allclose(result, a @ b, rtol=1e-5)

total = torch.zeros(1, device="cuda", dtype=torch.int64)
add_up[8, 128](cuda.as_cuda_array(torch.arange(5000, device="cuda")), cuda.as_cuda_array(total))
assert total.item() == 5000 * 4999 // 2

values = cuda.to_device(np.arange(8192))
rotate[32, 256](values, cuda.device_array_like(values))
np.testing.assert_array_equal(values.copy_to_host(), np.roll(np.arange(8192), -100))
assert cuda.reduce(lambda x, y: x + y)(values) == 8192 * 8191 // 2

np.testing.assert_array_equal(distance(a[0], a[1]), abs(a[0] - a[1]))
