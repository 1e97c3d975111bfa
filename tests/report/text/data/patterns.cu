// Kernels with one flaw each, and their healthy twins. All take a float input and a float output.
#include "../../../../docs/examples/transpose.cu"
#include "scaled.cuh"

__global__ void throughHeader(const float* in, float* out, int n) { out[threadIdx.x] = scaled(in, threadIdx.x); }

__global__ void gather(const float* in, float* out, int n) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = in[(i * i * 2654435761u >> 8) % (n * n)];
}

__global__ void shiftedAndGuarded(const float* in, float* out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < 3 * n + 5) out[i] = in[i + 1] + in[0];
}

__global__ void product(const float* in, float* out, int n) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  float sum = 0;
  for (int k = 0; k < n; ++k) sum += in[y * n + k] * in[k * n + x];
  out[y * n + x] = sum;
}

template <int lanesAlike>
__global__ void branchy(const float* in, float* out, int n) {
  float value = in[threadIdx.x];
  if (threadIdx.x / lanesAlike % 2 == 0) {
    for (int i = 0; i < n; ++i) value = value * value + 0.25f;
  }
  out[threadIdx.x] = value;
}
template __global__ void branchy<1>(const float*, float*, int);
template __global__ void branchy<32>(const float*, float*, int);

__global__ void sharedPairs(const float* in, float* out, int n) {
  __shared__ float staged[128];
  unsigned i = threadIdx.x;
  staged[i] = in[i];
  __syncthreads();
  float pair = staged[i / 2 * 2] * staged[i / 2 * 2 + 1];
  __syncthreads();
  float window = staged[i % 64] * staged[i % 64 + 1];
  out[i] = pair + window;
}

__global__ void eitherArray(float* in, float* out, int n) {
  float* own = threadIdx.x % 2 == 0 ? in : out;
  own[threadIdx.x * n / 8] = 1;
}
