// Kernels whose counts are worked out on paper in fit_test.cpp, and a program that launches two of them.
#include <cstdlib>

extern __shared__ float staged[];

// One sum for each block.
__global__ void reduce(const float* in, float* out, int n) {
  const int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
  staged[t] = i < n ? in[i] : 0;
  __syncthreads();
  for (int stride = blockDim.x / 2; stride > 0; stride /= 2) {
    if (t < stride) staged[t] += staged[t + stride];
    __syncthreads();
  }
  if (t == 0) out[blockIdx.x] = staged[0];
}

// Hillis and Steele's scan, in one block.
__global__ void scan(const float* in, float* out) {
  const int t = threadIdx.x;
  float sum = in[t];
  for (int offset = 1; offset < blockDim.x; offset *= 2) {
    staged[t] = sum;
    __syncthreads();
    if (t >= offset) sum += staged[t - offset];
    __syncthreads();
  }
  out[t] = sum;
}

// Sums 2r + 1 neighbours. A block stages its elements and a halo of r on each side, where the array has them.
__global__ void stencil(const float* in, float* out, int n, int r) {
  const int first = blockIdx.x * blockDim.x;
  for (int slot = threadIdx.x; slot < blockDim.x + 2 * r; slot += blockDim.x) {
    const int i = first + slot - r;
    staged[slot] = i >= 0 && i < n ? in[i] : 0;
  }
  __syncthreads();
  float sum = 0;
  for (int k = 0; k <= 2 * r; ++k) sum += staged[threadIdx.x + k];
  out[first + threadIdx.x] = sum;
}

__global__ void keepPositive(const float* in, float* out, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n && in[i] > 0) out[i] = in[i];
}

// Reads each element `reads` times.
__global__ void copy(const volatile float* in, float* out, int n, int reads) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  float value = 0;
  for (int k = 0; k < reads; ++k) value = in[i];
  out[i] = value;
}

int main(int, char** argv) {
  const int n = atoi(argv[1]), reads = atoi(argv[2]);
  float *a = nullptr, *b = nullptr;
  cudaMalloc(&a, n * sizeof(float));
  cudaMalloc(&b, n * sizeof(float));
  cudaMemset(a, 0, n * sizeof(float));
  copy<<<n / 32, 32>>>(a, b, n, reads);
  copy<<<n / 32, 32>>>(b, a, n, 1);
  reduce<<<n / 32, 32, 32 * sizeof(float)>>>(a, b, n);
  return cudaDeviceSynchronize();
}
