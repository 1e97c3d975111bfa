"""The mean lesson's kernel as a PyTorch extension, held against x.mean(dim=0)."""

import torch
from torch.utils.cpp_extension import load_inline

SOURCE = """
#include <ATen/core/Tensor.h>
#include <c10/cuda/CUDAStream.h>
#include <torch/library.h>

struct Layout {
  int64_t R, B, D, strideR, strideB, strideD;
};

// One thread for each output, in the output's order. With no r to average it is 0 / 0, which is NaN, as in PyTorch.
__global__ void meanFlat(const float* x, float* out, Layout layout) {
  const int64_t index = int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (index >= layout.B * layout.D) return;
  const float* first = x + index / layout.D * layout.strideB + index % layout.D * layout.strideD;
  float sum = 0;
  for (int64_t r = 0; r < layout.R; ++r) sum += first[r * layout.strideR];
  out[index] = sum / layout.R;
}

at::Tensor mean(const at::Tensor& x) {
  TORCH_CHECK(x.is_cuda() && x.dim() == 3, "x must be a CUDA tensor of three dimensions");
  at::Tensor out = x.new_empty({x.size(1), x.size(2)});
  if (out.numel() == 0) return out;
  const Layout layout{x.size(0), x.size(1), x.size(2), x.stride(0), x.stride(1), x.stride(2)};
  meanFlat<<<(out.numel() + 255) / 256, 256, 0, c10::cuda::getCurrentCUDAStream()>>>(
      x.const_data_ptr<float>(), out.data_ptr<float>(), layout);
  return out;
}

TORCH_LIBRARY(lesson, library) { library.def("mean", mean); }
"""

# Without <torch/extension.h> it builds several times as fast.
load_inline("mean_lesson", "", SOURCE, is_python_module=False, no_implicit_headers=True)

x = torch.randn(64, 48, 80, device="cuda")
tensors = {
    "contiguous": x,
    "transposed": x.transpose(1, 2),
    "sliced": x[::2, 3:, ::3],
    "nothing to average": x[:0],
    "no outputs": x[:, :0],
}
for name, tensor in tensors.items():
    torch.testing.assert_close(torch.ops.lesson.mean(tensor), tensor.mean(dim=0), equal_nan=True)
    print(f"{name}: as x.mean(dim=0)")
