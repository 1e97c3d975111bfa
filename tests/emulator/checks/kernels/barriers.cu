// Races within a block, and barriers that not all threads reach.
#include <cuda_pipeline.h>

#include "twins.cuh"

// launch: 6 64 out=i32:384
// finds: error shared-race A B "of 'slots'"
// finds: warning uninitialized B "which nothing has written"
KERNEL reverseInShared(int* out) {
  __shared__ int slots[64];
  const int t = threadIdx.x;
  if (t < 32) slots[t] = t;
  __syncthreads();
  if (buggy) out[blockIdx.x * 64 + t] = slots[63 - t];  // B
  if (t >= 32) slots[t] = t;                            // A
  __syncthreads();
  if (!buggy) out[blockIdx.x * 64 + t] = slots[63 - t];
}

template <bool secondBarrier>
__device__ void multiplyTiles(const float* a, const float* b, float* c, int n) {
  __shared__ float tileA[8][8], tileB[8][8];
  const int x = threadIdx.x, y = threadIdx.y, row = blockIdx.y * 8 + y, column = blockIdx.x * 8 + x;
  float sum = 0;
  for (int first = 0; first < n; first += 8) {
    tileA[y][x] = a[row * n + first + x];       // storeA
    tileB[y][x] = b[(first + y) * n + column];  // storeB
    __syncthreads();
    for (int k = 0; k < 8; ++k) sum += tileA[y][k] * tileB[k][x];  // multiply
    if (secondBarrier) __syncthreads();
  }
  c[row * n + column] = sum;
}

// launch: 3,3 8,8 a=f32:576:random b=f32:576:random c=f32:576 24
// finds: error shared-race storeA multiply "'tileA'"
// finds: error shared-race storeB multiply "'tileB'"
KERNEL noSecondBarrier(const float* a, const float* b, float* c, int n) { multiplyTiles<!buggy>(a, b, c, n); }

// launch: 1 8,8 a=f32:64:random b=f32:64:random c=f32:64 8
KERNEL singlePhase(const float* a, const float* b, float* c, int n) { multiplyTiles<false>(a, b, c, n); }

// launch: 5 128 in=i32:640:iota out=i32:5
// finds: error shared-race A A
KERNEL treeReduction(const int* in, int* out) {
  __shared__ int part[128];
  const int t = threadIdx.x;
  part[t] = in[blockIdx.x * 128 + t];
  __syncthreads();
  for (int step = blockDim.x / 2; step > 0; step /= 2) {
    if (t < step) part[t] += part[t + step];  // A
    if (!buggy) __syncthreads();
  }
  if (t == 0) out[blockIdx.x] = part[0];
}

template <class Word>
__device__ void reduceLastWarp(Word* part, const int* in, int* out) {
  const int t = threadIdx.x;
  part[t] = in[t];
  __syncthreads();
  if (t >= 32) return;
  for (int step = blockDim.x / 2; step > 0; step /= 2) {
    const int sum = part[t] + part[t + step];  // readPair
    if (!buggy) __syncwarp();
    part[t] = sum;  // writeSum
    if (!buggy) __syncwarp();
  }
  if (t == 0) *out = part[0];
}

// launch: 1 64 in=i32:64:iota out=i32:1
// finds: error shared-race readPair writeSum "__syncwarp()"
KERNEL lastWarp(const int* in, int* out) {
  __shared__ int part[64];
  reduceLastWarp(part, in, out);
}

// launch: 1 64 in=i32:64:iota out=i32:1
// finds: warning shared-race readPair writeSum "volatile does not order them"
KERNEL lastWarpVolatile(const int* in, int* out) {
  __shared__ int part[64];
  reduceLastWarp<volatile int>(part, in, out);
}

// launch: 1 64 out=i32:1
// finds: warning shared-race ownSum firstPair "and so on from line"
KERNEL unrolledLastWarp(int* out) {
  __shared__ int slots[64];
  const int t = threadIdx.x;
  slots[t] = t;
  __syncthreads();
  volatile int* part = slots;
  if (t < 32) part[t] += part[t + 32];  // ownSum
  if (!buggy) return;
  if (t < 32) part[t] += part[t + 16];  // firstPair
  if (t < 32) part[t] += part[t + 8];
  if (t < 32) part[t] += part[t + 4];
  if (t == 0) *out = part[0];
}

