"""cuda.core: a template that NVRTC compiles, on PyTorch's memory."""

import numpy as np
import torch
from cuda.core import Device, LaunchConfig, Program, ProgramOptions, launch

SOURCE = """
template <class T>
__global__ void reverse(const T* in, T* out, int n) {
  __shared__ T staged[256];
  staged[threadIdx.x] = in[threadIdx.x];
  __syncthreads();
  if (threadIdx.x < n) out[threadIdx.x] = staged[n - 1 - threadIdx.x];
}
"""

device = Device()
device.set_current()
program = Program(SOURCE, code_type="c++", options=ProgramOptions(arch=f"sm_{device.arch}"))
kernel = program.compile("cubin", name_expressions=["reverse<float>"]).get_kernel("reverse<float>")

values, out = torch.rand(256, device="cuda"), torch.empty(200, device="cuda")
torch.cuda.synchronize()
stream = device.create_stream()
launch(stream, LaunchConfig(grid=1, block=256), kernel, values.data_ptr(), out.data_ptr(), np.int32(200))
stream.sync()
assert torch.equal(out, values[:200].flip(0))
