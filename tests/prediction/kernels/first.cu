// Kernels that the model was developed on. Those in one family do the same work.
#include <cstdint>

#define KERNEL extern "C" __global__ void

__device__ __forceinline__ unsigned globalThread() { return blockIdx.x * blockDim.x + threadIdx.x; }

__device__ __forceinline__ unsigned hashed(unsigned v) {
  v = (v ^ v >> 16) * 0x45d9f3bu;
  v = (v ^ v >> 16) * 0x45d9f3bu;
  return v ^ v >> 16;
}

KERNEL transposeDirect(const float* in, float* out, int n) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  out[x * n + y] = in[y * n + x];
}

template <int padding>
__device__ void transposeByTile(const float* in, float* out, int n) {
  __shared__ float tile[32][32 + padding];
  const int left = blockIdx.x * 32, top = blockIdx.y * 32;
  for (int y = threadIdx.y; y < 32; y += blockDim.y) tile[y][threadIdx.x] = in[(top + y) * n + left + threadIdx.x];
  __syncthreads();
  for (int y = threadIdx.y; y < 32; y += blockDim.y) out[(left + y) * n + top + threadIdx.x] = tile[threadIdx.x][y];
}
KERNEL transposeTile(const float* in, float* out, int n) { transposeByTile<0>(in, out, n); }
KERNEL transposePadded(const float* in, float* out, int n) { transposeByTile<1>(in, out, n); }

KERNEL sumByRemainder(const float* in, float* out) {
  __shared__ float part[256];
  part[threadIdx.x] = in[globalThread()];
  __syncthreads();
  for (unsigned step = 1; step < blockDim.x; step *= 2) {
    if (threadIdx.x % (2 * step) == 0) part[threadIdx.x] += part[threadIdx.x + step];
    __syncthreads();
  }
  if (threadIdx.x == 0) out[blockIdx.x] = part[0];
}

KERNEL sumByStride(const float* in, float* out) {
  __shared__ float part[256];
  part[threadIdx.x] = in[globalThread()];
  __syncthreads();
  for (unsigned step = 1; step < blockDim.x; step *= 2) {
    const unsigned index = 2 * step * threadIdx.x;
    if (index < blockDim.x) part[index] += part[index + step];
    __syncthreads();
  }
  if (threadIdx.x == 0) out[blockIdx.x] = part[0];
}

__device__ __forceinline__ float warpSum(float value) {
  for (int step = 16; step > 0; step /= 2) value += __shfl_down_sync(~0u, value, step);
  return value;
}

KERNEL sumByShuffle(const float* in, float* out, int n) {
  float sum = 0;
  for (int i = globalThread(); i < n; i += gridDim.x * blockDim.x) sum += in[i];
  sum = warpSum(sum);
  if (threadIdx.x % 32 == 0) atomicAdd(out, sum);
}

KERNEL sumByAtomic(const float* in, float* out) { atomicAdd(out, in[globalThread()]); }

KERNEL readStrided(const float* in, float* out, int stride) { out[globalThread()] = in[globalThread() * stride]; }
KERNEL writeStrided(const float* in, float* out, int stride) { out[globalThread() * stride] = in[globalThread()]; }

KERNEL rowPerThread(const float* a, const float* x, float* y, int n) {
  float sum = 0;
  for (int k = 0; k < n; ++k) sum += a[globalThread() * n + k] * x[k];
  y[globalThread()] = sum;
}

KERNEL columnPerThread(const float* a, const float* x, float* y, int n) {
  float sum = 0;
  for (int k = 0; k < n; ++k) sum += a[k * n + globalThread()] * x[k];
  y[globalThread()] = sum;
}

KERNEL rowPerWarp(const float* a, const float* x, float* y, int n) {
  const int row = globalThread() / 32;
  float sum = 0;
  for (int k = threadIdx.x % 32; k < n; k += 32) sum += a[row * n + k] * x[k];
  sum = warpSum(sum);
  if (threadIdx.x % 32 == 0) y[row] = sum;
}

__device__ __forceinline__ void attract(float4 self, float4 other, float3& pull) {
  const float x = other.x - self.x, y = other.y - self.y, z = other.z - self.z;
  const float inverse = rsqrtf(x * x + y * y + z * z + 0.01f), weight = other.w * inverse * inverse * inverse;
  pull = {pull.x + x * weight, pull.y + y * weight, pull.z + z * weight};
}

KERNEL bodiesDirect(const float4* bodies, float3* pulls, int n) {
  const float4 self = bodies[globalThread()];
  float3 pull = {};
  for (int j = 0; j < n; ++j) attract(self, bodies[j], pull);
  pulls[globalThread()] = pull;
}

KERNEL bodiesTiled(const float4* bodies, float3* pulls, int n) {
  __shared__ float4 tile[128];
  const float4 self = bodies[globalThread()];
  float3 pull = {};
  for (int start = 0; start < n; start += 128) {
    tile[threadIdx.x] = bodies[start + threadIdx.x];
    __syncthreads();
    for (int j = 0; j < 128; ++j) attract(self, tile[j], pull);
    __syncthreads();
  }
  pulls[globalThread()] = pull;
}

__constant__ float taps[256];

