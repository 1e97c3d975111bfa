// Undefined values: silent where they are dropped, and reported where they decide something.
#include <cstdio>

#include <mma.h>

#include "twins.cuh"

// launch: 1 32 slots=u64:32 out=i32:32
// finds: warning uninitialized A B "reaches 'out'"
KERNEL statusBesideValue(unsigned long long* slots, int* out) {
  const int t = threadIdx.x;
  reinterpret_cast<int*>(slots)[2 * t] = t < 8;
  if (t < 8) reinterpret_cast<int*>(slots)[2 * t + 1] = 3;
  __syncthreads();
  const unsigned long long both = slots[31 - t];                   // A
  out[t] = static_cast<int>(both) != 0 || buggy ? both >> 32 : 0;  // B
}

// launch: 1 32 fresh=i32:32 out=i32:32:0
// finds: warning uninitialized A B "decides a branch"
KERNEL branchOnUnwritten(const int* fresh, int* out) {
  const int value = (buggy ? fresh : out)[threadIdx.x];  // A
  if (value == 12345) atomicAdd(&out[threadIdx.x], 1);   // B
}

// launch: 1 32 fresh=i32:32 table=i32:32:iota out=i32:32
// finds: warning uninitialized A B "decides an address"
KERNEL indexFromUnwritten(const int* fresh, const int* table, int* out) {
  const int index = (buggy ? fresh : table)[threadIdx.x];  // A
  out[threadIdx.x] = table[index & 31];                    // B
}

// launch: 1 32 fresh=f16:32 filled=f16:32:1 out=f16:32
// finds: warning uninitialized A B "reaches 'out'"
KERNEL oneHalfOfAPair(const __half* fresh, const __half* filled, __half* out) {
  const __half high = fresh[threadIdx.x];  // A
  const __half2 pair = __halves2half2(filled[threadIdx.x], high);
  const __half2 square = __hmul2(pair, pair);
  out[threadIdx.x] = buggy ? __high2half(square) : __low2half(square);  // B
}

// launch: 1 1 fresh=i32:1 filled=i32:1:0
// finds: warning uninitialized A B "is printed"
KERNEL printsUnwritten(const int* fresh, const int* filled) {
  const int value = *(buggy ? fresh : filled);  // A
  printf("%.0d", value);                        // B
}

// launch: 2 32 fresh=f32:32 out=f32:64 16
// finds: warning uninitialized A B "'fresh'"
KERNEL throughSharedAndShuffle(const float* fresh, float* out, int half) {
  __shared__ float staged[32];
  const int t = threadIdx.x;
  staged[t] = t < half ? 1 : fresh[t];  // A
  __syncthreads();
  const float value = __shfl_sync(allLanes, 2 * staged[31 - t], buggy ? t : 31);
  out[blockIdx.x * 32 + t] = value;  // B
}

// launch: 1 32 out=i32:32 4
// finds: warning uninitialized A B "a lane outside the mask 0x0000000f"
KERNEL shuffleOutsideMask(int* out, int lanes) {
  int value = threadIdx.x;
  const unsigned mask = __ballot_sync(allLanes, threadIdx.x < lanes);
  if (threadIdx.x < lanes) {
    for (int step = buggy ? 16 : 2; step > 0; step /= 2) value += __shfl_down_sync(mask, value, step);  // A
  }
  if (threadIdx.x == 0) *out = value;  // B
}

// launch: 1 32 out=f32:256 8
// finds: warning uninitialized A B
KERNEL rowsThatOnlyPaddingFeeds(float* out, int rows) {
  using namespace nvcuda::wmma;
  __shared__ __align__(32) __half a[256], b[256];
  __shared__ __align__(32) float c[256];
  for (int i = threadIdx.x; i < 256; i += 32) b[i] = 1;
  for (int i = threadIdx.x; i < 16 * rows; i += 32) a[i] = 1;
  __syncthreads();
  fragment<matrix_a, 16, 16, 16, __half, row_major> left;
  fragment<matrix_b, 16, 16, 16, __half, row_major> right;
  fragment<accumulator, 16, 16, 16, float> sum;
  fill_fragment(sum, 0);
  load_matrix_sync(left, a, 16);  // A
  load_matrix_sync(right, b, 16);
  mma_sync(sum, left, right, sum);
  store_matrix_sync(c, sum, 16, mem_row_major);
  __syncthreads();
  for (int i = threadIdx.x; i < 16 * (buggy ? rows + 1 : rows); i += 32) out[i] = c[i];  // B
}