// launch: 1 64 out=i32:64
// finds: error barrier-divergence A "the block has only 64"
KERNEL countBeyondBlock(int* out) {
  asm volatile("bar.sync 1, %0;" ::"n"(buggy ? 128 : 64) : "memory");  // A
  out[threadIdx.x] = 1;
}

// launch: 1 96 out=i32:96
// finds: error barrier-divergence A B "the same count"
KERNEL countsThatDiffer(int* out) {
  if (threadIdx.x < 32) asm volatile("bar.sync 1, 64;" ::: "memory");                                    // A
  if (threadIdx.x / 32 == 1) asm volatile("bar.sync 1, %0; // next" ::"n"(buggy ? 96 : 64) : "memory");  // B
  if (threadIdx.x < 64) out[threadIdx.x] = 1;
}

// launch: 2 64 in=i32:64:iota out=i32:128
// finds: error shared-race A B "the write must wait for the read"
KERNEL scanInPlace(const int* in, int* out) {
  __shared__ int sums[64];
  const int t = threadIdx.x;
  sums[t] = in[t];
  for (int step = 1; step < blockDim.x; step *= 2) {
    __syncthreads();
    const int before = t >= step ? sums[t - step] : 0;  // A
    if (!buggy) __syncthreads();
    sums[t] += before;  // B
  }
  out[blockIdx.x * 64 + t] = sums[t];
}

// launch: 1 64 out=i32:64
// finds: error shared-race A B "put __syncthreads() between the two"
KERNEL warpBarrierAcrossWarps(int* out) {
  __shared__ int slots[64];
  slots[threadIdx.x] = threadIdx.x;  // A
  buggy ? __syncwarp() : __syncthreads();
  out[threadIdx.x] = slots[threadIdx.x ^ 32];  // B
}

// launch: 1 32 out=i32:32
// finds: error shared-race A B
KERNEL warpBarrierOfHalves(int* out) {
  __shared__ int slots[32];
  const int t = threadIdx.x;
  slots[t] = t;  // A
  __syncwarp(t < 16 ? 0xffff : 0xffff0000);
  out[t] = slots[t ^ (buggy ? 16 : 8)];  // B
}

// launch: 1 32 out=i32:32
// finds: error shared-race A B
KERNEL shuffleIsNoBarrier(int* out) {
  __shared__ int slots[32];
  const int t = threadIdx.x;
  slots[t] = t;  // A
  const int other = __shfl_xor_sync(allLanes, t, 1) + __any_sync(allLanes, t > 40);
  if (!buggy) __syncwarp();
  out[t] = slots[other];  // B
}

// launch: 1 64 out=i32:64
// finds: error shared-race A B
KERNEL fenceIsNoBarrier(int* out) {
  __shared__ int slots[64];
  slots[threadIdx.x] = threadIdx.x;  // A
  buggy ? __threadfence_block() : __syncthreads();
  out[threadIdx.x] = slots[63 - threadIdx.x];  // B
}

// launch: 3 64 in=i32:64:iota out=i32:24
// finds: error shared-race A A "use an atomic"
KERNEL sharedHistogram(const int* in, int* out) {
  __shared__ int bins[8];
  const int t = threadIdx.x;
  if (t < 8) bins[t] = 0;
  __syncthreads();
  buggy ? bins[in[t] % 8] += t : atomicAdd(&bins[in[t] % 8], t);  // A
  __syncthreads();
  if (t < 8) out[blockIdx.x * 8 + t] = bins[t];
}

// launch: 1 64 out=i32:1
// finds: error shared-race A B "atomically updates"
KERNEL atomicsBeforeZeroing(int* out) {
  __shared__ int total;
  if (threadIdx.x == 0) total = 0;  // A
  if (!buggy) __syncthreads();
  atomicAdd(&total, 1);  // B
  __syncthreads();
  if (threadIdx.x == 0) *out = total;
}