KERNEL filterDirect(const float* in, const float* weights, float* out) {
  float sum = 0;
  for (int k = 0; k < 32; ++k) sum += in[globalThread() + k] * weights[k];
  out[globalThread()] = sum;
}

KERNEL filterConstant(const float* in, float* out) {
  float sum = 0;
  for (int k = 0; k < 32; ++k) sum += in[globalThread() + k] * taps[k];
  out[globalThread()] = sum;
}

KERNEL filterShared(const float* in, float* out) {
  __shared__ float window[4 * 256 + 32];
  for (int i = threadIdx.x; i < 4 * 256 + 32; i += 256) window[i] = in[blockIdx.x * 4 * 256 + i];
  __syncthreads();
  float sums[4] = {};
  for (int k = 0; k < 32; ++k) {
    for (int j = 0; j < 4; ++j) sums[j] += window[4 * threadIdx.x + j + k] * taps[k];
  }
  reinterpret_cast<float4*>(out)[globalThread()] = {sums[0], sums[1], sums[2], sums[3]};
}

KERNEL lookUpConstant(float* out, int rounds) {
  float sum = 0;
  for (int r = 0; r < rounds; ++r) sum += taps[hashed(globalThread() + r) & 255];
  out[globalThread()] = sum;
}

KERNEL lookUpGlobal(const float* table, float* out, int rounds) {
  float sum = 0;
  for (int r = 0; r < rounds; ++r) sum += table[hashed(globalThread() + r) & 255];
  out[globalThread()] = sum;
}

KERNEL countGlobal(unsigned* bins, unsigned mask, int each) {
  for (int i = 0; i < each; ++i) atomicAdd(bins + (hashed(globalThread() * each + i) & mask), 1);
}

template <class T>
__device__ void countInShared(T* bins, unsigned mask, int each) {
  __shared__ T own[256];
  own[threadIdx.x] = 0;
  __syncthreads();
  for (int i = 0; i < each; ++i) atomicAdd(own + (hashed(globalThread() * each + i) & mask), T(1));
  __syncthreads();
  if (threadIdx.x <= mask) atomicAdd(bins + threadIdx.x, own[threadIdx.x]);
}
KERNEL countShared(unsigned* bins, unsigned mask, int each) { countInShared(bins, mask, each); }
KERNEL countSharedFloat(float* bins, unsigned mask, int each) { countInShared(bins, mask, each); }

__device__ __forceinline__ void stirMany(const float* in, float* out, int rounds) {
  float v[64];
#pragma unroll
  for (int i = 0; i < 64; ++i) v[i] = in[i * 256 + threadIdx.x];
#pragma unroll 1
  for (int r = 0; r < rounds; ++r) {
#pragma unroll
    for (int i = 0; i < 64; ++i) v[i] = v[i] * v[(i + 37) % 64] - 0.5f;
  }
  float sum = 0;
#pragma unroll
  for (int i = 0; i < 64; ++i) sum += v[i];
  out[globalThread()] = sum;
}
KERNEL __launch_bounds__(256) stirInRegisters(const float* in, float* out, int rounds) { stirMany(in, out, rounds); }
KERNEL __launch_bounds__(256, 5) stirSpilled(const float* in, float* out, int rounds) { stirMany(in, out, rounds); }

KERNEL scanBlock(const float* in, float* out) {
  __shared__ float rows[2][256];
  int now = 0;
  rows[now][threadIdx.x] = in[globalThread()];
  __syncthreads();
  for (int step = 1; step < 256; step *= 2, now ^= 1) {
    rows[now ^ 1][threadIdx.x] = rows[now][threadIdx.x] + (threadIdx.x >= step ? rows[now][threadIdx.x - step] : 0);
    __syncthreads();
  }
  out[globalThread()] = rows[now][threadIdx.x];
}

KERNEL sevenPoints(const float* in, float* out, int n) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y, z = blockIdx.z;
  if (x == 0 || y == 0 || z == 0 || x == n - 1 || y == n - 1 || z == n - 1) return;
  const int i = (z * n + y) * n + x;
  out[i] = in[i - 1] + in[i + 1] + in[i - n] + in[i + n] + in[i - n * n] + in[i + n * n] - 6 * in[i];
}

KERNEL divideIndices(const float* in, float* out, int width, int height) {
  const int i = globalThread(), x = i % width, y = i / width % height, z = i / width / height;
  out[i] = in[i] / (1 + x + y + z);
}

KERNEL moveRecords(const float* in, float* out) {
  const float* from = in + 6 * globalThread();
  float* to = out + 6 * globalThread();
  for (int axis = 0; axis < 3; ++axis) to[axis] = from[axis] + 0.1f * from[3 + axis];
}

KERNEL moveFields(const float* in, float* out, int n) {
  for (int axis = 0; axis < 3; ++axis) {
    out[axis * n + globalThread()] = in[axis * n + globalThread()] + 0.1f * in[(3 + axis) * n + globalThread()];
  }
}

KERNEL brighten(const uint8_t* in, uint8_t* out) { out[globalThread()] = min(255, in[globalThread()] + 20); }
KERNEL brightenWords(const unsigned* in, unsigned* out) {
  out[globalThread()] = __vaddus4(in[globalThread()], 0x14141414);
}
