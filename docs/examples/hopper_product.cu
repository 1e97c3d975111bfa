// c = a b^T for n x n matrices of bfloat16, where n is a multiple of 256, as it is written for an H100.
//
// A block makes 128 x 256 of c. One thread copies tiles into a ring of stages, and two warpgroups multiply them. The
// two blocks of a cluster need the same tile of b, so each copies half of it to both.
#include <cuda.h>
#include <cuda/ptx>

#include "hopper_product.cuh"

namespace ptx = cuda::ptx;

constexpr int rows = 128, columns = 256, depth = 64, stages = 4, blocks = 2, consumers = 2;

struct Stage {
  __nv_bfloat16 a[rows][depth], b[columns][depth];
};

struct Shared {
  union {
    Stage ring[stages];
    __nv_bfloat16 c[consumers][columns / 64][64][64];
  };
  uint64_t full[stages], empty[stages];
};

__device__ void produce(Shared& shared, const CUtensorMap* a, const CUtensorMap* b, int n) {
  const int row = blockIdx.x * rows, half = __clusterRelativeBlockRank() * columns / blocks;
  const int column = blockIdx.y * columns + half;
  for (int step = 0; step < n / depth; ++step) {
    Stage& stage = shared.ring[step % stages];
    uint64_t *full = &shared.full[step % stages], *empty = &shared.empty[step % stages];
    while (!ptx::mbarrier_try_wait_parity(empty, (step / stages + 1) % 2)) continue;
    ptx::mbarrier_arrive_expect_tx(ptx::sem_release, ptx::scope_cta, ptx::space_shared, full, sizeof(Stage));
    const int atA[] = {step * depth, row}, atB[] = {step * depth, column};
    ptx::cp_async_bulk_tensor(ptx::space_cluster, ptx::space_global, stage.a, a, atA, full);
    ptx::cp_async_bulk_tensor(ptx::space_cluster, ptx::space_global, stage.b[half], b, atB, full, uint16_t{0b11});
  }
}

__device__ void consume(Shared& shared, const CUtensorMap* c, int n) {
  const int consumer = threadIdx.x / 128 - 1, thread = threadIdx.x % 128;
  float sums[128] = {};
  for (int step = 0; step < n / depth; ++step) {
    const Stage& stage = shared.ring[step % stages];
    while (!ptx::mbarrier_try_wait_parity(&shared.full[step % stages], step / stages % 2)) continue;
    beginProducts();
#pragma unroll
    for (int k = 0; k < depth; k += 16) multiplyAsync(sums, &stage.a[64 * consumer][k], &stage.b[0][k]);
    commitProducts();
    waitForProducts<1>(sums);  // So the step before this one is done, and both blocks may refill its stage.
    if (step > 0 && thread < blocks) arriveInBlock(&shared.empty[(step - 1) % stages], thread);
  }
  waitForProducts<0>(sums);
  syncThreads(1, 128 * consumers);  // c takes the place of the ring.

  const int row = thread / 32 * 16 + thread % 16;
#pragma unroll
  for (int column = 0; column < columns; column += 16) {
    const int swizzled = (column % 64 + thread % 32 / 16 * 8) ^ row % 8 * 8;
    storeSums(&shared.c[consumer][column / 64][row][swizzled], &sums[column / 2]);
  }
  ptx::fence_proxy_async(ptx::space_shared);
  syncThreads(2 + consumer, 128);
  if (thread != 0) return;
  for (int box = 0; box < columns / 64; ++box) {
    const int at[] = {int(blockIdx.y) * columns + 64 * box, int(blockIdx.x) * rows + 64 * consumer};
    ptx::cp_async_bulk_tensor(ptx::space_global, ptx::space_shared, c, at, shared.c[consumer][box]);
  }
  ptx::cp_async_bulk_commit_group();
  ptx::cp_async_bulk_wait_group_read(ptx::n32_t<0>{});
}

__device__ void syncCluster() {
  __cluster_barrier_arrive();
  __cluster_barrier_wait();
}

extern "C" __global__ void __cluster_dims__(blocks) __launch_bounds__(128 * (1 + consumers), 1)
    product(const __grid_constant__ CUtensorMap a, const __grid_constant__ CUtensorMap b,
            const __grid_constant__ CUtensorMap c, int n) {
  extern __shared__ __align__(1024) Shared shared[];
  if (threadIdx.x < stages) {
    ptx::mbarrier_init(&shared->full[threadIdx.x], 1);
    ptx::mbarrier_init(&shared->empty[threadIdx.x], consumers * blocks);
  }
  syncCluster();  // The other block has started, and its barriers are ready.
  if (threadIdx.x < 128) {
    asm volatile("setmaxnreg.dec.sync.aligned.u32 40;");
    if (threadIdx.x == 0) produce(*shared, &a, &b, n);
  } else {
    asm volatile("setmaxnreg.inc.sync.aligned.u32 232;");
    consume(*shared, &c, n);
  }
  syncCluster();  // The other block may still be arriving here.
}
