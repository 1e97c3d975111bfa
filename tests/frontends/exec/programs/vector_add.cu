// In the style of an introductory sample: pick a device, add two vectors, time it with events.
#include <vector>

#include "check.cuh"

// Not every toolkit has their header.
extern "C" cudaError_t cudaProfilerStart();
extern "C" cudaError_t cudaProfilerStop();

__global__ void add(const float* a, const float* b, float* sum, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) sum[i] = a[i] + b[i];
}

int main() {
  int devices = 0;
  cudaDeviceProp properties;
  CHECK(cudaGetDeviceCount(&devices));
  CHECK(cudaSetDevice(devices - 1));
  CHECK(cudaGetDeviceProperties(&properties, devices - 1));
  std::fprintf(stderr, "on %s\n", properties.name);

  const int n = 50000;
  const size_t bytes = n * sizeof(float);
  std::vector<float> a(n), b(n), sum(n);
  for (int i = 0; i < n; ++i) a[i] = 0.5f * i, b[i] = 1.0f / (i + 1);
  float *deviceA, *deviceB, *deviceSum;
  CHECK(cudaMalloc(&deviceA, bytes));
  CHECK(cudaMalloc(&deviceB, bytes));
  CHECK(cudaMalloc(&deviceSum, bytes));
  CHECK(cudaMemcpy(deviceA, a.data(), bytes, cudaMemcpyHostToDevice));
  CHECK(cudaMemcpy(deviceB, b.data(), bytes, cudaMemcpyHostToDevice));

  cudaEvent_t start, stop;
  CHECK(cudaEventCreate(&start));
  CHECK(cudaEventCreate(&stop));
  CHECK(cudaProfilerStart());
  CHECK(cudaEventRecord(start));
  for (int repeat = 0; repeat < 3; ++repeat) add<<<(n + 255) / 256, 256>>>(deviceA, deviceB, deviceSum, n);
  CHECK(cudaGetLastError());
  CHECK(cudaEventRecord(stop));
  CHECK(cudaEventSynchronize(stop));
  CHECK(cudaProfilerStop());
  float ms = 0, msAgain = 0;
  CHECK(cudaEventElapsedTime(&ms, start, stop));
  CHECK(cudaEventElapsedTime(&msAgain, start, stop));
  std::fprintf(stderr, "%f ms\n", ms);

  CHECK(cudaMemcpy(sum.data(), deviceSum, bytes, cudaMemcpyDeviceToHost));
  bool right = ms > 0 && ms == msAgain;
  for (int i = 0; i < n; ++i) right = right && sum[i] == a[i] + b[i];
  std::printf("sum[%d] = %a\n", n - 1, sum[n - 1]);
  CHECK(cudaEventDestroy(start));
  CHECK(cudaEventDestroy(stop));
  for (float* array : {deviceA, deviceB, deviceSum}) CHECK(cudaFree(array));
  CHECK(cudaDeviceReset());
  return verdict(right);
}
