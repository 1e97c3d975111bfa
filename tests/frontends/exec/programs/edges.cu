// Corners of the runtime. Each status and occupancy is one that an H200 gave, with driver 580, but for the fork's.
#include <cuda_bf16.h>
#include <sys/wait.h>
#include <unistd.h>

#include "check.cuh"

__global__ void tiled(float* data) {
  __shared__ float tile[4096];
  tile[threadIdx.x] = data[0];
  __syncthreads();
  data[1] = tile[threadIdx.x ^ 1];
}

__global__ void lastBarrier() { asm volatile("bar.sync 15, 32;"); }

__device__ __noinline__ int descend(int depth, volatile int* above) {
  volatile int frame[16];
  frame[depth & 15] = *above + depth;
  frame[0] = depth;
  return depth != 0 ? descend(depth - 1, frame) + frame[depth & 15] : 0;
}

__global__ void recurse(int* data, int depth) { *data = descend(depth, data); }

__global__ void combine(__nv_bfloat16* x) { x[0] = (x[0] + x[1]) * x[2] - x[1]; }

/// It needs more registers than a block of 1,024 threads may have, unless the build caps them.
__global__ void wide(float* data, int rounds) {
  float held[100];
#pragma unroll
  for (int i = 0; i < 100; ++i) held[i] = data[i];
  for (int round = 0; round < rounds; ++round) {
#pragma unroll
    for (int i = 0; i < 100; ++i) held[i] = held[i] * held[(i + 7) % 100] + 1;
  }
#pragma unroll
  for (int i = 0; i < 100 && rounds > 0; ++i) data[threadIdx.x + 1024 * i] = held[i];
}

/// The program holds PTX for both compute_90 and compute_90a.
__global__ void markOwnArchitecture(int* mark) {
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
  *mark = 90;
#endif
}

template <class Kernel>
int blocksOf(Kernel kernel, int threads) {
  int blocks = 0;
  CHECK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel, threads, 0));
  return blocks;
}

int attribute(cudaDeviceAttr which) {
  int value = 0;
  CHECK(cudaDeviceGetAttribute(&value, which, 0));
  return value;
}

void refuseBadGraphs(int* device, int* pinned) {
  cudaGraph_t graph;
  cudaGraphNode_t node;
  cudaGraphExec_t exec;
  cudaStream_t stream;
  cudaStreamCaptureStatus capturing;
  CHECK(cudaGraphCreate(&graph, 0));
  EXPECT(cudaGraphAddMemcpyNode1D(&node, graph, nullptr, 0, device, pinned, 0, cudaMemcpyHostToDevice),
         cudaErrorInvalidValue);
  EXPECT(cudaGraphAddMemFreeNode(&node, graph, nullptr, 0, device), cudaErrorInvalidValue);
  EXPECT(cudaGraphInstantiate(&exec, graph, 1 << 20), cudaErrorInvalidValue);
  CHECK(cudaGraphInstantiate(&exec, graph, 0));
  CHECK(cudaStreamCreate(&stream));
  CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  EXPECT(cudaStreamIsCapturing(nullptr, &capturing), cudaErrorStreamCaptureImplicit);
  EXPECT(cudaGraphLaunch(exec, stream), cudaErrorStreamCaptureUnsupported);
  EXPECT(cudaStreamEndCapture(stream, &graph), cudaErrorStreamCaptureInvalidated);
}

void refuseBadTextures(int* device, int* pinned) {
  const cudaChannelFormatDesc format = cudaCreateChannelDesc<int>();
  cudaArray_t array;
  EXPECT(cudaMallocArray(&array, &format, 4, 100000), cudaErrorInvalidValue);
  EXPECT(cudaMallocArray(&array, &format, 4, 4, 0x4000), cudaErrorInvalidValue);
  CHECK(cudaMallocArray(&array, &format, 4, 4));
  EXPECT(cudaMemcpy2DToArray(array, 0, 0, pinned, 16, 16, 4, cudaMemcpyDeviceToHost), cudaErrorInvalidMemcpyDirection);
  const auto create = [&](int* start, size_t bytes, cudaTextureFilterMode filter) {
    cudaResourceDesc line{cudaResourceTypeLinear};
    line.res.linear = {start, format, bytes};
    const cudaTextureDesc reading{{}, filter};
    cudaTextureObject_t texture;
    return cudaCreateTextureObject(&texture, &line, &reading, nullptr);
  };
  EXPECT(create(device + 1, 64, cudaFilterModePoint), cudaErrorInvalidValue);
  EXPECT(create(device, 0, cudaFilterModePoint), cudaSuccess);
  EXPECT(create(device, 64, cudaFilterModeLinear), cudaErrorInvalidFilterSetting);
}

