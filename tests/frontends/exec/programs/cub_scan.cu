// CUB's single-pass scan, in which each workgroup waits for the sums of those before it.
#include <numeric>
#include <vector>

#include <cub/device/device_scan.cuh>

#include "check.cuh"

int main() {
  const int n = 300000;
  std::vector<int> values(n), sums(n);
  for (int i = 0; i < n; ++i) values[i] = i * 31 % 17 - 5;
  int *in, *out;
  CHECK(cudaMalloc(&in, n * sizeof(int)));
  CHECK(cudaMalloc(&out, n * sizeof(int)));
  CHECK(cudaMemcpy(in, values.data(), n * sizeof(int), cudaMemcpyHostToDevice));

  void* scratch = nullptr;
  size_t scratchBytes = 0;
  CHECK(cub::DeviceScan::InclusiveSum(scratch, scratchBytes, in, out, n));
  CHECK(cudaMalloc(&scratch, scratchBytes));
  CHECK(cub::DeviceScan::InclusiveSum(scratch, scratchBytes, in, out, n));
  CHECK(cudaMemcpy(sums.data(), out, n * sizeof(int), cudaMemcpyDeviceToHost));

  std::partial_sum(values.begin(), values.end(), values.begin());
  std::printf("total %d\n", sums.back());
  return verdict(sums == values);
}
