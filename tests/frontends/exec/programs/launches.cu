// Ways to launch: templates, structures and lambdas as arguments, cudaLaunchKernel, large shared memory, and printf.
#include "check.cuh"

struct Line {
  char tag;
  double slope;
  short intercept;
};

template <class Function>
__global__ void tabulate(Function function, char column, int* out) {
  out[threadIdx.x] = function(threadIdx.x) + column;
}

__global__ void announce(Line line) { printf("device: %c is %.2f x + %d\n", line.tag, line.slope, line.intercept); }

__global__ void __launch_bounds__(256) reverse(int* data, int n) {
  extern __shared__ int staged[];
  for (int i = threadIdx.x; i < n; i += blockDim.x) staged[i] = data[i];
  __syncthreads();
  for (int i = threadIdx.x; i < n; i += blockDim.x) data[i] = staged[n - 1 - i];
}

int main() {
  Line line{'f', 1.5, -3};
  announce<<<1, 1>>>(line);
  std::puts("host: launched");
  CHECK(cudaDeviceSynchronize());
  std::puts("host: synchronized");
  line.tag = 'g';
  void* arguments[] = {&line};
  CHECK(cudaLaunchKernel(announce, 1, 2, arguments));

  const int n = 20000, bytes = n * sizeof(int);
  int *data, last;
  CHECK(cudaMalloc(&data, bytes));
  CHECK(cudaMemset(data, 0, bytes));
  tabulate<<<1, 8>>>([=] __device__(int x) { return static_cast<int>(line.slope * x) + line.intercept; }, 50, data);
  CHECK(cudaDeviceSynchronize());

  cudaFuncAttributes attributes;
  CHECK(cudaFuncSetCacheConfig(reverse, cudaFuncCachePreferShared));
  CHECK(cudaFuncSetAttribute(reverse, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes));
  CHECK(cudaFuncGetAttributes(&attributes, reverse));
  std::printf("at most %d threads and %d dynamic bytes; %zu static; PTX %d\n", attributes.maxThreadsPerBlock,
              attributes.maxDynamicSharedSizeBytes, attributes.sharedSizeBytes, attributes.ptxVersion);
  reverse<<<1, 256, bytes>>>(data, n);
  CHECK(cudaMemcpy(&last, data + n - 5, sizeof last, cudaMemcpyDeviceToHost));
  return verdict(last == 53);
}
