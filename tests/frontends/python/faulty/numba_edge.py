import numpy as np
from numba import cuda


@cuda.jit
def shift(amount, values):
    values[cuda.grid(1)] += amount  # out-of-bounds: element 100 (byte 800) of 'values'


shift[1, 128](1.0, cuda.to_device(np.zeros(100)))
