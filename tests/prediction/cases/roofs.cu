#include <cuda_fp16.h>
#include <mma.h>
using namespace nvcuda;
__global__ void fp64(double* p) {  // 8 flops for each byte
  double x = p[threadIdx.x];
  for (int i = 0; i < 64; ++i) x = x * x + 0.25;
  p[threadIdx.x] = x;
}
__global__ void tf32(float* p, int n) {
  wmma::fragment<wmma::matrix_a, 16, 16, 8, wmma::precision::tf32, wmma::row_major> a;
  wmma::fragment<wmma::matrix_b, 16, 16, 8, wmma::precision::tf32, wmma::row_major> b;
  wmma::fragment<wmma::accumulator, 16, 16, 8, float> c;
  wmma::load_matrix_sync(a, p, 16);
  wmma::load_matrix_sync(b, p, 16);
  wmma::fill_fragment(c, 0.f);
  for (int i = 0; i < n; ++i) wmma::mma_sync(c, a, b, c);
  wmma::store_matrix_sync(p + 256, c, 16, wmma::mem_row_major);
}
__global__ void int8(signed char* p, int* o, int n) {
  wmma::fragment<wmma::matrix_a, 16, 16, 16, signed char, wmma::row_major> a;
  wmma::fragment<wmma::matrix_b, 16, 16, 16, signed char, wmma::col_major> b;
  wmma::fragment<wmma::accumulator, 16, 16, 16, int> c;
  wmma::load_matrix_sync(a, p, 16);
  wmma::load_matrix_sync(b, p, 16);
  wmma::fill_fragment(c, 0);
  for (int i = 0; i < n; ++i) wmma::mma_sync(c, a, b, c);
  wmma::store_matrix_sync(o, c, 16, wmma::mem_row_major);
}
