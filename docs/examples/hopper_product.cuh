// The instructions of hopper_product.cu that <cuda/ptx> has no function for.
#pragma once

#include <cstdint>

#include <cuda_bf16.h>

__device__ inline uint32_t sharedAddress(const void* pointer) { return __cvta_generic_to_shared(pointer); }

/// Arrives at the mbarrier that lies where `barrier` does, but in the block of this rank.
__device__ inline void arriveInBlock(uint64_t* barrier, uint32_t rank) {
  asm volatile("{ .reg .b32 a; mapa.shared::cluster.u32 a, %0, %1; mbarrier.arrive.shared::cluster.b64 _, [a]; }" ::"r"(
                   sharedAddress(barrier)),
               "r"(rank)
               : "memory");
}

__device__ inline void syncThreads(uint32_t barrier, uint32_t threads) {
  asm volatile("bar.sync %0, %1;" ::"r"(barrier), "r"(threads) : "memory");
}

/// Describes rows of 128 bytes, swizzled, in groups of eight that lie 1024 bytes apart.
__device__ inline uint64_t describe(const __nv_bfloat16* rows) {
  return (sharedAddress(rows) & 0x3ffff) >> 4 | uint64_t{1} << 16 | uint64_t{1024 >> 4} << 32 | uint64_t{1} << 62;
}

#define SUMS_4(i) "+f"(sums[i]), "+f"(sums[i + 1]), "+f"(sums[i + 2]), "+f"(sums[i + 3])
#define SUMS_16(i) SUMS_4(i), SUMS_4(i + 4), SUMS_4(i + 8), SUMS_4(i + 12)
#define SUMS_64(i) SUMS_16(i), SUMS_16(i + 16), SUMS_16(i + 32), SUMS_16(i + 48)

/// Starts sums += a b^T, for 64 rows of a, 256 of b, and 16 columns of both.
__device__ inline void multiplyAsync(float (&sums)[128], const __nv_bfloat16* a, const __nv_bfloat16* b) {
  asm volatile(
      "wgmma.mma_async.sync.aligned.m64n256k16.f32.bf16.bf16 {"
      "%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, "
      "%16, %17, %18, %19, %20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31, "
      "%32, %33, %34, %35, %36, %37, %38, %39, %40, %41, %42, %43, %44, %45, %46, %47, "
      "%48, %49, %50, %51, %52, %53, %54, %55, %56, %57, %58, %59, %60, %61, %62, %63, "
      "%64, %65, %66, %67, %68, %69, %70, %71, %72, %73, %74, %75, %76, %77, %78, %79, "
      "%80, %81, %82, %83, %84, %85, %86, %87, %88, %89, %90, %91, %92, %93, %94, %95, "
      "%96, %97, %98, %99, %100, %101, %102, %103, %104, %105, %106, %107, %108, %109, %110, %111, "
      "%112, %113, %114, %115, %116, %117, %118, %119, %120, %121, %122, %123, %124, %125, %126, %127},"
      " %128, %129, 1, 1, 1, 0, 0;"
      : SUMS_64(0), SUMS_64(64)
      : "l"(describe(a)), "l"(describe(b)));
}

__device__ inline void beginProducts() { asm volatile("wgmma.fence.sync.aligned;" ::: "memory"); }
__device__ inline void commitProducts() { asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory"); }

/// Waits until at most `pending` groups are unfinished. The compiler may not move a use of `sums` above it.
template <int pending>
__device__ inline void waitForProducts(float (&sums)[128]) {
  asm volatile("wgmma.wait_group.sync.aligned %128;" : SUMS_64(0), SUMS_64(64) : "n"(pending) : "memory");
}

/// Stores a warp's 16 x 16 sums as bfloat16. Each lane names eight neighbours in one row.
__device__ inline void storeSums(__nv_bfloat16* row, const float* sums) {
  const auto pair = [&](int i) {
    const __nv_bfloat162_raw both = __floats2bfloat162_rn(sums[i], sums[i + 1]);
    return uint32_t{both.y} << 16 | both.x;
  };
  asm volatile("stmatrix.sync.aligned.m8n8.x4.shared.b16 [%0], {%1, %2, %3, %4};" ::"r"(sharedAddress(row)),
               "r"(pair(0)), "r"(pair(2)), "r"(pair(4)), "r"(pair(6))
               : "memory");
}