// launch: 1 64 out=i32:1
// finds: error shared-race A B
KERNEL readBeforeAtomicsEnd(int* out) {
  __shared__ int total;
  if (threadIdx.x == 0) total = 0;
  __syncthreads();
  atomicAdd(&total, 1);  // A
  if (!buggy) __syncthreads();
  if (threadIdx.x == 40) *out = total;  // B
}

// launch: 2 64 in=i32:64:1 out=i32:2
// finds: warning shared-race A A "the same value"
KERNEL sharedFlag(const int* in, int* out) {
  __shared__ int found;
  if (threadIdx.x == 0) found = 0;
  __syncthreads();
  buggy ? found = in[threadIdx.x] : atomicExch(&found, in[threadIdx.x]);  // A
  __syncthreads();
  if (threadIdx.x == 0) out[blockIdx.x] = found;
}

// launch: 1 64 out=u32:16
// finds: error shared-race A A
KERNEL neighbouringBytes(unsigned* out) {
  __shared__ unsigned words[16];
  const int t = threadIdx.x;
  if (t < 16) words[t] = 0;
  __syncthreads();
  buggy ? words[t / 4] |= t << t % 4 * 8 : reinterpret_cast<unsigned char*>(words)[t] = t;  // A
  __syncthreads();
  if (t < 16) out[t] = words[t];
}

// launch: 1 32 out=f32:32 1
// finds: error shared-race A B "element 4 of 'slots'"
KERNEL wideStoreNarrowLoad(float* out, int one) {
  __shared__ __align__(16) float slots[132];
  const int t = threadIdx.x;
  if (t == 31) slots[128] = 0;
  reinterpret_cast<float4*>(slots)[t] = make_float4(t, t, t, t);  // A
  out[t] = slots[4 * t + (buggy ? 4 : 3) * one];                  // B
}

// launch: 2 64 data=i32:128:iota
// finds: error global-race A B "of 'data'"
KERNEL reverseInGlobal(int* data) {
  int* own = data + blockIdx.x * 64;
  const int value = own[63 - threadIdx.x];  // A
  if (!buggy) __syncthreads();
  own[threadIdx.x] = value;  // B
}

// launch: 1 96 out=i32:96
// finds: error shared-race A B
KERNEL namedBarrier(int* out) {
  __shared__ int slots[96];
  const int t = threadIdx.x;
  slots[t] = t;  // A
  if (t < 64) asm volatile("bar.sync 1, 64;" ::: "memory");
  if (t < 32) out[t] = slots[t + (buggy ? 64 : 32)];  // B
}

// launch: 1 64 out=i32:32
// finds: error shared-race A B
KERNEL writeAfterArriving(int* out) {
  __shared__ int slots[32];
  const int t = threadIdx.x;
  if (t < 32) {
    slots[t] = 0;
    asm volatile("bar.arrive 1, 64;" ::: "memory");
    if (buggy) slots[t] = t;  // A
  } else {
    asm volatile("bar.sync 1, 64;" ::: "memory");
    out[t - 32] = slots[t - 32];  // B
  }
}

// launch: 2 64 in=i32:64:iota out=i32:128
// finds: error shared-race A B "cp.async"
KERNEL copyNotAwaited(const int* in, int* out) {
  __shared__ int slots[64];
  const int t = threadIdx.x;
  __pipeline_memcpy_async(&slots[t], &in[t], 4);  // A
  __pipeline_commit();
  if (!buggy) __pipeline_wait_prior(0);
  __syncthreads();
  out[blockIdx.x * 64 + t] = slots[t];  // B
}

// launch: 1 64 in=i32:64:iota out=i32:64
// finds: error shared-race A B
KERNEL barrierBeforeWait(const int* in, int* out) {
  __shared__ int slots[64];
  const int t = threadIdx.x;
  __pipeline_memcpy_async(&slots[t], &in[t], 4);  // A
  __pipeline_commit();
  if (buggy) __syncthreads();
  __pipeline_wait_prior(0);
  if (!buggy) __syncthreads();
  out[t] = slots[63 - t];  // B
}

