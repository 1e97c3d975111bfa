// The driver's calls on memory, arrays and textures.
#include <algorithm>

#include "frontends/cudart/driver/driver.hpp"

namespace wc::cudart {
namespace {

constexpr std::optional<cudaStream_t> synchronous;

cudaError_t serveDriverFill(CUdeviceptr to, size_t pitch, unsigned value, unsigned valueBytes, size_t width,
                            size_t height, std::optional<cudaStream_t> stream) {
  return serveTransfer({"", stream}, [&](Runtime&) {
    return fillCommand("", {reinterpret_cast<void*>(to), pitch, value, valueBytes, width, height});
  });
}

cudaError_t serveDriverCopy(const CUDA_MEMCPY3D* given, std::optional<cudaStream_t> stream) {
  return serveTransfer({"", stream}, [&](Runtime& runtime) {
    const CUDA_MEMCPY3D& copy = output(given);
    const auto rowsOf = [&](CUmemorytype type, const void* host, CUdeviceptr device, CUarray array, size_t pitch,
                            size_t height, cudaPos corner) {
      cudaPitchedPtr volume{reinterpret_cast<void*>(type == CU_MEMORYTYPE_HOST ? addressOf(host) : device), pitch, 0,
                            height};
      if (type == CU_MEMORYTYPE_ARRAY) volume = runtime.objects->arrays[reinterpret_cast<cudaArray_t>(array)].volume();
      const size_t slicePitch = volume.pitch * volume.ysize;
      return engine::Rows{addressOf(volume.ptr) + corner.z * slicePitch + corner.y * volume.pitch + corner.x,
                          volume.pitch, slicePitch, type == CU_MEMORYTYPE_DEVICE};
    };
    return engine::command::Copy{nameOfCall(""),
                                 rowsOf(copy.dstMemoryType, copy.dstHost, copy.dstDevice, copy.dstArray, copy.dstPitch,
                                        copy.dstHeight, {copy.dstXInBytes, copy.dstY, copy.dstZ}),
                                 rowsOf(copy.srcMemoryType, copy.srcHost, copy.srcDevice, copy.srcArray, copy.srcPitch,
                                        copy.srcHeight, {copy.srcXInBytes, copy.srcY, copy.srcZ}),
                                 {copy.WidthInBytes, copy.Height, copy.Depth}};
  });
}

cudaError_t serveDriverCopy(const CUDA_MEMCPY2D* flat, std::optional<cudaStream_t> stream) {
  if (flat == nullptr) return cudaErrorInvalidValue;
  const CUDA_MEMCPY3D copy{flat->srcXInBytes,
                           flat->srcY,
                           0,
                           0,
                           flat->srcMemoryType,
                           flat->srcHost,
                           flat->srcDevice,
                           flat->srcArray,
                           nullptr,
                           flat->srcPitch,
                           0,
                           flat->dstXInBytes,
                           flat->dstY,
                           0,
                           0,
                           flat->dstMemoryType,
                           flat->dstHost,
                           flat->dstDevice,
                           flat->dstArray,
                           nullptr,
                           flat->dstPitch,
                           0,
                           flat->WidthInBytes,
                           flat->Height,
                           1};
  return serveDriverCopy(&copy, stream);
}

/// If `isLenient`, memory that is not CUDA's gives zeros.
cudaError_t readPointerAttribute(void* value, CUpointer_attribute attribute, CUdeviceptr pointer, bool isLenient) {
  return serve(Needs::device, [&](Runtime& runtime) {
    const engine::Allocations& allocations = runtime.device.allocations();
    const exec::Region* region = allocations.regionAt(pointer);
    require(value != nullptr && (region != nullptr || isLenient));
    const MemoryKind kind = allocations.kindAt(pointer).value_or(MemoryKind::device);
    const bool isOnHost = kind == MemoryKind::pinned || kind == MemoryKind::registered;
    const auto give = [&]<class T>(T found) { *static_cast<T*>(value) = region != nullptr ? found : T(); };
    switch (attribute) {
      case CU_POINTER_ATTRIBUTE_CONTEXT: return give(currentContext());
      case CU_POINTER_ATTRIBUTE_MEMORY_TYPE: return give(isOnHost ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE);
      case CU_POINTER_ATTRIBUTE_DEVICE_POINTER: return give(pointer);
      case CU_POINTER_ATTRIBUTE_HOST_POINTER:
        require(kind != MemoryKind::device || isLenient);
        return give(kind != MemoryKind::device ? pointer : 0);
      case CU_POINTER_ATTRIBUTE_IS_MANAGED: return give(unsigned{kind == MemoryKind::managed});
      case CU_POINTER_ATTRIBUTE_MAPPED: return give(1U);
      case CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL:
        *static_cast<int*>(value) = region != nullptr ? 0 : CU_DEVICE_INVALID;
        return;
      case CU_POINTER_ATTRIBUTE_BUFFER_ID: return give(region != nullptr ? region->id : 0);
      case CU_POINTER_ATTRIBUTE_RANGE_START_ADDR: return give(region != nullptr ? region->address : 0);
      case CU_POINTER_ATTRIBUTE_RANGE_SIZE: return give(region != nullptr ? region->bytes : 0);
      default: require(false, cudaErrorNotSupported);
    }
  });
}

cudaError_t readPointerAttributes(unsigned count, const CUpointer_attribute* attributes, void** values,
                                  CUdeviceptr pointer) {
  cudaError_t status = cudaSuccess;
  for (unsigned index = 0; index < count && status == cudaSuccess; ++index)
    status = readPointerAttribute(values[index], attributes[index], pointer, true);
  return status;
}

cudaError_t findAddressRange(CUdeviceptr* start, size_t* bytes, CUdeviceptr pointer) {
  return serve(Needs::device, [&](Runtime& runtime) {
    const exec::Region* region = runtime.device.allocations().regionAt(pointer);
    require(region != nullptr, cudaErrorSymbolNotFound);
    answer(start, region->address);
    answer(bytes, region->bytes);
  });
}

cudaChannelFormatDesc channelsOf(CUarray_format format, unsigned count) {
  const bool isFloating = format == CU_AD_FORMAT_HALF || format == CU_AD_FORMAT_FLOAT;
  const bool isInteger = format <= CU_AD_FORMAT_SIGNED_INT32;
  const bool hasSign = format >= CU_AD_FORMAT_SIGNED_INT8;
  const int bits = isFloating   ? static_cast<int>(format)
                   : !isInteger ? 0
                   : hasSign    ? 8 << (format - CU_AD_FORMAT_SIGNED_INT8)
                                : 4 << format;
  return {bits, count > 1 ? bits : 0, count > 2 ? bits : 0, count > 3 ? bits : 0,
          isFloating ? cudaChannelFormatKindFloat
          : hasSign  ? cudaChannelFormatKindSigned
                     : cudaChannelFormatKindUnsigned};
}

cudaError_t createArray(CUarray* array, const CUDA_ARRAY3D_DESCRIPTOR& shape) {
  const cudaChannelFormatDesc format = channelsOf(shape.Format, shape.NumChannels);
  return via(cudaMalloc3DArray, array, &format, cudaExtent{shape.Width, shape.Height, shape.Depth}, shape.Flags);
}

cudaResourceDesc resourceOf(const CUDA_RESOURCE_DESC& given) {
  cudaResourceDesc resource{static_cast<cudaResourceType>(given.resType)};
  const auto& linear = given.res.linear;
  const auto& pitched = given.res.pitch2D;
  if (given.resType == CU_RESOURCE_TYPE_LINEAR) {
    resource.res.linear = {reinterpret_cast<void*>(linear.devPtr), channelsOf(linear.format, linear.numChannels),
                           linear.sizeInBytes};
  } else if (given.resType == CU_RESOURCE_TYPE_PITCH2D) {
    resource.res.pitch2D = {reinterpret_cast<void*>(pitched.devPtr), channelsOf(pitched.format, pitched.numChannels),
                            pitched.width, pitched.height, pitched.pitchInBytes};
  } else {
    resource.res.array.array = reinterpret_cast<cudaArray_t>(given.res.array.hArray);
  }
  return resource;
}

cudaError_t createTexture(CUtexObject* texture, const CUDA_RESOURCE_DESC* given, const CUDA_TEXTURE_DESC* how,
                          const CUDA_RESOURCE_VIEW_DESC* view) {
  if (given == nullptr || how == nullptr) return cudaErrorInvalidValue;
  const cudaResourceDesc resource = resourceOf(*given);
  cudaChannelFormatDesc format = resource.res.linear.desc;
  if (resource.resType == cudaResourceTypeArray) cudaGetChannelDesc(&format, resource.res.array.array);
  // Here narrow integers become floats unless the program says otherwise.
  const bool normalizes =
      (how->flags & CU_TRSF_READ_AS_INTEGER) == 0 && format.f != cudaChannelFormatKindFloat && format.x < 32;
  cudaTextureDesc reading{.filterMode = static_cast<cudaTextureFilterMode>(how->filterMode),
                          .readMode = normalizes ? cudaReadModeNormalizedFloat : cudaReadModeElementType,
                          .sRGB = static_cast<int>(how->flags & CU_TRSF_SRGB),
                          .normalizedCoords = static_cast<int>(how->flags & CU_TRSF_NORMALIZED_COORDINATES),
                          .seamlessCubemap = static_cast<int>(how->flags & CU_TRSF_SEAMLESS_CUBEMAP)};
  std::ranges::transform(how->addressMode, reading.addressMode, respelled<cudaTextureAddressMode, CUaddress_mode>);
  std::ranges::copy(how->borderColor, reading.borderColor);
  return via(cudaCreateTextureObject, texture, &resource, &reading, view);
}

cudaError_t createSurface(CUsurfObject* surface, const CUDA_RESOURCE_DESC& given) {
  const cudaResourceDesc resource = resourceOf(given);
  return cudaCreateSurfaceObject(surface, &resource);
}

cudaMemLocation locationOf(CUmemLocation location) {
  return {static_cast<cudaMemLocationType>(location.type), location.id};
}

}  // namespace

// clang-format off
DRIVER_CALL(context, cuMemGetInfo, (size_t* free, size_t* total), cudaMemGetInfo(free, total))
DRIVER_CALL(context, cuMemAlloc, (CUdeviceptr* pointer, size_t bytes),
            bytes == 0 ? cudaErrorInvalidValue : via(cudaMalloc, pointer, bytes))
DRIVER_CALL(context, cuMemAllocPitch, (CUdeviceptr* pointer, size_t* pitch, size_t width, size_t height, unsigned),
            via(cudaMallocPitch, pointer, pitch, width, height))
DRIVER_CALL(context, cuMemAllocManaged, (CUdeviceptr* pointer, size_t bytes, unsigned flags),
            via(cudaMallocManaged, pointer, bytes, flags))
DRIVER_CALL(context, cuMemAllocHost, (void** pointer, size_t bytes), cudaMallocHost(pointer, bytes))
DRIVER_CALL(context, cuMemHostAlloc, (void** pointer, size_t bytes, unsigned flags),
            cudaHostAlloc(pointer, bytes, flags))
DRIVER_CALL(context, cuMemHostRegister, (void* pointer, size_t bytes, unsigned flags),
            cudaHostRegister(pointer, bytes, flags))
DRIVER_CALL(init, cuMemHostUnregister, (void* pointer), cudaHostUnregister(pointer))
DRIVER_CALL(init, cuMemHostGetDevicePointer, (CUdeviceptr* device, void* host, unsigned flags),
            via(cudaHostGetDevicePointer, device, host, flags))
DRIVER_CALL(init, cuMemHostGetFlags, (unsigned* flags, void* pointer), cudaHostGetFlags(flags, pointer))
DRIVER_CALL(init, cuMemFree, (CUdeviceptr pointer), via(cudaFree, pointer))
DRIVER_CALL(init, cuMemFreeHost, (void* pointer), cudaFreeHost(pointer))
DRIVER_CALL(init, cuMemGetAddressRange, (CUdeviceptr* start, size_t* bytes, CUdeviceptr pointer),
            findAddressRange(start, bytes, pointer))
DRIVER_CALL(init, cuPointerGetAttribute, (void* value, CUpointer_attribute which, CUdeviceptr pointer),
            readPointerAttribute(value, which, pointer, false))
DRIVER_CALL(init, cuPointerGetAttributes,
            (unsigned count, CUpointer_attribute* which, void** values, CUdeviceptr pointer),
            readPointerAttributes(count, which, values, pointer))
DRIVER_CALL(init, cuMemPrefetchAsync,
            (CUdeviceptr pointer, size_t bytes, CUmemLocation to, unsigned flags, CUstream stream),
            via(cudaMemPrefetchAsync, pointer, bytes, locationOf(to), flags, stream))
DRIVER_CALL(init, cuMemAdvise, (CUdeviceptr pointer, size_t bytes, CUmem_advise advice, CUmemLocation about),
            via(cudaMemAdvise, pointer, bytes, advice, locationOf(about)))

DRIVER_CALL(init, cuMemAllocAsync, (CUdeviceptr* pointer, size_t bytes, CUstream stream),
            via(cudaMallocAsync, pointer, bytes, stream))
DRIVER_CALL(init, cuMemAllocFromPoolAsync, (CUdeviceptr* pointer, size_t bytes, CUmemoryPool pool, CUstream stream),
            via(cudaMallocFromPoolAsync, pointer, bytes, pool, stream))
DRIVER_CALL(init, cuMemFreeAsync, (CUdeviceptr pointer, CUstream stream), via(cudaFreeAsync, pointer, stream))
DRIVER_CALL(init, cuDeviceGetDefaultMemPool, (CUmemoryPool* pool, CUdevice device),
            cudaDeviceGetDefaultMemPool(pool, device))
DRIVER_CALL(init, cuDeviceGetMemPool, (CUmemoryPool* pool, CUdevice device), cudaDeviceGetMemPool(pool, device))
DRIVER_CALL(init, cuDeviceSetMemPool, (CUdevice device, CUmemoryPool pool), cudaDeviceSetMemPool(device, pool))
DRIVER_CALL(init, cuMemPoolCreate, (CUmemoryPool* pool, const CUmemPoolProps* properties),
            via(cudaMemPoolCreate, pool, properties))
DRIVER_CALL(init, cuMemPoolDestroy, (CUmemoryPool pool), cudaMemPoolDestroy(pool))
DRIVER_CALL(init, cuMemPoolTrimTo, (CUmemoryPool pool, size_t bytes), cudaMemPoolTrimTo(pool, bytes))
DRIVER_CALL(init, cuMemPoolGetAttribute, (CUmemoryPool pool, CUmemPool_attribute which, void* value),
            via(cudaMemPoolGetAttribute, pool, which, value))
DRIVER_CALL(init, cuMemPoolSetAttribute, (CUmemoryPool pool, CUmemPool_attribute which, void* value),
            via(cudaMemPoolSetAttribute, pool, which, value))

DRIVER_CALL(init, cuMemcpy, (CUdeviceptr to, CUdeviceptr from, size_t bytes),
            via(cudaMemcpy, to, from, bytes, cudaMemcpyDefault))
DRIVER_CALL(init, cuMemcpyHtoD, (CUdeviceptr to, const void* from, size_t bytes),
            via(cudaMemcpy, to, from, bytes, cudaMemcpyHostToDevice))
DRIVER_CALL(init, cuMemcpyDtoH, (void* to, CUdeviceptr from, size_t bytes),
            via(cudaMemcpy, to, from, bytes, cudaMemcpyDeviceToHost))
DRIVER_CALL(init, cuMemcpyDtoD, (CUdeviceptr to, CUdeviceptr from, size_t bytes),
            via(cudaMemcpy, to, from, bytes, cudaMemcpyDeviceToDevice))
DRIVER_CALL(init, cuMemcpyAsync, (CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream stream),
            via(cudaMemcpyAsync, to, from, bytes, cudaMemcpyDefault, stream))
DRIVER_CALL(init, cuMemcpyHtoDAsync, (CUdeviceptr to, const void* from, size_t bytes, CUstream stream),
            via(cudaMemcpyAsync, to, from, bytes, cudaMemcpyHostToDevice, stream))
DRIVER_CALL(init, cuMemcpyDtoHAsync, (void* to, CUdeviceptr from, size_t bytes, CUstream stream),
            via(cudaMemcpyAsync, to, from, bytes, cudaMemcpyDeviceToHost, stream))
DRIVER_CALL(init, cuMemcpyDtoDAsync, (CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream stream),
            via(cudaMemcpyAsync, to, from, bytes, cudaMemcpyDeviceToDevice, stream))
DRIVER_CALL(init, cuMemcpy2D, (const CUDA_MEMCPY2D* copy), serveDriverCopy(copy, synchronous))
DRIVER_CALL(init, cuMemcpy2DUnaligned, (const CUDA_MEMCPY2D* copy), serveDriverCopy(copy, synchronous))
DRIVER_CALL(init, cuMemcpy2DAsync, (const CUDA_MEMCPY2D* copy, CUstream stream), serveDriverCopy(copy, stream))
DRIVER_CALL(init, cuMemcpy3D, (const CUDA_MEMCPY3D* copy), serveDriverCopy(copy, synchronous))
DRIVER_CALL(init, cuMemcpy3DAsync, (const CUDA_MEMCPY3D* copy, CUstream stream), serveDriverCopy(copy, stream))

#define DRIVER_FILLS(bits, Value) \
  DRIVER_CALL(init, cuMemsetD##bits, (CUdeviceptr to, Value value, size_t count), \
              serveDriverFill(to, 0, value, sizeof value, count, 1, synchronous)) \
  DRIVER_CALL(init, cuMemsetD##bits##Async, (CUdeviceptr to, Value value, size_t count, CUstream stream), \
              serveDriverFill(to, 0, value, sizeof value, count, 1, stream)) \
  DRIVER_CALL(init, cuMemsetD2D##bits, (CUdeviceptr to, size_t pitch, Value value, size_t width, size_t height), \
              serveDriverFill(to, pitch, value, sizeof value, width, height, synchronous)) \
  DRIVER_CALL(init, cuMemsetD2D##bits##Async, \
              (CUdeviceptr to, size_t pitch, Value value, size_t width, size_t height, CUstream stream), \
              serveDriverFill(to, pitch, value, sizeof value, width, height, stream))
DRIVER_FILLS(8, unsigned char)
DRIVER_FILLS(16, unsigned short)
DRIVER_FILLS(32, unsigned)

DRIVER_CALL(context, cuArrayCreate, (CUarray* array, const CUDA_ARRAY_DESCRIPTOR* shape),
            shape == nullptr ? cudaErrorInvalidValue : createArray(array,
                {shape->Width, shape->Height, 0, shape->Format, shape->NumChannels}))
DRIVER_CALL(context, cuArray3DCreate, (CUarray* array, const CUDA_ARRAY3D_DESCRIPTOR* shape),
            shape == nullptr ? cudaErrorInvalidValue : createArray(array, *shape))
DRIVER_CALL(init, cuArrayDestroy, (CUarray array), via(cudaFreeArray, array))
DRIVER_CALL(context, cuTexObjectCreate,
            (CUtexObject* texture, const CUDA_RESOURCE_DESC* resource, const CUDA_TEXTURE_DESC* how,
                const CUDA_RESOURCE_VIEW_DESC* view),
            createTexture(texture, resource, how, view))
DRIVER_CALL(context, cuSurfObjectCreate, (CUsurfObject* surface, const CUDA_RESOURCE_DESC* resource),
            resource == nullptr ? cudaErrorInvalidValue : createSurface(surface, *resource))
DRIVER_CALL(init, cuTexObjectDestroy, (CUtexObject texture), cudaDestroyTextureObject(texture))
DRIVER_CALL(init, cuSurfObjectDestroy, (CUsurfObject surface), cudaDestroySurfaceObject(surface))
// clang-format on

}  // namespace wc::cudart
