// The calls of CUDA 12's runtime whose parameters or structures differ from those of CUDA 13. A program finds these
// first, and all others in the shared stand-in. It has the later forms under the names that CUDA 12 gave them.
#include <cstddef>
#include <cstring>
#include <initializer_list>

#include <driver_types.h>

namespace wc::cudart {

extern "C" {

using Node = cudaGraphNode_t;

void __cudaServeVersion(int version);
cudaError_t __cudaPointerGetAttributes(cudaPointerAttributes*, const void*);
cudaError_t cudaDeviceGetAttribute(int*, int, int);
cudaError_t cudaGetDeviceProperties(cudaDeviceProp*, int);
cudaError_t cudaMemPrefetchAsync_v2(const void*, size_t, cudaMemLocation, unsigned, cudaStream_t);
cudaError_t cudaMemAdvise_v2(const void*, size_t, cudaMemoryAdvise, cudaMemLocation);
cudaError_t cudaStreamGetCaptureInfo_v3(cudaStream_t, void*, void*, void*, void*, void*, size_t*);
cudaError_t cudaStreamUpdateCaptureDependencies_v2(cudaStream_t, Node*, void*, size_t, unsigned);
cudaError_t cudaGraphGetEdges_v2(cudaGraph_t, Node*, Node*, void*, size_t*);
cudaError_t cudaGraphNodeGetDependencies_v2(Node, Node*, void*, size_t*);
cudaError_t cudaGraphNodeGetDependentNodes_v2(Node, Node*, void*, size_t*);
cudaError_t cudaGraphAddDependencies_v2(cudaGraph_t, const Node*, const Node*, void*, size_t);
cudaError_t cudaGraphRemoveDependencies_v2(cudaGraph_t, const Node*, const Node*, void*, size_t);
cudaError_t cudaGraphAddNode_v2(Node*, cudaGraph_t, const Node*, void*, size_t, void*);

}  // extern "C"

namespace {

__attribute__((constructor)) void announceVersion() { __cudaServeVersion(12090); }

cudaMemLocation locationOfDevice(int device) {
  return device == cudaCpuDeviceId ? cudaMemLocation{cudaMemLocationTypeHost, 0}
                                   : cudaMemLocation{cudaMemLocationTypeDevice, device};
}

/// A stretch of CUDA 13's properties, and the attribute that CUDA 12 has as one more int after it.
struct Stretch {
  size_t first, end, alignment;
  int attribute;
};

}  // namespace

extern "C" {

cudaError_t cudaGetDeviceProperties_v2(char* properties, int device) {
  cudaDeviceProp later;
  if (const cudaError_t status = cudaGetDeviceProperties(properties != nullptr ? &later : nullptr, device);
      status != cudaSuccess)
    return status;
#define STRETCH(first, last, attribute)                                                  \
  Stretch {                                                                              \
    offsetof(cudaDeviceProp, first), offsetof(cudaDeviceProp, last) + sizeof later.last, \
        alignof(decltype(later.first)), attribute                                        \
  }
  constexpr size_t earlierBytes = 1032;
  constexpr int nothing = 0, multiDeviceLaunch = 96;
  std::memset(properties, 0, earlierBytes);
  size_t at = 0;
  for (const Stretch& stretch :
       {STRETCH(name, maxGridSize, cudaDevAttrClockRate),
        STRETCH(totalConstMem, texturePitchAlignment, cudaDevAttrGpuOverlap),
        STRETCH(multiProcessorCount, multiProcessorCount, cudaDevAttrKernelExecTimeout),
        STRETCH(integrated, canMapHostMemory, cudaDevAttrComputeMode),
        STRETCH(maxTexture1D, maxTexture1DMipmap, cudaDevAttrMaxTexture1DLinearWidth),
        STRETCH(maxTexture2D, maxSurfaceCubemapLayered, nothing),
        STRETCH(surfaceAlignment, unifiedAddressing, cudaDevAttrMemoryClockRate),
        STRETCH(memoryBusWidth, localL1CacheSupported, nothing),
        STRETCH(sharedMemPerMultiprocessor, hostNativeAtomicSupported, cudaDevAttrSingleToDoublePrecisionPerfRatio),
        STRETCH(pageableMemoryAccess, cooperativeLaunch, multiDeviceLaunch),
        STRETCH(sharedMemPerBlockOptin, unifiedFunctionPointers, nothing)}) {
    at = (at + stretch.alignment - 1) / stretch.alignment * stretch.alignment;
    std::memcpy(properties + at, reinterpret_cast<const char*>(&later) + stretch.first, stretch.end - stretch.first);
    at += stretch.end - stretch.first;
    if (stretch.attribute == nothing) continue;
    cudaDeviceGetAttribute(reinterpret_cast<int*>(properties + at), stretch.attribute, device);
    at += sizeof(int);
  }
#undef STRETCH
  return cudaSuccess;
}

cudaError_t cudaPointerGetAttributes(void* attributes, const void* pointer) {
  cudaPointerAttributes later;
  const cudaError_t status = __cudaPointerGetAttributes(attributes != nullptr ? &later : nullptr, pointer);
  if (status == cudaSuccess) std::memcpy(attributes, &later, offsetof(cudaPointerAttributes, reserved));
  return status;
}

cudaError_t cudaMemPrefetchAsync(const void* pointer, size_t bytes, int device, cudaStream_t stream) {
  return cudaMemPrefetchAsync_v2(pointer, bytes, locationOfDevice(device), 0, stream);
}

cudaError_t cudaMemAdvise(const void* pointer, size_t bytes, cudaMemoryAdvise advice, int device) {
  return cudaMemAdvise_v2(pointer, bytes, advice, locationOfDevice(device));
}

cudaError_t cudaStreamGetCaptureInfo_v2(cudaStream_t stream, void* status, void* id, void* graph, void* after,
                                        size_t* count) {
  return cudaStreamGetCaptureInfo_v3(stream, status, id, graph, after, nullptr, count);
}

cudaError_t cudaStreamUpdateCaptureDependencies(cudaStream_t stream, Node* nodes, size_t count, unsigned flags) {
  return cudaStreamUpdateCaptureDependencies_v2(stream, nodes, nullptr, count, flags);
}

cudaError_t cudaGraphGetEdges(cudaGraph_t graph, Node* from, Node* to, size_t* count) {
  return cudaGraphGetEdges_v2(graph, from, to, nullptr, count);
}

cudaError_t cudaGraphNodeGetDependencies(Node node, Node* nodes, size_t* count) {
  return cudaGraphNodeGetDependencies_v2(node, nodes, nullptr, count);
}

cudaError_t cudaGraphNodeGetDependentNodes(Node node, Node* nodes, size_t* count) {
  return cudaGraphNodeGetDependentNodes_v2(node, nodes, nullptr, count);
}

cudaError_t cudaGraphAddDependencies(cudaGraph_t graph, const Node* from, const Node* to, size_t count) {
  return cudaGraphAddDependencies_v2(graph, from, to, nullptr, count);
}

cudaError_t cudaGraphRemoveDependencies(cudaGraph_t graph, const Node* from, const Node* to, size_t count) {
  return cudaGraphRemoveDependencies_v2(graph, from, to, nullptr, count);
}

cudaError_t cudaGraphAddNode(Node* node, cudaGraph_t graph, const Node* after, size_t count, void* parameters) {
  return cudaGraphAddNode_v2(node, graph, after, nullptr, count, parameters);
}

decltype(cudaMemPrefetchAsync) cudaMemPrefetchAsync_ptsz __attribute__((alias("cudaMemPrefetchAsync")));
decltype(cudaStreamGetCaptureInfo_v2) cudaStreamGetCaptureInfo_v2_ptsz
    __attribute__((alias("cudaStreamGetCaptureInfo_v2")));
decltype(cudaStreamUpdateCaptureDependencies) cudaStreamUpdateCaptureDependencies_ptsz
    __attribute__((alias("cudaStreamUpdateCaptureDependencies")));

}  // extern "C"

}  // namespace wc::cudart
