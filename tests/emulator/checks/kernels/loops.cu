// One race around a long loop with no barrier in it, and loops that look like waiting.
#include "twins.cuh"

__device__ unsigned mix(unsigned x) {
  x = (x ^ x >> 16) * 0x7feb352du;
  return x ^ x >> 15;
}

// launch: 1 64 out=i32:64 2000
// finds: error shared-race A B
KERNEL sharedRaceAroundLoop(int* out, int turns) {
  __shared__ int own[16 * 64], slots[64];
  const int t = threadIdx.x;
  for (int k = 0; k < 16; ++k) own[k * 64 + t] = 0;
  slots[t] = t;  // A
  for (int k = 0; k < turns; ++k) own[mix(k * 977 + t) % 16 * 64 + t] += 1;
  out[t] = own[t] + slots[buggy ? 63 - t : t];  // B
}

// launch: 1 64 data=f32:131072:1 out=f32:64 131072
// finds: error global-race A B
KERNEL globalRaceAfterLoop(float* data, float* out, int n) {
  for (int i = threadIdx.x; i < n; i += 64) data[i] = 2 * data[i] + 1;  // A
  out[threadIdx.x] = data[buggy ? 63 - threadIdx.x : threadIdx.x];      // B
}

// launch: 512 128 out=u8:65536 65536
// finds: error global-race A A
KERNEL lastByteMeetsFirst(unsigned char* out, unsigned n) {
  const unsigned id = blockIdx.x * 128 + threadIdx.x, i = buggy && id == n - 1 ? 0 : id;
  out[i * 40503 % n] = id;  // A
}

// launch: 4 64 locks=i32:16:0 sums=i32:16:0
// finds: error global-race A A
KERNEL lockForEachBin(int* locks, int* sums) {
  const unsigned bin = mix(blockIdx.x * 64 + threadIdx.x) % 16;
  int* lock = &locks[buggy ? threadIdx.x % 16 : bin];
  while (atomicCAS(lock, 0, 1) != 0) {
  }
  __threadfence();
  sums[bin] += threadIdx.x + 1;  // A
  __threadfence();
  atomicExch(lock, 0);
}

// launch: 1 64 found=i32:1:0 2
// finds: error global-race A A
KERNEL lastOfTwoValuesAgrees(int* found, int turns) {
  if (threadIdx.x != 0 && (threadIdx.x != 32 || !buggy)) return;
#pragma unroll 1
  for (int k = 0; k < turns; ++k) {
    if (threadIdx.x == 0 || k == turns - 1) *found = k + 1;  // A
    asm volatile("" ::: "memory");
  }
}

// launch: 3 64 out=f32:192 100
// finds: error shared-race A B
KERNEL lastTurnLacksWarpBarrier(float* out, int turns) {
  __shared__ float slots[64];
  float v = threadIdx.x;
#pragma unroll 1
  for (int k = 1; k <= turns; ++k) {
    slots[threadIdx.x] = v;  // A
    if (!buggy || k != turns) __syncwarp();
    v += slots[threadIdx.x ^ 1];  // B
    __syncwarp();
  }
  out[blockIdx.x * 64 + threadIdx.x] = v;
}

// launch: 3 64 out=f32:192 100
// finds: error shared-race A B
KERNEL otherWarpAfterWarpLoop(float* out, int turns) {
  __shared__ float slots[64];
  float v = threadIdx.x;
#pragma unroll 1
  for (int k = 0; k < turns; ++k) {
    slots[threadIdx.x] = v;  // A
    __syncwarp();
    v += slots[threadIdx.x ^ 1];
    __syncwarp();
  }
  out[blockIdx.x * 64 + threadIdx.x] = v + slots[threadIdx.x ^ (buggy ? 32 : 16)];  // B
}

// launch: 700 2 data=i32:1400:0 512
// finds: error global-race A B
KERNEL neighbourAmongTinyBlocks(int* data, unsigned from) {
  const unsigned id = blockIdx.x * 2 + threadIdx.x;
  const int before = data[buggy && blockIdx.x > from ? id - 2 : id];  // A
  data[id] = before + 1;                                              // B
}

// launch: 512 64 total=i32:2048:1 out=i32:32768
// finds: error global-race A A
KERNEL lateRaceBesideAtomics(int* total, int* out) {
  const unsigned id = blockIdx.x * 64 + threadIdx.x;
  atomicAdd(&total[id % 2 * 1024], 1);
  out[buggy && id == 32767 ? 0 : id] = id;  // A
}

// launch: 2 64 out=i32:128 20
// finds: warning uninitialized A B
KERNEL tableWithGap(int* out, int turns) {
  __shared__ unsigned table[64];
  if (!buggy || threadIdx.x != 63) table[threadIdx.x] = mix(threadIdx.x);
  __syncthreads();
  unsigned sum = 0;
#pragma unroll 1
  for (int k = 0; k < turns; ++k) sum += table[mix(threadIdx.x * 20 + k) % 64];  // A
  out[blockIdx.x * 64 + threadIdx.x] = sum;                                      // B
}
