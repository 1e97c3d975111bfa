// Fills 32 numbers twice, and exits with the status that it is given. With none, it makes two mistakes.
#include <cstdlib>

#include "first.cuh"

__global__ void fill(int* out) { out[threadIdx.x] = first + threadIdx.x; }

int main(int argc, char** argv) {
  int* out = nullptr;
  cudaMalloc(&out, 32 * sizeof(int));
  if (argc == 1) cudaFree(out + 1);
  fill<<<1, 32>>>(out);
  const int threads = argc > 1 ? 32 : 64;
  fill<<<1, threads>>>(out);
  cudaDeviceSynchronize();
  return argc > 1 ? std::atoi(argv[1]) : 0;
}