// launch: 2 64 in=i32:512:iota out=i32:128 6
// finds: error shared-race A B
KERNEL pipelineOneStageShort(const int* in, int* out, int stages) {
  __shared__ int slots[2][64];
  const int t = threadIdx.x;
  int sum = 0;
  for (int stage = 0; stage < stages; ++stage) {
    __pipeline_memcpy_async(&slots[stage % 2][t], &in[stage * 64 + t], 4);  // A
    __pipeline_commit();
    __pipeline_wait_prior(1);
    __syncthreads();
    if (stage > 0) sum += slots[(buggy ? stage : stage - 1) % 2][63 - t];  // B
    __syncthreads();
  }
  __pipeline_wait_prior(0);
  out[blockIdx.x * 64 + t] = sum;
}

// launch: 2 64 out=i32:128
// finds: error barrier-divergence A B "move it out of the branch"
KERNEL barrierInEachArm(int* out) {
  int* own = out + blockIdx.x * 64 + threadIdx.x;
  if (threadIdx.x < 32) {
    *own = 1;
    if (buggy) __syncthreads();  // A
    atomicAdd(own, 2);
  } else {
    atomicExch(own, 3);
    if (buggy) __syncthreads();  // B
    *own *= 5;
  }
}

// launch: 1 64 out=i32:64
KERNEL unalignedBarrierInEachArm(int* out) {
  __shared__ int slots[64];
  const int t = threadIdx.x;
  if (t % 2 == 0) {
    slots[t] = 1;
    asm volatile("barrier.sync 0; // even" ::: "memory");
    out[t] = slots[t + 1];
  } else {
    slots[t] = t;
    asm volatile("barrier.sync 0; // odd" ::: "memory");
    atomicExch(&out[t], slots[t - 1]);
  }
}

// launch: 2 64 out=i32:100 100
KERNEL surplusThreadsReturn(int* out, int n) {
  __shared__ int slots[64];
  const int t = threadIdx.x, i = blockIdx.x * 64 + t;
  slots[t] = i;
  if (i >= n) return;
  __syncthreads();
  out[i] = slots[63 - t];
}

// launch: 2 64 out=i32:128
// finds: warning barrier-divergence A "go round"
KERNEL barrierInOneArm(int* out) {
  if (!buggy || threadIdx.x < 16) __syncthreads();  // A
  out[blockIdx.x * 64 + threadIdx.x] = 1;
}

// launch: 1 32 out=i32:32
// finds: error barrier-divergence A "never come"
KERNEL maskNamesOtherArm(int* out) {
  int value = threadIdx.x;
  if (threadIdx.x < 16) value = __shfl_sync(buggy ? allLanes : 0xffff, value, 3);  // A
  out[threadIdx.x] = value;
}

// launch: 1 32 out=i32:32
// finds: error barrier-divergence A B "names lanes that never come"
KERNEL voteAgainstBarrier(int* out) {
  int value = 0;
  if (threadIdx.x < 16) value = __ballot_sync(buggy ? allLanes : 0xffff, threadIdx.x % 2);  // A
  __syncthreads();                                                                          // B
  out[threadIdx.x] = value;
}

// launch: 1 32 out=i32:32
// finds: error barrier-divergence A "leaves it out"
KERNEL maskLeavesOutCaller(int* out) {
  out[threadIdx.x] = __shfl_sync(buggy ? 0xffff : allLanes, threadIdx.x, 0);  // A
}

// launch: 1 32 in=i32:20:iota out=i32:1 20
// finds: warning barrier-divergence A "a shuffle reads lane 20"
KERNEL shuffleFromExitedLane(const int* in, int* out, int n) {
  if (buggy && threadIdx.x >= n) return;
  int sum = threadIdx.x < n ? in[threadIdx.x] : 0;
  for (int step = 16; step > 0; step /= 2) sum += __shfl_down_sync(allLanes, sum, step);  // A
  if (threadIdx.x == 0) *out = sum;
}
