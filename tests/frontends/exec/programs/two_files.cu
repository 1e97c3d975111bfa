// With two_files_library.cu, as relocatable code: a call, a variable and a launch that each cross between the files.
#include "check.cuh"

extern __device__ int calls;
__device__ int polynomial(int x);
void negate(int* values, int n);

static __device__ int bias = 1000;

__global__ void evaluate(int* values) { values[threadIdx.x] = polynomial(threadIdx.x) + bias; }

int main() {
  int *values, host[16], callCount = 0;
  CHECK(cudaMalloc(&values, sizeof host));
  evaluate<<<1, 16>>>(values);
  negate(values, 16);
  CHECK(cudaMemcpy(host, values, sizeof host, cudaMemcpyDeviceToHost));
  CHECK(cudaMemcpyFromSymbol(&callCount, calls, sizeof callCount));
  std::printf("%d calls, last value %d\n", callCount, host[15]);
  return verdict(host[2] == -(3 * 4 + 2 * 2 + 1 + 7 + 1000));
}
