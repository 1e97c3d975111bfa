// Allocating and freeing, and questions about memory.

#include "frontends/cudart/runtime.hpp"

namespace wc::cudart {
namespace {

cudaError_t serveAllocation(const char* call, MemoryKind kind, void** pointer, size_t bytes, bool validFlags = true) {
  return serve(Needs::device, [&](Runtime& runtime) {
    require(validFlags);
    output(pointer) = nullptr;
    runtime.device.captures().forbidUnsafeCall(threadState().captureMode);
    *pointer = reinterpret_cast<void*>(runtime.allocate(call, kind, bytes));
  });
}

/// It waits for the whole device, so it races with nothing.
cudaError_t serveRelease(const char* call, MemoryKind kind, void* pointer) {
  return serve(Needs::device, [&](Runtime& runtime) {
    if (pointer != nullptr) {
      runtime.device.captures().forbidUnsafeCall(threadState().captureMode);
      runtime.waitFor(engine::VectorClock(runtime.device.streams().all()));
    }
    runtime.device.allocations().release(nameOfCall(call), kind, addressOf(pointer));
    runtime.objects->pooled.erase(addressOf(pointer));
    runtime.objects->hostFlags.erase(addressOf(pointer));
  });
}

cudaMemoryType memoryTypeOf(Runtime& runtime, const void* pointer) {
  const auto kind = runtime.device.allocations().kindAt(addressOf(pointer));
  if (!kind) return cudaMemoryTypeUnregistered;
  if (kind == MemoryKind::device) return cudaMemoryTypeDevice;
  return kind == MemoryKind::managed ? cudaMemoryTypeManaged : cudaMemoryTypeHost;
}

/// There is one memory, so a hint on where to keep managed pages has only to be valid.
cudaError_t serveManagedHint(const char* call, const void* pointer, size_t bytes, cudaStream_t stream) {
  return serve(Needs::device, stream, [&](Runtime& runtime) {
    require(memoryTypeOf(runtime, pointer) == cudaMemoryTypeManaged);
    runtime.device.allocations().reach(nameOfCall(call), {addressOf(pointer), bytes});
  });
}

}  // namespace

extern "C" {

cudaError_t cudaMalloc(void** pointer, size_t bytes) {
  return serveAllocation(__func__, MemoryKind::device, pointer, bytes);
}

cudaError_t cudaMallocPitch(void** pointer, size_t* pitch, size_t width, size_t height) {
  constexpr size_t rowAlignment = 512;
  const size_t row = (width + rowAlignment - 1) / rowAlignment * rowAlignment;
  size_t bytes = 0;
  if (row < width || __builtin_mul_overflow(row, height, &bytes)) bytes = SIZE_MAX;
  if (pitch != nullptr) *pitch = row;
  return serveAllocation(__func__, MemoryKind::device, pointer, bytes, pitch != nullptr);
}

cudaError_t cudaMalloc3D(cudaPitchedPtr* volume, cudaExtent extent) {
  if (volume == nullptr) return failWith(cudaErrorInvalidValue);
  size_t rows = 0;
  if (__builtin_mul_overflow(extent.height, extent.depth, &rows)) rows = SIZE_MAX;
  *volume = {nullptr, 0, extent.width, extent.height};
  return cudaMallocPitch(&volume->ptr, &volume->pitch, extent.width, rows);
}

cudaError_t cudaMallocManaged(void** pointer, size_t bytes, unsigned flags) {
  return serveAllocation(__func__, MemoryKind::managed, pointer, bytes,
                         flags == cudaMemAttachGlobal || flags == cudaMemAttachHost);
}

cudaError_t cudaMallocHost(void** pointer, size_t bytes) {
  return serveAllocation(__func__, MemoryKind::pinned, pointer, bytes);
}

cudaError_t cudaHostAlloc(void** pointer, size_t bytes, unsigned flags) {
  constexpr unsigned known = cudaHostAllocPortable | cudaHostAllocMapped | cudaHostAllocWriteCombined;
  const cudaError_t status = serveAllocation(__func__, MemoryKind::pinned, pointer, bytes, (flags & ~known) == 0);
  if (status != cudaSuccess || flags == 0) return status;
  return serve(Needs::device, [&](Runtime& runtime) { runtime.objects->hostFlags[addressOf(*pointer)] = flags; });
}

cudaError_t cudaHostGetFlags(unsigned* flags, void* pointer) {
  return serve(Needs::device, [&](Runtime& runtime) {
    require(memoryTypeOf(runtime, pointer) == cudaMemoryTypeHost);
    const auto found =
        runtime.objects->hostFlags.find(runtime.device.allocations().regionAt(addressOf(pointer))->address);
    output(flags) = cudaHostAllocMapped | (found != runtime.objects->hostFlags.end() ? found->second : 0);
  });
}

cudaError_t cudaHostRegister(void* pointer, size_t bytes, unsigned flags) {
  return serve(Needs::device, [&](Runtime& runtime) {
    require((flags & ~(cudaHostRegisterPortable | cudaHostRegisterMapped | cudaHostRegisterReadOnly)) == 0);
    runtime.device.allocations().registerHost(nameOfCall("cudaHostRegister"), addressOf(pointer), bytes);
  });
}

cudaError_t cudaFree(void* pointer) { return serveRelease(__func__, MemoryKind::device, pointer); }

cudaError_t cudaFreeHost(void* pointer) { return serveRelease(__func__, MemoryKind::pinned, pointer); }

cudaError_t cudaHostUnregister(void* pointer) {
  if (pointer == nullptr) return failWith(cudaErrorInvalidValue);
  return serveRelease(__func__, MemoryKind::registered, pointer);
}

cudaError_t cudaHostGetDevicePointer(void** onDevice, void* onHost, unsigned flags) {
  return serve(Needs::device, [&](Runtime& runtime) {
    const cudaMemoryType type = memoryTypeOf(runtime, onHost);
    require(flags == 0 && (type == cudaMemoryTypeHost || type == cudaMemoryTypeManaged));
    output(onDevice) = onHost;
  });
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* pointer) {
  return serve(Needs::device, [&](Runtime& runtime) {
    const cudaMemoryType type = memoryTypeOf(runtime, pointer);
    void* const address = const_cast<void*>(pointer);
    output(attributes) = {.type = type,
                          .device = type == cudaMemoryTypeUnregistered ? cudaInvalidDeviceId : 0,
                          .devicePointer = type == cudaMemoryTypeUnregistered ? nullptr : address,
                          .hostPointer = type == cudaMemoryTypeDevice ? nullptr : address};
  });
}

cudaError_t cudaMemGetInfo(size_t* free, size_t* total) {
  return serve(Needs::device, [&](Runtime& runtime) {
    if (free != nullptr) *free = runtime.device.allocations().freeBytes();
    if (total != nullptr) *total = runtime.device.allocations().capacity();
  });
}

cudaError_t cudaMemPrefetchAsync(const void* pointer, size_t bytes, cudaMemLocation to, unsigned flags,
                                 cudaStream_t stream) {
  if (to.type == cudaMemLocationTypeInvalid || to.type > cudaMemLocationTypeHostNumaCurrent || flags != 0)
    return failWith(cudaErrorInvalidValue);
  if (to.type == cudaMemLocationTypeDevice && to.id != 0) return failWith(cudaErrorInvalidDevice);
  return serveManagedHint(__func__, pointer, bytes, stream);
}

cudaError_t cudaMemAdvise(const void* pointer, size_t bytes, cudaMemoryAdvise /*advice*/, cudaMemLocation /*about*/) {
  return serveManagedHint(__func__, pointer, bytes, nullptr);
}

cudaError_t cudaStreamAttachMemAsync(cudaStream_t stream, void* pointer, size_t bytes, unsigned /*flags*/) {
  return serveManagedHint(__func__, pointer, bytes, stream);
}

cudaError_t cudaGetSymbolAddress(void** address, const void* symbol) {
  return serve(Needs::device, [&](Runtime& runtime) {
    output(address) = reinterpret_cast<void*>(runtime.registry.variable(symbol).address);
  });
}

cudaError_t cudaGetSymbolSize(size_t* bytes, const void* symbol) {
  return serve(Needs::device, [&](Runtime& runtime) { output(bytes) = runtime.registry.variable(symbol).bytes; });
}

}  // extern "C"

}  // namespace wc::cudart
