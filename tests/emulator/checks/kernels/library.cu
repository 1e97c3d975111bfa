// The toolkit's primitives bend the memory model inside, and must stay silent even so.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
#include <cuda/atomic>
#include <cuda/barrier>
#include <cuda/pipeline>

#include "twins.cuh"

namespace cg = cooperative_groups;

// launch: 2 128 out=i32:256
KERNEL collectivesOfWideTiles(int* out) {
  const auto tile = cg::tiled_partition<64>(cg::this_thread_block());
  const int sum = cg::reduce(tile, static_cast<int>(threadIdx.x), cg::plus<int>());
  out[blockIdx.x * 128 + threadIdx.x] = sum + cg::inclusive_scan(tile, 1);
}

// launch: 1 64 in=i32:64:iota out=i32:64
// finds: error shared-race A B "cp.async"
KERNEL copyOnUnwaitedBarrier(const int* in, int* out) {
  __shared__ int tile[64];
#pragma nv_diag_suppress static_var_with_dynamic_init
  __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
  const int t = threadIdx.x;
  if (t == 0) init(&barrier, blockDim.x);
  __syncthreads();
  cuda::memcpy_async(&tile[t], &in[t], cuda::aligned_size_t<4>(4), barrier);  // A
  if (!buggy) barrier.arrive_and_wait();
  __syncthreads();
  out[t] = tile[63 - t];  // B
}

// launch: 1 50 bins=u8:5:0
KERNEL atomicsOnBytes(unsigned char* bins) {
  cuda::atomic_ref<unsigned char, cuda::thread_scope_device>(bins[threadIdx.x % 5])
      .fetch_add(1, cuda::memory_order_relaxed);
}

// launch: 1 64 flag=i32:1:0 data=i32:1:0 out=i32:1
// finds: error global-race A B
KERNEL storeAfterRelease(int* flag, int* data, int* out) {
  cuda::atomic_ref<int, cuda::thread_scope_device> word(*flag);
  if (threadIdx.x == 0) {
    *data = 42;  // A
    word.store(1, buggy ? cuda::memory_order_relaxed : cuda::memory_order_release);
    word.store(2, cuda::memory_order_relaxed);
  } else if (threadIdx.x == 32) {
    while (word.load(cuda::memory_order_acquire) != 2) {
    }
    *out = *data;  // B
  }
}

// launch: 1 64 in=i32:256:iota out=i32:64 4
KERNEL pipelineOfABlock(const int* in, int* out, int batches) {
  __shared__ int slots[2][64];
  __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, 2> state;
  const auto block = cg::this_thread_block();
  auto pipeline = cuda::make_pipeline(block, &state);
  int sum = 0;
  for (int used = 0, fetched = 0; used < batches; ++used) {
    for (; fetched < batches && fetched < used + 2; ++fetched) {
      pipeline.producer_acquire();
      cuda::memcpy_async(block, slots[fetched % 2], in + fetched * 64, sizeof slots[0], pipeline);
      pipeline.producer_commit();
    }
    pipeline.consumer_wait();
    sum += slots[used % 2][63 - threadIdx.x];
    pipeline.consumer_release();
  }
  out[threadIdx.x] = sum;
}

// launch: 2 64 out=i32:128 5
// finds: error shared-race A B
KERNEL barrierReusedTooSoon(int* out, int turns) {
  __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
  if (threadIdx.x == 0) init(&barrier, blockDim.x);
  __syncthreads();
#pragma unroll 1
  for (int k = 0; k < turns; ++k) barrier.arrive_and_wait();  // A
  if (!buggy) __syncthreads();
  if (threadIdx.x == 0) init(&barrier, 1);  // B
  out[blockIdx.x * 64 + threadIdx.x] = 1;
}
