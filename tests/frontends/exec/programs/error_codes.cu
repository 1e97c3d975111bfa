// Calls that fail, and how long their errors last.
#include "check.cuh"

__device__ int counter = 5;
int notASymbol;

__global__ void bump() { ++counter; }
__global__ void __launch_bounds__(64) bounded() {}
void notAKernel() {}

#define SHOW_LAUNCH(...) \
  __VA_ARGS__;           \
  std::printf("%s: %s\n", #__VA_ARGS__, cudaGetErrorName(cudaGetLastError()))

void showLastErrors() {
  SHOW(cudaSetDevice(1));
  SHOW(cudaPeekAtLastError());
  SHOW(cudaDeviceSynchronize());
  SHOW(cudaGetLastError());
  SHOW(cudaGetLastError());
  std::printf("%s; %s\n", cudaGetErrorString(cudaErrorMemoryAllocation), cudaGetErrorString(cudaError_t(997)));
}

void showMemoryErrors() {
  char *device, *pinned, *none = reinterpret_cast<char*>(1), host[64] = {};
  SHOW(cudaMalloc(&device, size_t{1} << 50));
  SHOW(cudaMalloc(nullptr, 8));
  SHOW(cudaMalloc(&none, 0));
  std::printf("an empty allocation is null: %d\n", none == nullptr);
  SHOW(cudaMallocManaged(&none, 0));
  SHOW(cudaMallocManaged(&none, 8, 0));
  SHOW(cudaMallocHost(&none, 0));
  SHOW(cudaMalloc(&device, 32));
  SHOW(cudaMallocHost(&pinned, 32));
  SHOW(cudaMemcpy(device, host, 64, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy(host, device + 16, 32, cudaMemcpyDeviceToHost));
  SHOW(cudaMemcpy(device, host, 8, cudaMemcpyKind(9)));
  SHOW(cudaMemcpy(nullptr, nullptr, 0, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy2D(device, 4, host, 8, 8, 2, cudaMemcpyHostToDevice));
  SHOW(cudaMemset(device, 0, 33));
  SHOW(cudaMemset(host, 0, 8));
  SHOW(cudaMemset(pinned, 0, 8));
  SHOW(cudaMemcpyToSymbol(counter, host, 8));
  SHOW(cudaMemcpyToSymbol(notASymbol, host, 4));
  SHOW(cudaMemcpyToSymbol(counter, host, 4, 0, cudaMemcpyDeviceToHost));
  SHOW(cudaHostGetDevicePointer(&none, host, 0));
  SHOW(cudaHostUnregister(host));
  SHOW(cudaHostRegister(host, 64, 0));
  SHOW(cudaHostRegister(host, 64, 0));
  SHOW(cudaHostUnregister(host));
  SHOW(cudaFree(nullptr));
  SHOW(cudaFree(host));
  SHOW(cudaFree(device + 1));
  SHOW(cudaFreeHost(device));
  SHOW(cudaFree(pinned));
  SHOW(cudaFree(device));
  SHOW(cudaFree(device));
  cudaGetLastError();
}

void showLaunchErrors() {
  SHOW_LAUNCH(bump<<<1, 1025>>>());
  SHOW_LAUNCH(bump<<<0, 1>>>());
  SHOW_LAUNCH(bump<<<dim3(1, 65536), 1>>>());
  SHOW_LAUNCH(bump<<<1, dim3(1, 1, 65)>>>());
  SHOW_LAUNCH(bump<<<1, 1, 49153>>>());
  SHOW_LAUNCH(bounded<<<1, 65>>>());
  SHOW(cudaFuncSetAttribute(bump, cudaFuncAttributeMaxDynamicSharedMemorySize, 1 << 20));
  SHOW(cudaLaunchKernel(notAKernel, 1, 1, nullptr));
  cudaGetLastError();
}

void showOtherErrors() {
  cudaEvent_t untimed, unrecorded, recorded;
  cudaStream_t stream;
  cudaDeviceProp properties;
  float ms;
  int value;
  SHOW(cudaEventCreateWithFlags(&untimed, 0x80));
  SHOW(cudaStreamCreateWithFlags(&stream, 0x80));
  CHECK(cudaEventCreateWithFlags(&untimed, cudaEventDisableTiming));
  CHECK(cudaEventCreate(&unrecorded));
  CHECK(cudaEventCreate(&recorded));
  CHECK(cudaEventRecord(untimed));
  CHECK(cudaEventRecord(recorded));
  CHECK(cudaDeviceSynchronize());
  SHOW(cudaEventElapsedTime(&ms, recorded, untimed));
  SHOW(cudaEventElapsedTime(&ms, recorded, unrecorded));
  SHOW(cudaEventQuery(unrecorded));
  SHOW(cudaEventRecord(nullptr));
  SHOW(cudaStreamDestroy(nullptr));
  SHOW(cudaGetDeviceProperties(&properties, 1));
  SHOW(cudaDeviceGetAttribute(&value, cudaDeviceAttr(9999), 0));
  SHOW(cudaDeviceSetLimit(cudaLimit(99), 1));

  bump<<<1, 1>>>();
  CHECK(cudaMemcpyFromSymbol(&value, counter, sizeof value));
  std::printf("counter %d\n", value);
  SHOW(cudaDeviceReset());
  SHOW(cudaGetLastError());
  CHECK(cudaMemcpyFromSymbol(&value, counter, sizeof value));
  std::printf("counter %d\n", value);
}

/// The manual leaves these undefined, so each runs alone.
int showDoubtfulCopy(int which) {
  char *device, *pinned, host[64] = {};
  CHECK(cudaMalloc(&device, 32));
  CHECK(cudaMallocHost(&pinned, 32));
  if (which == 0) SHOW(cudaMemcpy(nullptr, host, 8, cudaMemcpyHostToDevice));
  if (which == 1) SHOW(cudaMemcpy(device, nullptr, 8, cudaMemcpyHostToDevice));
  if (which == 2) SHOW(cudaMemcpy(host, device, 8, cudaMemcpyHostToDevice));
  if (which == 3) SHOW(cudaMemcpy(device, host, 8, cudaMemcpyDeviceToHost));
  if (which == 4) SHOW(cudaMemcpy(device, host, 8, cudaMemcpyDeviceToDevice));
  if (which == 5) SHOW(cudaMemcpy(device, device + 16, 8, cudaMemcpyHostToDevice));
  if (which == 6) SHOW(cudaMemcpy(device, device + 16, 8, cudaMemcpyDeviceToHost));
  if (which == 7) SHOW(cudaMemcpy(device, host, 8, cudaMemcpyHostToHost));
  if (which == 8) SHOW(cudaMemcpy(pinned, device, 8, cudaMemcpyDeviceToDevice));
  if (which == 9) SHOW((cudaFree(device), cudaMemcpy(host, device, 8, cudaMemcpyDeviceToHost)));
  return 0;
}

int main(int argc, char** argv) {
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  if (argc > 1) return showDoubtfulCopy(std::atoi(argv[1]));
  showLastErrors();
  showMemoryErrors();
  showLaunchErrors();
  showOtherErrors();
}
