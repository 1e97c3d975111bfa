// Memory that is allocated and freed in the order of a stream, and the pools that it comes from.
#include <algorithm>

#include "emulator/exec/program/layout.hpp"
#include "frontends/cudart/commands.hpp"

namespace wc::cudart {
namespace {

/// A GPU's pool grows in such steps.
uint64_t reservedFor(uint64_t bytes) {
  constexpr uint64_t step = 32 << 20;
  return exec::alignUp(bytes, step);
}

cudaError_t servePool(cudaMemPool_t pool, const std::function<void(Pool&)>& work) {
  return serve(Needs::device, [&](Runtime& runtime) { work(*runtime.objects->pools[pool]); });
}

cudaError_t servePools(int device, const std::function<void(Objects&)>& work) {
  return serve(Needs::device, [&](Runtime& runtime) {
    require(device == 0, cudaErrorInvalidDevice);
    work(*runtime.objects);
  });
}

/// 0 for the one device, and otherwise the number of none.
int deviceAt(const cudaMemLocation* location, cudaMemAllocationType type = cudaMemAllocationTypePinned) {
  return location != nullptr && location->type == cudaMemLocationTypeDevice && type == cudaMemAllocationTypePinned
             ? location->id
             : -1;
}

uint64_t& amountIn(Pool& pool, cudaMemPoolAttr attribute) {
  const std::array amounts = {&pool.releaseThreshold, &pool.reserved, &pool.reservedHigh, &pool.used, &pool.usedHigh};
  const size_t index = attribute - cudaMemPoolAttrReleaseThreshold;
  require(index < amounts.size());
  return *amounts[index];
}

int* switchIn(Pool& pool, cudaMemPoolAttr attribute) {
  const size_t index = attribute - cudaMemPoolReuseFollowEventDependencies;
  return index < pool.reuse.size() ? &pool.reuse[index] : nullptr;
}

uint64_t allocateFrom(Runtime& runtime, const char* call, const std::shared_ptr<Pool>& pool, size_t bytes) {
  require(bytes <= pool->mostBytes - pool->used, cudaErrorMemoryAllocation);
  const uint64_t address = runtime.allocate(call, MemoryKind::device, bytes);
  pool->usedHigh = std::max(pool->usedHigh, pool->used += bytes);
  pool->reserved = std::max(pool->reserved, reservedFor(pool->used));
  pool->reservedHigh = std::max(pool->reservedHigh, pool->reserved);
  runtime.objects->pooled[address] = Cleanup([pool, bytes] {
    pool->used -= bytes;
    if (pool->reserved > pool->releaseThreshold) pool->reserved = reservedFor(pool->used);
  });
  return address;
}

cudaError_t serveOrderedAllocation(const char* call, void** pointer, size_t bytes, std::optional<cudaMemPool_t> from,
                                   cudaStream_t stream) {
  return serve(Needs::device, stream, [&](Runtime& runtime) {
    const std::shared_ptr<Pool>& pool = runtime.objects->pools[from.value_or(runtime.objects->currentPool)];
    output(pointer) = nullptr;
    if (bytes == 0) return;
    const engine::command::Allocate command =
        runtime.device.captures().of(handleOf(stream)) != nullptr
            ? leaseCommand(runtime, call, bytes)
            : engine::command::Allocate{nameOfCall(call), allocateFrom(runtime, call, pool, bytes)};
    runtime.device.submit(handleOf(stream), command);
    *pointer = reinterpret_cast<void*>(command.address);
  });
}

}  // namespace

engine::command::Allocate leaseCommand(Runtime& runtime, const char* call, size_t bytes) {
  engine::Allocations& allocations = runtime.device.allocations();
  const uint64_t address = allocations.allocate(nameOfCall(call), MemoryKind::device, bytes);
  engine::command::Allocate command{nameOfCall(call), address, allocations.lease(address)};
  runtime.objects->graphBytesHigh = std::max(runtime.objects->graphBytesHigh, allocations.sweepLeases());
  return command;
}

extern "C" {

cudaError_t cudaMallocAsync(void** pointer, size_t bytes, cudaStream_t stream) {
  return serveOrderedAllocation(__func__, pointer, bytes, std::nullopt, stream);
}

cudaError_t cudaMallocFromPoolAsync(void** pointer, size_t bytes, cudaMemPool_t pool, cudaStream_t stream) {
  return serveOrderedAllocation(__func__, pointer, bytes, pool, stream);
}

cudaError_t cudaFreeAsync(void* pointer, cudaStream_t stream) {
  const auto call = nameOfCall(__func__);
  return serve(Needs::device, stream, [&](Runtime& runtime) {
    if (pointer == nullptr) return;
    require(runtime.device.allocations().kindAt(addressOf(pointer)) != MemoryKind::managed, cudaErrorNotSupported);
    runtime.device.submit(handleOf(stream), engine::command::Free{call, addressOf(pointer)});
    runtime.objects->pooled.erase(addressOf(pointer));
  });
}

cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t* pool, int device) {
  return servePools(device, [&](Objects& objects) { output(pool) = objects.defaultPool; });
}

cudaError_t cudaDeviceGetMemPool(cudaMemPool_t* pool, int device) {
  return servePools(device, [&](Objects& objects) { output(pool) = objects.currentPool; });
}

cudaError_t cudaDeviceSetMemPool(int device, cudaMemPool_t pool) {
  return servePools(device, [&](Objects& objects) {
    objects.pools[pool];
    objects.currentPool = pool;
  });
}

cudaError_t cudaMemGetDefaultMemPool(cudaMemPool_t* pool, cudaMemLocation* location, cudaMemAllocationType type) {
  return cudaDeviceGetDefaultMemPool(pool, deviceAt(location, type));
}

cudaError_t cudaMemGetMemPool(cudaMemPool_t* pool, cudaMemLocation* location, cudaMemAllocationType type) {
  return cudaDeviceGetMemPool(pool, deviceAt(location, type));
}

cudaError_t cudaMemSetMemPool(cudaMemLocation* location, cudaMemAllocationType type, cudaMemPool_t pool) {
  return cudaDeviceSetMemPool(deviceAt(location, type), pool);
}

cudaError_t cudaMemPoolCreate(cudaMemPool_t* pool, const cudaMemPoolProps* properties) {
  if (properties != nullptr && properties->location.type > cudaMemLocationTypeDevice)
    return failMissingCall("cudaMemPoolCreate for host memory");
  return servePools(0, [&](Objects& objects) {
    require(pool != nullptr && properties != nullptr && deviceAt(&properties->location, properties->allocType) == 0);
    *pool =
        objects.pools.add(std::make_shared<Pool>(Pool{properties->maxSize != 0 ? properties->maxSize : UINT64_MAX}));
  });
}

cudaError_t cudaMemPoolDestroy(cudaMemPool_t pool) {
  return servePools(0, [&](Objects& objects) {
    require(pool != objects.defaultPool);
    objects.pools.remove(pool);
    if (objects.currentPool == pool) objects.currentPool = objects.defaultPool;
  });
}

cudaError_t cudaMemPoolTrimTo(cudaMemPool_t handle, size_t keptBytes) {
  return servePool(handle, [&](Pool& pool) {
    if (keptBytes < pool.reserved) pool.reserved = reservedFor(std::max(pool.used, keptBytes));
  });
}

cudaError_t cudaMemPoolGetAttribute(cudaMemPool_t handle, cudaMemPoolAttr attribute, void* value) {
  return servePool(handle, [&](Pool& pool) {
    if (const int* flag = switchIn(pool, attribute)) {
      output(static_cast<int*>(value)) = *flag;
    } else {
      output(static_cast<uint64_t*>(value)) = amountIn(pool, attribute);
    }
  });
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t handle, cudaMemPoolAttr attribute, void* value) {
  return servePool(handle, [&](Pool& pool) {
    if (int* flag = switchIn(pool, attribute)) {
      *flag = output(static_cast<int*>(value));
      return;
    }
    const uint64_t amount = output(static_cast<uint64_t*>(value));
    const bool isMark = attribute == cudaMemPoolAttrReservedMemHigh || attribute == cudaMemPoolAttrUsedMemHigh;
    require(attribute == cudaMemPoolAttrReleaseThreshold || (isMark && amount == 0));
    amountIn(pool, attribute) = isMark ? amountIn(pool, static_cast<cudaMemPoolAttr>(attribute - 1)) : amount;
  });
}

cudaError_t cudaMemPoolSetAccess(cudaMemPool_t pool, const cudaMemAccessDesc* accesses, size_t count) {
  return servePool(pool, [&](Pool&) {
    for (const cudaMemAccessDesc& access : std::span(accesses, count))
      require(deviceAt(&access.location) == 0 && access.flags == cudaMemAccessFlagsProtReadWrite,
              cudaErrorInvalidDevice);
  });
}

cudaError_t cudaMemPoolGetAccess(cudaMemAccessFlags* flags, cudaMemPool_t pool, cudaMemLocation* location) {
  return servePool(pool, [&](Pool&) {
    output(flags) = deviceAt(location) == 0 ? cudaMemAccessFlagsProtReadWrite : cudaMemAccessFlagsProtNone;
  });
}

/// A graph's memory counts from when its node is made, since it is set aside then.
cudaError_t cudaDeviceGetGraphMemAttribute(int device, cudaGraphMemAttributeType attribute, void* value) {
  return serve(Needs::device, [&](Runtime& runtime) {
    require(device == 0, cudaErrorInvalidDevice);
    require(attribute <= cudaGraphMemAttrReservedMemHigh);
    const bool isMark = attribute == cudaGraphMemAttrUsedMemHigh || attribute == cudaGraphMemAttrReservedMemHigh;
    output(static_cast<uint64_t*>(value)) =
        reservedFor(isMark ? runtime.objects->graphBytesHigh : runtime.device.allocations().sweepLeases());
  });
}

cudaError_t cudaDeviceSetGraphMemAttribute(int device, cudaGraphMemAttributeType attribute, void* value) {
  return servePools(device, [&](Objects& objects) {
    require((attribute == cudaGraphMemAttrUsedMemHigh || attribute == cudaGraphMemAttrReservedMemHigh) &&
            output(static_cast<uint64_t*>(value)) == 0);
    objects.graphBytesHigh = 0;
  });
}

cudaError_t cudaDeviceGraphMemTrim(int device) {
  return serve(Needs::device, [&](Runtime& runtime) {
    require(device == 0, cudaErrorInvalidDevice);
    runtime.device.allocations().sweepLeases();
  });
}

}  // extern "C"

}  // namespace wc::cudart
