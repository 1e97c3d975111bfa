// Products of n x n matrices on tensor cores, from half to float unless named otherwise. Their launches are in
// tensor.tsv.
#include <cuda_fp16.h>
#include <mma.h>

using namespace nvcuda::wmma;
using FragmentA = fragment<matrix_a, 16, 16, 16, half, row_major>;
using FragmentB = fragment<matrix_b, 16, 16, 16, half, row_major>;
using Sums = fragment<accumulator, 16, 16, 16, float>;

// Each warp makes 16 x 16 of the result, straight from global memory.
extern "C" __global__ void wmma_global(int n, const half* a, const half* b, float* c) {
  const int left = blockIdx.x * 16, top = (blockIdx.y * blockDim.y + threadIdx.y) * 16;
  FragmentA x;
  FragmentB y;
  Sums sums;
  fill_fragment(sums, 0.0f);
  for (int k = 0; k < n; k += 16) {
    load_matrix_sync(x, a + top * n + k, n);
    load_matrix_sync(y, b + k * n + left, n);
    mma_sync(sums, x, y, sums);
  }
  store_matrix_sync(c + top * n + left, sums, n, mem_row_major);
}

// In the other two, a block of four warps makes 64 x 64 through shared memory, and each warp a quarter of that.
constexpr int side = 64, depth = 32, padding = 8;

struct alignas(32) Tiles {
  half a[side][depth + padding], b[depth][side + padding];

  __device__ void fill(int n, const half* fromA, const half* fromB, int start) {
    __syncthreads();
    for (int i = threadIdx.x * 8; i < side * depth; i += 128 * 8) {
      *(uint4*)&a[i / depth][i % depth] =
          *(const uint4*)&fromA[(blockIdx.y * side + i / depth) * n + start + i % depth];
      *(uint4*)&b[i / side][i % side] = *(const uint4*)&fromB[(start + i / side) * n + blockIdx.x * side + i % side];
    }
    __syncthreads();
  }
};

extern "C" __global__ void wmma_tiled(int n, const half* a, const half* b, float* c) {
  __shared__ Tiles tiles;
  const int top = threadIdx.x / 64 * 32, left = threadIdx.x / 32 % 2 * 32;
  FragmentA x[2];
  FragmentB y[2];
  Sums sums[4];
  for (Sums& each : sums) fill_fragment(each, 0.0f);
  for (int start = 0; start < n; start += depth) {
    tiles.fill(n, a, b, start);
    for (int k = 0; k < depth; k += 16) {
      for (int i = 0; i < 2; ++i) {
        load_matrix_sync(x[i], &tiles.a[top + 16 * i][k], depth + padding);
        load_matrix_sync(y[i], &tiles.b[k][left + 16 * i], side + padding);
      }
      for (int i = 0; i < 4; ++i) mma_sync(sums[i], x[i / 2], y[i % 2], sums[i]);
    }
  }
  float* corner = c + (blockIdx.y * side + top) * n + blockIdx.x * side + left;
  for (int i = 0; i < 4; ++i) store_matrix_sync(corner + i / 2 * 16 * n + i % 2 * 16, sums[i], n, mem_row_major);
}

extern "C" __global__ void mma_tiled(int n, const half* a, const half* b, float* c) {
  __shared__ Tiles tiles;
  const int lane = threadIdx.x % 32, top = threadIdx.x / 64 * 32, left = threadIdx.x / 32 % 2 * 32;
  float4 sums[8] = {};
  for (int start = 0; start < n; start += depth) {
    tiles.fill(n, a, b, start);
    for (int k = 0; k < depth; k += 16) {
      uint4 x[2], y[2];
      for (int i = 0; i < 2; ++i) {
        asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0,%1,%2,%3}, [%4];"
                     : "=r"(x[i].x), "=r"(x[i].y), "=r"(x[i].z), "=r"(x[i].w)
                     : "l"(__cvta_generic_to_shared(&tiles.a[top + 16 * i + lane % 16][k + lane / 16 * 8])));
        asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0,%1,%2,%3}, [%4];"
                     : "=r"(y[i].x), "=r"(y[i].y), "=r"(y[i].z), "=r"(y[i].w)
                     : "l"(__cvta_generic_to_shared(&tiles.b[k + lane % 16][left + 16 * i + lane / 16 * 8])));
      }
#pragma unroll
      for (int i = 0; i < 8; ++i) {
        const uint4 p = x[i / 4], q = y[i / 2 % 2];
        asm volatile(
            "mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
            : "+f"(sums[i].x), "+f"(sums[i].y), "+f"(sums[i].z), "+f"(sums[i].w)
            : "r"(p.x), "r"(p.y), "r"(p.z), "r"(p.w), "r"(i % 2 ? q.z : q.x), "r"(i % 2 ? q.w : q.y));
      }
    }
  }
  float* corner = c + (blockIdx.y * side + top + lane / 4) * n + blockIdx.x * side + left + lane % 4 * 2;
  for (int i = 0; i < 8; ++i) {
    float* first = corner + i / 4 * 16 * n + i % 4 * 8;
    *(float2*)first = {sums[i].x, sums[i].y};
    *(float2*)(first + 8 * n) = {sums[i].z, sums[i].w};
  }
}

// As wmma_global, for the types whose fragments have other shapes.
template <int m, int k, class Factor, class T>
__device__ void productOf(int n, const T* a, const T* b, T* c) {
  const int left = blockIdx.x * m, top = (blockIdx.y * blockDim.y + threadIdx.y) * m;
  fragment<matrix_a, m, m, k, Factor, row_major> x;
  fragment<matrix_b, m, m, k, Factor, row_major> y;
  fragment<accumulator, m, m, k, T> sums;
  fill_fragment(sums, T(0));
  for (int start = 0; start < n; start += k) {
    load_matrix_sync(x, a + top * n + start, n);
    load_matrix_sync(y, b + start * n + left, n);
    if constexpr (sizeof(T) == sizeof(float)) {
      for (float& each : x.x) each = __float_to_tf32(each);
      for (float& each : y.x) each = __float_to_tf32(each);
    }
    mma_sync(sums, x, y, sums);
  }
  store_matrix_sync(c + top * n + left, sums, n, mem_row_major);
}

extern "C" __global__ void wmma_tf32(int n, const float* a, const float* b, float* c) {
  productOf<16, 8, precision::tf32>(n, a, b, c);
}

extern "C" __global__ void wmma_double(int n, const double* a, const double* b, double* c) {
  productOf<8, 4, double>(n, a, b, c);
}
