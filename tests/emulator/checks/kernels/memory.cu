// Reads of what nothing wrote, and accesses outside an array.
#include "twins.cuh"

// launch: 2 64 in=f32:100:random out=f32:2 100
// finds: warning uninitialized A B "element 36 of 'part'"
KERNEL partialLastBlock(const float* in, float* out, int n) {
  __shared__ float part[64];
  const int t = threadIdx.x, i = blockIdx.x * 64 + t;
  if (i < n) part[t] = in[i];
  if (i >= n && !buggy) part[t] = 0;
  __syncthreads();
  if (t != 0) return;
  float sum = 0;
  for (int k = 0; k < blockDim.x; ++k) sum += part[k];  // A
  out[blockIdx.x] = sum;                                // B
}

// launch: 2 64 out=i32:2
// finds: warning uninitialized A B "atomically updates element 0 of 'total'"
KERNEL sharedTotalNotZeroed(int* out) {
  __shared__ int total;
  if (!buggy && threadIdx.x == 0) total = 0;
  __syncthreads();
  atomicAdd(&total, 1);  // A
  __syncthreads();
  if (threadIdx.x == 0) out[blockIdx.x] = total;  // B
}

// launch: 1 32 out=u32:32
// finds: warning uninitialized A
KERNEL halfAWordWritten(unsigned* out) {
  __shared__ unsigned words[32];
  unsigned short* halves = reinterpret_cast<unsigned short*>(words);
  halves[2 * threadIdx.x] = 1;
  if (!buggy) halves[2 * threadIdx.x + 1] = 2;
  __syncthreads();
  out[threadIdx.x] = words[threadIdx.x];  // A
}

// launch: 6 32 in=f32:192:random out=f32:192
// finds: warning uninitialized A "element 0 of 'out'"
KERNEL addsToFreshOutput(const float* in, float* out) {
  const int i = blockIdx.x * 32 + threadIdx.x;
  if (!buggy) out[i] = 0;
  __syncthreads();
  out[i] += in[i];  // A
}

// launch: 6 32 fresh=f32:192 filled=f32:192:1 out=f32:192
// finds: warning uninitialized A "'fresh'"
KERNEL readsFreshInput(const float* fresh, const float* filled, float* out) {
  const int i = blockIdx.x * 32 + threadIdx.x;
  out[i] = (buggy ? fresh : filled)[i];  // A
}

// launch: 2 32 in=i32:32:iota out=i32:64 7
// finds: warning uninitialized A "local memory"
KERNEL localArray(const int* in, int* out, int n) {
  int table[8];
  for (int k = 0; k < (buggy ? n : n + 1); ++k) table[k] = in[k];
  out[blockIdx.x * 32 + threadIdx.x] = table[in[threadIdx.x] % 8];  // A
}

__device__ __noinline__ int pick(int filled, int index) {
  int table[4];
  for (int k = 0; k < filled; ++k) table[k] = k * index;
  return table[index % 4];  // readTable
}

// launch: 1 32 out=i32:32 4
// finds: warning uninitialized readTable A
KERNEL leftoversOfAnEarlierCall(int* out, int four) {
  out[threadIdx.x] = pick(four, threadIdx.x) + pick(buggy ? four - 1 : four, threadIdx.x + 1);  // A
}

// launch: 1 32 out=i32:32
// finds: error out-of-bounds A "element 32 (byte 128) of 'first'"
KERNEL pastASharedArray(int* out) {
  __shared__ int first[32], second[32];
  const int t = threadIdx.x;
  first[t] = second[t] = t;
  __syncthreads();
  out[t] = second[31 - t] + first[buggy ? t + 1 : t];  // A
}

// launch: 4 32 out=i32:100 next=i32:100:0 100
// finds: error out-of-bounds A "of 'out'"
KERNEL pastAGlobalArray(int* out, int* next, int n) {
  const int i = blockIdx.x * 32 + threadIdx.x;
  if (buggy ? i <= n : i < n) out[i] = next[0];  // A
}

// launch: 1 64 out=i32:64
// finds: error out-of-bounds A
KERNEL faultWhileOthersWait(int* out) {
  if (threadIdx.x < 32) {
    asm volatile("barrier.sync 0; // first warp" ::: "memory");
  } else {
    out[buggy ? threadIdx.x * 2 : threadIdx.x] = 1;  // A
    asm volatile("barrier.sync 0; // second warp" ::: "memory");
  }
}

// launch: 1 4 in=f32:32:iota out=f32:16
// finds: error misaligned A "a 16-byte global load is at address 0x...08"
KERNEL wideLoadAlignedToEight(const float* in, float4* out) {
  const float* from = in + 4 * threadIdx.x + (buggy ? 2 : 4);
  out[threadIdx.x] = __ldg(reinterpret_cast<const float4*>(from));  // A
}

// launch: 1 32 out=i32:32
// finds: warning division-by-zero A
KERNEL dividesByZero(int* out) {
  out[threadIdx.x] = 100 / static_cast<int>(buggy ? threadIdx.x : threadIdx.x + 1);  // A
}

// launch: 1 32 in=i32:32:iota out=i32:32 17
// finds: error out-of-bounds A "element 16 (byte 64) of the local array"
KERNEL pastALocalArray(const int* in, int* out, int n) {
  int first[16], second[32];
  for (int k = 0; k < n; ++k) second[k] = k;
#pragma unroll 1
  for (int k = 0; k < (buggy ? n : n - 1); ++k) first[k] = in[k];  // A
  out[threadIdx.x] = first[in[threadIdx.x] % 16] + second[in[threadIdx.x] % 16];
}

// launch: 1 64 +512 out=i32:64
// finds: warning shared-alias A "all extern __shared__ arrays start at one address"
KERNEL twoDynamicArrays(int* out) {
  extern __shared__ int upper[], other[];
  int* lower = buggy ? other : other + blockDim.x;
  const int t = threadIdx.x;
  upper[t] = t + 1;
  lower[t] = t;
  __syncthreads();
  out[t] = upper[t ^ 1] - lower[t ^ 1];  // A
}

// launch: 1 64 data=i32:64:iota out=i32:64
// finds: error readonly-write A B "read-only cache"
KERNEL readOnlyAfterWrite(int* data, int* out) {
  data[threadIdx.x] = 1;  // A
  __syncthreads();
  out[threadIdx.x] = buggy ? __ldg(&data[63 - threadIdx.x]) : data[63 - threadIdx.x];  // B
}

// Two kernels whose counts surprise people. Neither has a fault.

// launch: 1 32 in=f32:32:random out=f32:32
KERNEL oneDivision(const float* in, float* out) { out[threadIdx.x] = 3 / in[threadIdx.x]; }

// launch: 1 32 in=f32:32:random out=f32:32
KERNEL oddOrEven(const float* in, float* out) {
  float value = in[threadIdx.x];
  if (threadIdx.x % 2 == 0) {
    value += 1;
  } else {
    value *= 3;
  }
  out[threadIdx.x] = value;
}
