// Virtual memory, and memory that two processes share. The second is this program again, with a handle on its stdin.
#include <string>

#include <cuda.h>
#include <sys/wait.h>
#include <unistd.h>

#include "check.cuh"

#define OK(call) EXPECT(call, 0)

__global__ void number(int* data, int first) { data[threadIdx.x] = first + threadIdx.x; }

int* at(CUdeviceptr address) { return reinterpret_cast<int*>(address); }

const CUmemAccessDesc readAndWrite = {{CU_MEM_LOCATION_TYPE_DEVICE, 0}, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};

void mapMemory(const std::string& mistake) {
  const CUmemAllocationProp properties = {CU_MEM_ALLOCATION_TYPE_PINNED, CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR,
                                          readAndWrite.location};
  size_t granule = 0;
  CUmemGenericAllocationHandle first, second, again;
  CUdeviceptr start, alias;
  OK(cuMemGetAllocationGranularity(&granule, &properties, CU_MEM_ALLOC_GRANULARITY_MINIMUM));
  EXPECT(granule, 2 << 20);
  EXPECT(cuMemCreate(&first, 4096, &properties, 0), CUDA_ERROR_INVALID_VALUE);
  OK(cuMemCreate(&first, granule, &properties, 0));
  OK(cuMemCreate(&second, granule, &properties, 0));
  OK(cuMemAddressReserve(&start, 3 * granule, 0, 0, 0));
  int* const seam = at(start + granule);

  // It grows, and keeps what it held.
  OK(cuMemMap(start, granule, 0, first, 0));
  EXPECT(cuMemMap(start, granule, 0, second, 0), CUDA_ERROR_INVALID_VALUE);
  OK(cuMemSetAccess(start, granule, &readAndWrite, 1));
  number<<<1, 1>>>(at(start), 7);
  OK(cuMemMap(start + granule, granule, 0, second, 0));
  if (mistake != "no-access") OK(cuMemSetAccess(start + granule, granule, &readAndWrite, 1));
  if (mistake == "free") cudaFree(at(start));
  number<<<1, 32>>>(seam - 16, 100);
  int across[2] = {};
  CHECK(cudaMemcpy(across, seam - 1, sizeof across, cudaMemcpyDeviceToHost));
  EXPECT(across[0] + across[1], 115 + 116);
  EXPECT(fromDevice(at(start)), 7);

  OK(cuMemRelease(second));
  OK(cuMemRetainAllocationHandle(&again, seam + 1));
  EXPECT(again == second, true);
  int file = -1;
  OK(cuMemExportToShareableHandle(&file, again, CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR, 0));
  OK(cuMemRelease(again));
  OK(cuMemImportFromShareableHandle(&again, at(file), CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR));
  OK(cuMemAddressReserve(&alias, granule, 0, 0, 0));
  OK(cuMemMap(alias, granule, 0, again, 0));
  OK(cuMemSetAccess(alias, granule, &readAndWrite, 1));
  EXPECT(fromDevice(at(alias) + 3), 119);

  EXPECT(cuMemAddressFree(start, 3 * granule), CUDA_ERROR_INVALID_VALUE);
  OK(cuMemUnmap(start, 3 * granule));
  if (mistake == "unmapped") number<<<1, 1>>>(at(start), 0);
  OK(cuMemAddressFree(start, 3 * granule));
}

struct Handles {
  cudaIpcMemHandle_t memory;
  cudaIpcEventHandle_t event;
};

int beGuest() {
  Handles handles;
  int* data;
  cudaEvent_t filled;
  EXPECT(std::fread(&handles, sizeof handles, 1, stdin), 1);
  CHECK(cudaIpcOpenMemHandle(reinterpret_cast<void**>(&data), handles.memory, cudaIpcMemLazyEnablePeerAccess));
  CHECK(cudaIpcOpenEventHandle(&filled, handles.event));
  CHECK(cudaEventSynchronize(filled));
  number<<<1, 8>>>(data + 8, 10 * fromDevice(data + 7));
  CHECK(cudaDeviceSynchronize());
  CHECK(cudaIpcCloseMemHandle(data));
  return !allAsExpected;
}

void shareMemory(char* self) {
  Handles handles;
  int* data;
  void* own;
  cudaEvent_t filled;
  CHECK(cudaMalloc(&data, 16 * sizeof(int)));
  CHECK(cudaEventCreateWithFlags(&filled, cudaEventInterprocess | cudaEventDisableTiming));
  number<<<1, 8>>>(data, 1);
  CHECK(cudaEventRecord(filled));
  CHECK(cudaIpcGetMemHandle(&handles.memory, data));
  CHECK(cudaIpcGetEventHandle(&handles.event, filled));
  EXPECT(cudaIpcOpenMemHandle(&own, handles.memory, cudaIpcMemLazyEnablePeerAccess), cudaErrorDeviceUninitialized);

  int ends[2], status = -1;
  OK(pipe(ends));
  EXPECT(write(ends[1], &handles, sizeof handles), sizeof handles);
  if (fork() == 0) dup2(ends[0], STDIN_FILENO), _exit(execl(self, self, "guest", nullptr));
  wait(&status);
  EXPECT(status, 0);
  EXPECT(fromDevice(data + 15), 87);
  CHECK(cudaFree(data));
}

int main(int argc, char** argv) {
  const std::string what = argc > 1 ? argv[1] : "";
  if (what == "guest") return beGuest();
  CHECK(cudaSetDevice(0));
  mapMemory(what);
  shareMemory(argv[0]);
  return verdict(allAsExpected);
}
