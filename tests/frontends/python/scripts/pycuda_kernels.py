"""PyCUDA: a kernel from a string, and one of its own arrays'."""

import numpy as np
import pycuda.autoprimaryctx  # noqa: F401
from pycuda import driver, gpuarray
from pycuda.compiler import SourceModule

module = SourceModule("""
__global__ void saxpy(int n, float a, const float* x, float* y) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] += a * x[i];
}
""")

x, y = np.arange(1000, dtype=np.float32), np.ones(1000, np.float32)
saxpy = module.get_function("saxpy")
saxpy(np.int32(1000), np.float32(2), driver.In(x), driver.InOut(y), grid=(4, 1), block=(256, 1, 1))
np.testing.assert_array_equal(y, 2 * x + 1)
np.testing.assert_array_equal((gpuarray.to_gpu(x) + 3).get(), x + 3)
