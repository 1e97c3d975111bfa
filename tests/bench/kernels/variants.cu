// Kernels that do the same work in different ways, so that their times can be compared. See variants.tsv.
#include <cstdint>

#include <cuda_bf16.h>
#include <cuda_fp16.h>

__device__ inline unsigned threadId() { return blockIdx.x * blockDim.x + threadIdx.x; }

__device__ inline float multiplyAdd(float a, float b, float c) { return fmaf(a, b, c); }
__device__ inline double multiplyAdd(double a, double b, double c) { return fma(a, b, c); }
__device__ inline half multiplyAdd(half a, half b, half c) { return __hfma(a, b, c); }
__device__ inline nv_bfloat16 multiplyAdd(nv_bfloat16 a, nv_bfloat16 b, nv_bfloat16 c) { return __hfma(a, b, c); }
__device__ inline int multiplyAdd(int8_t a, int8_t b, int c) { return a * b + c; }

template <class T, class Sum>
__device__ inline void naive(int n, const T* a, const T* b, Sum* c) {
  const int column = blockIdx.x * 16 + threadIdx.x, row = blockIdx.y * 16 + threadIdx.y;
  Sum sum = 0.0f;
  for (int k = 0; k < n; ++k) sum = multiplyAdd(a[row * n + k], b[k * n + column], sum);
  c[row * n + column] = sum;
}

template <class T, class Sum>
__device__ inline void tiled(int n, const T* a, const T* b, Sum* c) {
  __shared__ T tileA[16][16], tileB[16][16];
  const int x = threadIdx.x, y = threadIdx.y, column = blockIdx.x * 16 + x, row = blockIdx.y * 16 + y;
  Sum sum = 0.0f;
  for (int start = 0; start < n; start += 16) {
    tileA[y][x] = a[row * n + start + x];
    tileB[y][x] = b[(start + y) * n + column];
    __syncthreads();
    for (int k = 0; k < 16; ++k) sum = multiplyAdd(tileA[y][k], tileB[k][x], sum);
    __syncthreads();
  }
  c[row * n + column] = sum;
}

#define PRODUCTS(NAME, T, SUM)                                                                          \
  extern "C" __global__ void naive_##NAME(int n, const T* a, const T* b, SUM* c) { naive(n, a, b, c); } \
  extern "C" __global__ void tiled_##NAME(int n, const T* a, const T* b, SUM* c) { tiled(n, a, b, c); }

PRODUCTS(float, float, float)
PRODUCTS(half, half, half)
PRODUCTS(bfloat16, nv_bfloat16, nv_bfloat16)
PRODUCTS(double, double, double)
PRODUCTS(int8, int8_t, int)

extern "C" __global__ void copy_float(const float* from, float* to) { to[threadId()] = from[threadId()]; }
extern "C" __global__ void copy_float4(const float4* from, float4* to) { to[threadId()] = from[threadId()]; }

template <class T, class Function>
__device__ inline void iterate(int times, T* data, Function next) {
  T value = data[threadId()];
  for (int k = 0; k < times; ++k) value = next(value);
  data[threadId()] = value;
}

extern "C" __global__ void exact_sine(int times, float* x) {
  iterate(times, x, [](float v) { return sinf(3 * v); });
}
extern "C" __global__ void fast_sine(int times, float* x) {
  iterate(times, x, [](float v) { return __sinf(3 * v); });
}
extern "C" __global__ void exact_root(int times, float* x) {
  iterate(times, x, [](float v) { return 1 / sqrtf(v + 2); });
}
extern "C" __global__ void fast_root(int times, float* x) {
  iterate(times, x, [](float v) { return rsqrtf(v + 2); });
}

extern "C" __global__ void by_mask(int times, unsigned m, unsigned* x) {
  iterate(times, x, [=](unsigned v) { return v * 747796405u + (v & m); });
}
extern "C" __global__ void by_remainder(int times, unsigned m, unsigned* x) {
  iterate(times, x, [=](unsigned v) { return v * 747796405u + v % m; });
}

// An array stays in registers only while the compiler knows every index.
template <bool indexedByData>
__device__ inline void stir(int times, unsigned* x) {
  unsigned value = x[threadId()], table[16];
  for (int j = 0; j < 16; ++j) table[j] = value >> j;
  for (int k = 0; k < times; k += 16) {
#pragma unroll
    for (int j = 0; j < 16; ++j) {
      unsigned& entry = table[indexedByData ? value >> 28 : j];
      value = value * 747796405u + entry;
      entry ^= value;
    }
  }
  x[threadId()] = value;
}

extern "C" __global__ void register_array(int times, unsigned* x) { stir<false>(times, x); }
extern "C" __global__ void local_array(int times, unsigned* x) { stir<true>(times, x); }