int main(int argc, char**) {
  int *device, *pinned;
  __nv_bfloat16* managed;
  CHECK(cudaMalloc(&device, 4096));
  CHECK(cudaMemset(device, 0, 4096));
  CHECK(cudaMallocHost(&pinned, 4096));
  CHECK(cudaMallocManaged(&managed, 4096));
  if (argc > 1) {
    recurse<<<1, 1>>>(device, 200);
    EXPECT(cudaDeviceSynchronize(), cudaErrorIllegalAddress);
    return verdict(allAsExpected);
  }
  CHECK(cudaDeviceSetLimit(cudaLimitStackSize, 64 << 10));
  recurse<<<1, 1>>>(device, 200);
  managed[0] = 1.5f, managed[1] = 2.0f, managed[2] = 3.0f;
  combine<<<1, 1>>>(managed);
  wide<<<1, 1024>>>(reinterpret_cast<float*>(device), 0);
  CHECK(cudaGetLastError());
  CHECK(cudaDeviceSynchronize());
  EXPECT(float(managed[0]), 8.5);
  markOwnArchitecture<<<1, 1>>>(device + 1);
  EXPECT(fromDevice(device + 1), 90);

  CHECK(cudaFuncSetAttribute(tiled, cudaFuncAttributePreferredSharedMemoryCarveout, 25));
  CHECK(cudaFuncSetAttribute(tiled, cudaFuncAttributeNonPortableClusterSizeAllowed, 0));
  EXPECT(blocksOf(tiled, 128), 3);
  EXPECT(blocksOf(lastBarrier, 32), 4);
  EXPECT(cudaMemPrefetchAsync(managed, 4, {cudaMemLocationTypeDevice, 7}, 0), cudaErrorInvalidDevice);
  EXPECT(cudaMemPrefetchAsync(managed, 4, {}, 0), cudaErrorInvalidValue);
  EXPECT(cudaMemcpy2D(device, 4, pinned, 4, 8, 1, cudaMemcpyHostToDevice), cudaErrorInvalidValue);
  EXPECT(cudaFreeAsync(managed, nullptr), cudaErrorNotSupported);
  EXPECT(cudaSetValidDevices(nullptr, 1), cudaErrorInvalidValue);
  EXPECT(cudaDeviceEnablePeerAccess(0, 0), cudaErrorPeerAccessUnsupported);
  EXPECT(attribute(cudaDevAttrClusterLaunch), 1);
  EXPECT(attribute(cudaDevAttrMaxPersistingL2CacheSize), 39321600);
  EXPECT(attribute(cudaDevAttrMaxSurfaceCubemapLayeredLayers), 2046);
  refuseBadGraphs(device, pinned);
  refuseBadTextures(device, pinned);
  cudaEvent_t event;
  EXPECT(cudaEventCreateWithFlags(&event, cudaEventInterprocess), cudaErrorInvalidValue);
  const cudaMemcpy3DParms tall{
      nullptr, {}, {pinned, 16, 16, 6}, nullptr, {}, {device, 512, 16, 4}, {16, 6, 2}, cudaMemcpyHostToDevice};
  EXPECT(cudaMemcpy3D(&tall), cudaErrorInvalidPitchValue);
  const auto allocate = [](void* memory) { EXPECT(cudaMalloc(&memory, 4), cudaErrorNotPermitted); };
  CHECK(cudaLaunchHostFunc(nullptr, allocate, nullptr));
  CHECK(cudaDeviceSynchronize());

  int status = 0;
  std::fflush(stdout);
  if (fork() == 0) std::exit(cudaMalloc(&device, 4));
  wait(&status);
  EXPECT(WEXITSTATUS(status), cudaErrorInitializationError);
  return verdict(allAsExpected);
}
