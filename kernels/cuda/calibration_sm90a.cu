// The microbenchmarks of `warpcount calibrate` that need Hopper. `zero` is as in calibration.cu.

struct alignas(64) TensorMap {
  unsigned char bytes[128];
};

extern __shared__ __align__(1024) unsigned staged[];

__device__ __forceinline__ unsigned sharedAddress(const void* pointer) { return __cvta_generic_to_shared(pointer); }

// Tensor cores.

/// Two bfloat16 between -1 and 1. A GPU slows its clock for the power that real data takes, and not for zeros.
__device__ __forceinline__ unsigned variedPair(unsigned index) {
  const unsigned mixed = (index * 0x9E3779B1u ^ index * 0x9E3779B1u >> 15) * 0x85EBCA6Bu;
  return __float_as_uint(short(mixed) / 32768.0f) >> 16 | (__float_as_uint(int(mixed) / 2147483648.0f) & 0xFFFF0000);
}

#define SUMS_4(i) "+f"(sums[i]), "+f"(sums[i + 1]), "+f"(sums[i + 2]), "+f"(sums[i + 3])
#define SUMS_16(i) SUMS_4(i), SUMS_4(i + 4), SUMS_4(i + 8), SUMS_4(i + 12)
#define SUMS_64 SUMS_16(0), SUMS_16(16), SUMS_16(32), SUMS_16(48)

/// A round is four wgmma of 64 x 128 x 16, on 24 KiB of shared memory.
template <int pendingRounds>
__device__ __forceinline__ void multiply(unsigned rounds, unsigned zero, float* out) {
  constexpr unsigned aWords = 64 * 32, bWords = 128 * 32;
  for (unsigned word = threadIdx.x; word < aWords + bWords; word += blockDim.x) staged[word] = variedPair(word);
  asm volatile("fence.proxy.async;" ::: "memory");
  __syncthreads();
  // Swizzled rows of 128 bytes.
  const unsigned long long a = sharedAddress(staged) >> 4 | 1ULL << 16 | 64ULL << 32 | 1ULL << 62, b = a + aWords / 4;
  float sums[64] = {};
#pragma unroll 1
  for (unsigned round = 0; round < rounds; ++round) {
    asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
#pragma unroll
    for (int step = 0; step < 4; ++step) {
      asm volatile(
          "wgmma.mma_async.sync.aligned.m64n128k16.f32.bf16.bf16 {"
          "%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, "
          "%16, %17, %18, %19, %20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31, "
          "%32, %33, %34, %35, %36, %37, %38, %39, %40, %41, %42, %43, %44, %45, %46, %47, "
          "%48, %49, %50, %51, %52, %53, %54, %55, %56, %57, %58, %59, %60, %61, %62, %63}, %64, %65, 1, 1, 1, 0, 0;"
          : SUMS_64
          : "l"(a + 2 * step), "l"(b + 2 * step));
    }
    asm volatile("wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned %64;" : SUMS_64 : "n"(pendingRounds));
  }
  asm volatile("wgmma.wait_group.sync.aligned 0;" : SUMS_64);
  for (const float sum : sums) {
    if ((__float_as_uint(sum) & zero) != 0) *out = sum;
  }
}

extern "C" __global__ void warpgroupRate(unsigned rounds, unsigned zero, float* out) { multiply<1>(rounds, zero, out); }

extern "C" __global__ void warpgroupChain(unsigned rounds, unsigned zero, float* out) {
  multiply<0>(rounds, zero, out);
}

/// A round is 64 mma of 16 x 8 x 32. Each has factors of its own, since Hopper converts them to halves first.
extern "C" __global__ void tensor8Rate(unsigned rounds, unsigned zero, float* out) {
  float sums[16] = {};
#pragma unroll 1
  for (unsigned round = 0; round < rounds; ++round) {
#pragma unroll
    for (int step = 0; step < 64; ++step) {
      const unsigned a = round * zero + threadIdx.x + step / 4, b = round * zero + threadIdx.x + step % 4 * 32;
      asm volatile(
          "mma.sync.aligned.m16n8k32.row.col.f32.e4m3.e4m3.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
          : SUMS_4(step % 4 * 4)
          : "r"(a), "r"(a + 64), "r"(a + 128), "r"(a + 192), "r"(b), "r"(b + 256));
    }
  }
  for (const float sum : sums) {
    if ((__float_as_uint(sum) & zero) != 0) *out = sum;
  }
}

// The copy engine. One thread moves `copies` boxes in each round, and then waits for them all. The boxes are
// `rows` high, and go down a tensor of `mask` + 1 rows.

template <class Copy, class Wait>
__device__ __forceinline__ void copyBoxes(unsigned rounds, unsigned copies, unsigned rows, unsigned mask, Copy copy,
                                          Wait wait) {
  unsigned row = blockIdx.x * rounds * copies * rows;
#pragma unroll 1
  for (unsigned round = 0; round < rounds; ++round) {
#pragma unroll 4
    for (unsigned index = 0; index < copies; ++index, row += rows) copy(row & mask);
    wait(round);
  }
}

extern "C" __global__ void loadBoxes(const __grid_constant__ TensorMap map, unsigned rounds, unsigned copies,
                                     unsigned rows, unsigned mask, unsigned boxBytes) {
  const unsigned box = sharedAddress(staged) + 1024, barrier = sharedAddress(staged);
  asm volatile("mbarrier.init.shared.b64 [%0], 1; fence.proxy.async;" ::"r"(barrier) : "memory");
  const auto copy = [&](unsigned row) {
    asm volatile(
        "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1, {0, %2}], [%3];" ::"r"(
            box),
        "l"(&map), "r"(row), "r"(barrier)
        : "memory");
  };
  copyBoxes(rounds, copies, rows, mask, copy, [&](unsigned round) {
    asm volatile(
        "{ .reg .pred done; mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;"
        "  WAIT: mbarrier.try_wait.parity.shared.b64 done, [%0], %2; @!done bra WAIT; }" ::"r"(barrier),
        "r"(copies * boxBytes), "r"(round % 2)
        : "memory");
  });
}

extern "C" __global__ void storeBoxes(const __grid_constant__ TensorMap map, unsigned rounds, unsigned copies,
                                      unsigned rows, unsigned mask, unsigned /*boxBytes*/) {
  const auto copy = [&](unsigned row) {
    asm volatile("cp.async.bulk.tensor.2d.global.shared::cta.bulk_group [%0, {0, %1}], [%2];" ::"l"(&map), "r"(row),
                 "r"(sharedAddress(staged))
                 : "memory");
  };
  copyBoxes(rounds, copies, rows, mask, copy, [](unsigned) {
    asm volatile("cp.async.bulk.commit_group; cp.async.bulk.wait_group 0;" ::: "memory");
  });
}

extern "C" __global__ void __cluster_dims__(2) clusterBarriers(unsigned rounds) {
#pragma unroll 1
  for (unsigned round = 0; round < rounds; ++round) {
    asm volatile("barrier.cluster.arrive.aligned; barrier.cluster.wait.aligned;" ::: "memory");
  }
}
