// A kernel that faults in the way that the argument names, and what each later call says.
#include <cassert>
#include <cstring>

#include "check.cuh"

__global__ void fault(char kind, int* good) {
  if (kind == 'i') *reinterpret_cast<int*>(8) = 1;
  if (kind == 'm') *reinterpret_cast<int*>(reinterpret_cast<char*>(good) + 1) = 1;
  if (kind == 't') __trap();
  assert(kind != 'a');
}

int main(int, char** argv) {
  int *good, value;
  CHECK(cudaMalloc(&good, 8));
  fault<<<1, 1>>>(argv[1][0], good);
  SHOW(cudaGetLastError());
  SHOW(cudaDeviceSynchronize());
  if (argv[1][0] != 'i') return 0;
  SHOW(cudaGetLastError());
  SHOW(cudaGetLastError());
  SHOW(cudaPeekAtLastError());
  SHOW(cudaMemcpy(&value, good, sizeof value, cudaMemcpyDeviceToHost));
  SHOW(cudaMalloc(&good, 8));
  SHOW(cudaGetDeviceCount(&value));
  SHOW(cudaGetDevice(&value));
  SHOW(cudaDeviceGetAttribute(&value, cudaDevAttrWarpSize, 0));
  fault<<<1, 1>>>(0, good);
  SHOW(cudaGetLastError());
  SHOW(cudaDeviceReset());
}
