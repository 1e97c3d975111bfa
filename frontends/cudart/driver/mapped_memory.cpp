// The driver's calls on virtual memory, and on memory and events of other processes.
#include <algorithm>
#include <span>

#include <fcntl.h>

#include "frontends/cudart/driver/driver.hpp"

namespace wc::cudart {
namespace {

using engine::PhysicalMemory;
using engine::VirtualMemory;

bool isInGranules(uint64_t bytes) { return bytes % VirtualMemory::granularity == 0; }

cudaError_t serveMappings(const std::function<void(VirtualMemory&)>& work) {
  return serve(Needs::device, [&](Runtime& runtime) { work(runtime.device.virtualMemory()); });
}

void requireOurDevice(const CUmemLocation& location) {
  require(location.type == CU_MEM_LOCATION_TYPE_DEVICE);
  require(location.id == 0, cudaErrorInvalidDevice);
}

CUmemGenericAllocationHandle addHandle(Runtime& runtime, std::shared_ptr<PhysicalMemory> memory, bool isShareable,
                                       unsigned char compression = 0) {
  return addressOf(runtime.objects->physical.add({std::move(memory), isShareable, compression}));
}

cudaError_t serveHandle(CUmemGenericAllocationHandle handle, const std::function<void(Physical&, Runtime&)>& work) {
  return serve(Needs::device,
               [&](Runtime& runtime) { work(runtime.objects->physical[reinterpret_cast<void*>(handle)], runtime); });
}

cudaError_t granularityFor(size_t* bytes, const CUmemAllocationProp* properties) {
  return serve(Needs::nothing, [&](Runtime&) {
    require(properties != nullptr);
    output(bytes) = VirtualMemory::granularity;
  });
}

cudaError_t createPhysical(CUmemGenericAllocationHandle* handle, size_t bytes, const CUmemAllocationProp* properties,
                           unsigned long long flags) {
  if (properties != nullptr && properties->location.type > CU_MEM_LOCATION_TYPE_DEVICE)
    return failMissingCall("cuMemCreate for host memory");
  return serve(Needs::device, [&](Runtime& runtime) {
    require(handle != nullptr && bytes != 0 && isInGranules(bytes) && flags == 0 &&
            output(properties).type == CU_MEM_ALLOCATION_TYPE_PINNED);
    requireOurDevice(properties->location);
    require(properties->requestedHandleTypes <= CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR, cudaErrorNotSupported);
    require(bytes <= runtime.device.allocations().freeBytes(), cudaErrorMemoryAllocation);
    *handle = addHandle(runtime, PhysicalMemory::create(bytes), properties->requestedHandleTypes != 0,
                        properties->allocFlags.compressionType);
  });
}

/// Mappings keep the memory, and `cuMemRetainAllocationHandle` may ask for its handle again.
cudaError_t releasePhysical(CUmemGenericAllocationHandle handle) {
  return serveHandle(handle, [&](Physical& physical, Runtime& runtime) {
    require(physical.holders != 0);
    --physical.holders;
    runtime.objects->dropUnusedPhysical();
  });
}

cudaError_t retainPhysical(CUmemGenericAllocationHandle* handle, void* pointer) {
  return serve(Needs::device, [&](Runtime& runtime) {
    const auto& memory = runtime.device.virtualMemory().mappingAt(addressOf(pointer)).memory;
    auto& all = runtime.objects->physical.all();
    const auto found = std::ranges::find_if(all, [&](const auto& entry) { return entry.second.memory == memory; });
    require(found != all.end());
    output(handle) = addressOf(found->first);
    ++found->second.holders;
  });
}

cudaError_t describePhysical(CUmemAllocationProp* properties, CUmemGenericAllocationHandle handle) {
  return serveHandle(handle, [&](Physical& physical, Runtime&) {
    output(properties) = {CU_MEM_ALLOCATION_TYPE_PINNED,
                          physical.isShareable ? CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR : CU_MEM_HANDLE_TYPE_NONE,
                          {CU_MEM_LOCATION_TYPE_DEVICE}};
    properties->allocFlags.compressionType = physical.compression;
  });
}

cudaError_t exportPhysical(void* shared, CUmemGenericAllocationHandle handle, CUmemAllocationHandleType type) {
  return serveHandle(handle, [&](Physical& physical, Runtime&) {
    require(shared != nullptr && physical.isShareable && type == CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR);
    const int copy = fcntl(physical.memory->file.get(), F_DUPFD_CLOEXEC, 0);
    require(copy >= 0, cudaErrorOperatingSystem);
    *static_cast<int*>(shared) = copy;
  });
}

cudaError_t importPhysical(CUmemGenericAllocationHandle* handle, void* shared, CUmemAllocationHandleType type) {
  return serve(Needs::device, [&](Runtime& runtime) {
    require(handle != nullptr && type == CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR);
    Descriptor file(fcntl(static_cast<int>(addressOf(shared)), F_DUPFD_CLOEXEC, 0));
    *handle = addHandle(runtime, PhysicalMemory::behind(std::move(file)), true);
  });
}

cudaError_t reserveAddresses(CUdeviceptr* start, size_t bytes, size_t alignment, CUdeviceptr wanted,
                             unsigned long long flags) {
  return serveMappings([&](VirtualMemory& memory) {
    require(start != nullptr && isInGranules(bytes) && flags == 0);
    *start = memory.reserve(bytes, alignment, wanted);
  });
}

cudaError_t mapPhysical(CUdeviceptr start, size_t bytes, size_t offset, CUmemGenericAllocationHandle handle,
                        unsigned long long flags) {
  return serveHandle(handle, [&](Physical& physical, Runtime& runtime) {
    require(flags == 0);
    require(offset == 0 && bytes == physical.memory->bytes, cudaErrorNotSupported);
    runtime.device.virtualMemory().map("cuMemMap", start, bytes, physical.memory);
  });
}

cudaError_t unmapPhysical(CUdeviceptr start, size_t bytes) {
  return serve(Needs::device, [&](Runtime& runtime) {
    runtime.waitFor(engine::VectorClock(runtime.device.streams().all()));
    runtime.device.virtualMemory().unmap(start, bytes);
    runtime.objects->dropUnusedPhysical();
  });
}

cudaError_t changeAccess(CUdeviceptr start, size_t bytes, const CUmemAccessDesc* accesses, size_t count) {
  return serve(Needs::device, [&](Runtime& runtime) {
    require(accesses != nullptr && count != 0);
    for (const CUmemAccessDesc& access : std::span(accesses, count)) requireOurDevice(access.location);
    runtime.finishWaitingKernels();
    runtime.device.virtualMemory().setAccess(start, bytes, accesses[count - 1].flags);
  });
}

cudaError_t readAccess(unsigned long long* flags, const CUmemLocation* location, CUdeviceptr pointer) {
  return serveMappings([&](VirtualMemory& memory) {
    requireOurDevice(output(location));
    output(flags) = memory.mappingAt(pointer).access;
  });
}

}  // namespace

// clang-format off
DRIVER_CALL(init, cuMemGetAllocationGranularity,
            (size_t* bytes, const CUmemAllocationProp* properties, CUmemAllocationGranularity_flags),
            granularityFor(bytes, properties))
DRIVER_CALL(init, cuMemCreate,
            (CUmemGenericAllocationHandle* handle, size_t bytes, const CUmemAllocationProp* properties,
                unsigned long long flags),
            createPhysical(handle, bytes, properties, flags))
DRIVER_CALL(init, cuMemRelease, (CUmemGenericAllocationHandle handle), releasePhysical(handle))
DRIVER_CALL(init, cuMemRetainAllocationHandle, (CUmemGenericAllocationHandle* handle, void* pointer),
            retainPhysical(handle, pointer))
DRIVER_CALL(init, cuMemGetAllocationPropertiesFromHandle,
            (CUmemAllocationProp* properties, CUmemGenericAllocationHandle handle),
            describePhysical(properties, handle))
DRIVER_CALL(init, cuMemExportToShareableHandle,
            (void* shared, CUmemGenericAllocationHandle handle, CUmemAllocationHandleType type, unsigned long long),
            exportPhysical(shared, handle, type))
DRIVER_CALL(init, cuMemImportFromShareableHandle,
            (CUmemGenericAllocationHandle* handle, void* shared, CUmemAllocationHandleType type),
            importPhysical(handle, shared, type))

DRIVER_CALL(init, cuMemAddressReserve,
            (CUdeviceptr* start, size_t bytes, size_t alignment, CUdeviceptr wanted, unsigned long long flags),
            reserveAddresses(start, bytes, alignment, wanted, flags))
DRIVER_CALL(init, cuMemAddressFree, (CUdeviceptr start, size_t bytes),
            serveMappings([&](VirtualMemory& memory) { memory.free(start, bytes); }))
DRIVER_CALL(init, cuMemMap,
            (CUdeviceptr start, size_t bytes, size_t offset, CUmemGenericAllocationHandle handle,
                unsigned long long flags),
            mapPhysical(start, bytes, offset, handle, flags))
DRIVER_CALL(init, cuMemUnmap, (CUdeviceptr start, size_t bytes), unmapPhysical(start, bytes))
DRIVER_CALL(init, cuMemSetAccess, (CUdeviceptr start, size_t bytes, const CUmemAccessDesc* accesses, size_t count),
            changeAccess(start, bytes, accesses, count))
DRIVER_CALL(init, cuMemGetAccess, (unsigned long long* flags, const CUmemLocation* location, CUdeviceptr pointer),
            readAccess(flags, location, pointer))

DRIVER_CALL(context, cuIpcGetMemHandle, (CUipcMemHandle* handle, CUdeviceptr pointer),
            via(cudaIpcGetMemHandle, handle, pointer))
DRIVER_CALL(context, cuIpcOpenMemHandle, (CUdeviceptr* pointer, CUipcMemHandle handle, unsigned flags),
            via(cudaIpcOpenMemHandle, pointer, std::bit_cast<cudaIpcMemHandle_t>(handle), flags))
DRIVER_CALL(context, cuIpcCloseMemHandle, (CUdeviceptr pointer), via(cudaIpcCloseMemHandle, pointer))
DRIVER_CALL(context, cuIpcGetEventHandle, (CUipcEventHandle* handle, CUevent event),
            via(cudaIpcGetEventHandle, handle, event))
DRIVER_CALL(context, cuIpcOpenEventHandle, (CUevent* event, CUipcEventHandle handle),
            cudaIpcOpenEventHandle(event, std::bit_cast<cudaIpcEventHandle_t>(handle)))
// clang-format on

}  // namespace wc::cudart
