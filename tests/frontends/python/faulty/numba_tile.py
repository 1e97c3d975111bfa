import numpy as np
from numba import cuda, float32


@cuda.jit
def reverse(values):
    staged = cuda.shared.array(128, float32)
    staged[cuda.threadIdx.x] = values[cuda.threadIdx.x]  # shared-race: 'staged'
    values[cuda.threadIdx.x] = staged[127 - cuda.threadIdx.x]  # shared-race: put cuda.syncthreads() between


reverse[1, 128](cuda.to_device(np.arange(128, dtype=np.float32)))
