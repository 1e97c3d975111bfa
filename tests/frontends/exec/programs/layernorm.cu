// In the style of llm.c: several versions of one layer, each held against the CPU at several block sizes.
#include <cmath>
#include <vector>

#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>

#include "check.cuh"

namespace cg = cooperative_groups;

constexpr int rows = 48, channels = 192;
constexpr float epsilon = 1e-5f;

__global__ void layernormByThread(float* out, const float* in) {
  const int row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= rows) return;
  const float* x = in + row * channels;
  float mean = 0, variance = 0;
  for (int c = 0; c < channels; ++c) mean += x[c] / channels;
  for (int c = 0; c < channels; ++c) variance += (x[c] - mean) * (x[c] - mean) / channels;
  for (int c = 0; c < channels; ++c) out[row * channels + c] = tanhf((x[c] - mean) / sqrtf(variance + epsilon));
}

__global__ void layernormByWarp(float* __restrict__ out, const float* __restrict__ in) {
  const auto warp = cg::tiled_partition<32>(cg::this_thread_block());
  const int row = blockIdx.x * warp.meta_group_size() + warp.meta_group_rank();
  if (row >= rows) return;
  const float* x = in + row * channels;
  float sum = 0, squares = 0;
  for (int c = warp.thread_rank(); c < channels; c += 32) sum += x[c], squares += x[c] * x[c];
  const float mean = cg::reduce(warp, sum, cg::plus<float>()) / channels;
  const float scale = rsqrtf(cg::reduce(warp, squares, cg::plus<float>()) / channels - mean * mean + epsilon);
  for (int c = warp.thread_rank(); c < channels; c += 32) {
    __stcs(out + row * channels + c, tanhf((__ldcs(x + c) - mean) * scale));
  }
}

int main(int argc, char** argv) {
  const int version = argc > 1 ? std::atoi(argv[1]) : 1;
  std::vector<float> in(rows * channels), expected(in.size()), out(in.size());
  for (size_t i = 0; i < in.size(); ++i) in[i] = (i * 7919 % 1000) / 500.0f - 1;
  for (int row = 0; row < rows; ++row) {
    const float* x = &in[row * channels];
    double mean = 0, variance = 0;
    for (int c = 0; c < channels; ++c) mean += x[c] / double(channels);
    for (int c = 0; c < channels; ++c) variance += (x[c] - mean) * (x[c] - mean) / channels;
    for (int c = 0; c < channels; ++c)
      expected[row * channels + c] = std::tanh((x[c] - mean) / std::sqrt(variance + epsilon));
  }

  const size_t bytes = in.size() * sizeof(float);
  float *deviceIn, *deviceOut;
  CHECK(cudaMalloc(&deviceIn, bytes));
  CHECK(cudaMalloc(&deviceOut, bytes));
  CHECK(cudaMemcpy(deviceIn, in.data(), bytes, cudaMemcpyHostToDevice));
  int wrong = 0;
  for (int block : {32, 128, 1024}) {
    CHECK(cudaMemset(deviceOut, 0xff, bytes));
    if (version == 1) layernormByThread<<<(rows + block - 1) / block, block>>>(deviceOut, deviceIn);
    if (version == 2) layernormByWarp<<<(rows * 32 + block - 1) / block, block>>>(deviceOut, deviceIn);
    CHECK(cudaGetLastError());
    CHECK(cudaMemcpy(out.data(), deviceOut, bytes, cudaMemcpyDeviceToHost));
    for (size_t i = 0; i < out.size(); ++i) wrong += !(std::fabs(out[i] - expected[i]) <= 1e-5f);
    std::printf("version %d, block %4d: %.3f %.3f\n", version, block, out.front(), out.back());
  }
  return verdict(wrong == 0);
}
