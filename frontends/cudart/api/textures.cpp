// Arrays, and the texture and surface objects that kernels read them through. An array is a plain allocation here, with
// its rows packed.
#include <algorithm>
#include <bit>

#include "emulator/isa/texture.hpp"
#include "frontends/cudart/commands.hpp"

namespace wc::cudart {
namespace {

/// Gives the texture its format. There are one, two or four channels of one size.
isa::Texture textureOf(const cudaChannelFormatDesc& format) {
  const int channels = format.y == 0 ? 1 : format.z == 0 ? 2 : 4;
  const bool isEven =
      format.y == (channels > 1 ? format.x : 0) && format.z == (channels > 2 ? format.x : 0) && format.w == format.z;
  const bool hasSize = format.x == 32 || format.x == 16 || (format.x == 8 && format.f != cudaChannelFormatKindFloat);
  require(isEven && hasSize && format.f <= cudaChannelFormatKindFloat, cudaErrorInvalidChannelDescriptor);
  return {.format = static_cast<isa::Texture::Format>(format.f),
          .channels = static_cast<uint8_t>(channels),
          .channelBytes = static_cast<uint8_t>(format.x / 8)};
}

isa::Texture textureOf(Runtime& runtime, const char* call, const cudaResourceDesc& resource) {
  isa::Texture texture;
  const auto place = [&](const cudaChannelFormatDesc& format, const void* start, cudaExtent extent, size_t pitch) {
    texture = textureOf(format);
    require(extent.width != 0 && std::max({extent.width, extent.height, extent.depth, pitch}) <= UINT32_MAX);
    // A GPU asks for 512, but our allocations are only sure to have this much.
    constexpr uint64_t alignment = 256;
    require(addressOf(start) % alignment == 0);
    texture.address = addressOf(start);
    texture.extent = {static_cast<uint32_t>(extent.width), std::max(1U, static_cast<uint32_t>(extent.height)),
                      std::max(1U, static_cast<uint32_t>(extent.depth))};
    texture.pitch = pitch != 0 ? pitch : extent.width * texture.texelBytes();
    require(extent.width * texture.texelBytes() <= texture.pitch);
  };
  if (resource.resType == cudaResourceTypeArray) {
    const Array& array = runtime.objects->arrays[resource.res.array.array];
    place(array.format, array.volume().ptr, array.extent, 0);
  } else if (resource.resType == cudaResourceTypeLinear) {
    const auto& linear = resource.res.linear;
    if (linear.sizeInBytes == 0 && linear.devPtr != nullptr) {
      texture = textureOf(linear.desc);
      texture.address = addressOf(linear.devPtr);
      return texture;
    }
    place(linear.desc, linear.devPtr, {linear.sizeInBytes / textureOf(linear.desc).texelBytes(), 1, 1}, 0);
  } else {
    const auto& pitched = resource.res.pitch2D;
    require(resource.resType == cudaResourceTypePitch2D && pitched.pitchInBytes % 32 == 0);
    place(pitched.desc, pitched.devPtr, {pitched.width, pitched.height, 1}, pitched.pitchInBytes);
  }
  const uint64_t bytes = isa::offsetNear(texture, {INT32_MAX, INT32_MAX, INT32_MAX}) + texture.texelBytes();
  runtime.device.allocations().countCall(call);
  texture.storage = runtime.device.allocations().reach(call, {texture.address, bytes});
  return texture;
}

uint64_t publishTexture(Runtime& runtime, const isa::Texture& texture) {
  const uint64_t handle = isa::addTexture(texture);
  require(handle != 0, cudaErrorMemoryAllocation);
  runtime.objects->textures[handle] = Cleanup([handle] { isa::removeTexture(handle); });
  return handle;
}

/// A corner in an array: bytes into a row, and rows.
struct ArrayPlace {
  cudaArray_const_t array;
  size_t x, y;
};

/// An end of a copy, which is in an array or in linear memory.
using CopyEnd = std::variant<ArrayPlace, engine::Rows>;

CopyEnd linearEnd(const void* start, size_t pitch = 0) { return engine::Rows{addressOf(start), pitch}; }

/// With no height, the copy runs on from row to row.
cudaError_t serveArrayCopy(const Transfer& transfer, const CopyEnd& to, const CopyEnd& from, size_t width,
                           std::optional<size_t> height, cudaMemcpyKind kind) {
  return serveTransfer(transfer, [&](Runtime& runtime) {
    const auto rowsOf = [&](const CopyEnd& end) {
      const auto* place = std::get_if<ArrayPlace>(&end);
      if (place == nullptr) return std::get<engine::Rows>(end);
      const cudaMemcpyKind viaHost = &end == &to ? cudaMemcpyDeviceToHost : cudaMemcpyHostToDevice;
      require(kind != viaHost && kind != cudaMemcpyHostToHost, cudaErrorInvalidMemcpyDirection);
      const cudaPitchedPtr volume = runtime.objects->arrays[place->array].volume();
      require(!height || (place->x + width <= volume.pitch && place->y + *height <= volume.ysize));
      return engine::Rows{addressOf(volume.ptr) + place->y * volume.pitch + place->x, volume.pitch};
    };
    return copyCommand(transfer.call, rowsOf(to), rowsOf(from), {width, height.value_or(1)}, kind);
  });
}

bool fitsArray(const cudaDeviceProp& gpu, cudaExtent extent, unsigned flags) {
  const auto fits = [&](size_t width, size_t height, size_t depth) {
    return extent.width <= width && extent.height <= height && extent.depth <= depth;
  };
  const auto fitsAll = [&](const int* most) { return fits(most[0], most[1], most[2]); };
  if ((flags & cudaArrayCubemap) != 0)
    return fits(gpu.maxTextureCubemap, gpu.maxTextureCubemap, 6 * gpu.maxTextureCubemapLayered[1]);
  if ((flags & cudaArrayLayered) != 0) return fitsAll(gpu.maxTexture2DLayered);
  return fits(gpu.maxTexture2D[0], gpu.maxTexture2D[1], 0) || fitsAll(gpu.maxTexture3D) || fitsAll(gpu.maxTexture3DAlt);
}

cudaError_t serveArrayAllocation(const char* call, cudaArray_t* handle, const cudaChannelFormatDesc* format,
                                 cudaExtent extent, unsigned flags) {
  if (format != nullptr && format->f > cudaChannelFormatKindNone)
    return failMissingCall("an array of a packed or normalized format");
  return serve(Needs::device, [&](Runtime& runtime) {
    const uint32_t texelBytes = textureOf(output(format)).texelBytes();
    require(handle != nullptr && extent.width != 0 && flags < 2 * cudaArrayDeferredMapping &&
            fitsArray(propertiesOf(runtime.device.gpu()), extent, flags));
    require((flags & cudaArrayLayered) != 0 ? extent.depth != 0 : extent.height != 0 || extent.depth == 0);
    require((flags & cudaArrayCubemap) == 0 ||
            (extent.width == extent.height && extent.depth != 0 && extent.depth % 6 == 0));
    const uint64_t bytes =
        texelBytes * extent.width * std::max<size_t>(extent.height, 1) * std::max<size_t>(extent.depth, 1);
    *handle = const_cast<cudaArray_t>(
        runtime.objects->arrays.add({*format, extent, flags, runtime.allocate(call, MemoryKind::device, bytes)}));
  });
}

}  // namespace

extern "C" {

cudaChannelFormatDesc cudaCreateChannelDesc(int x, int y, int z, int w, cudaChannelFormatKind kind) {
  return {x, y, z, w, kind};
}

cudaError_t cudaMalloc3DArray(cudaArray_t* array, const cudaChannelFormatDesc* format, cudaExtent extent,
                              unsigned flags) {
  return serveArrayAllocation(__func__, array, format, extent, flags);
}

cudaError_t cudaMallocArray(cudaArray_t* array, const cudaChannelFormatDesc* format, size_t width, size_t height,
                            unsigned flags) {
  return serveArrayAllocation(__func__, array, format, {width, height, 0}, flags);
}

cudaError_t cudaFreeArray(cudaArray_t array) {
  void* memory = nullptr;
  const cudaError_t status = serve(Needs::device, [&](Runtime& runtime) {
    if (array == nullptr) return;
    memory = runtime.objects->arrays[array].volume().ptr;
    runtime.objects->arrays.remove(array);
  });
  return status == cudaSuccess ? cudaFree(memory) : status;
}

cudaError_t cudaArrayGetInfo(cudaChannelFormatDesc* format, cudaExtent* extent, unsigned* flags, cudaArray_t handle) {
  return serve(Needs::device, [&](Runtime& runtime) {
    const Array& array = runtime.objects->arrays[handle];
    if (format != nullptr) *format = array.format;
    if (extent != nullptr) *extent = array.extent;
    if (flags != nullptr) *flags = array.flags;
  });
}

cudaError_t cudaGetChannelDesc(cudaChannelFormatDesc* format, cudaArray_const_t array) {
  return cudaArrayGetInfo(format, nullptr, nullptr, const_cast<cudaArray_t>(array));
}

cudaError_t cudaMemcpy2DToArray(cudaArray_t to, size_t x, size_t y, const void* from, size_t pitch, size_t width,
                                size_t height, cudaMemcpyKind kind) {
  return serveArrayCopy({__func__}, ArrayPlace{to, x, y}, linearEnd(from, pitch), width, height, kind);
}

cudaError_t cudaMemcpy2DToArrayAsync(cudaArray_t to, size_t x, size_t y, const void* from, size_t pitch, size_t width,
                                     size_t height, cudaMemcpyKind kind, cudaStream_t stream) {
  return serveArrayCopy({__func__, stream}, ArrayPlace{to, x, y}, linearEnd(from, pitch), width, height, kind);
}

cudaError_t cudaMemcpy2DFromArray(void* to, size_t pitch, cudaArray_const_t from, size_t x, size_t y, size_t width,
                                  size_t height, cudaMemcpyKind kind) {
  return serveArrayCopy({__func__}, linearEnd(to, pitch), ArrayPlace{from, x, y}, width, height, kind);
}

cudaError_t cudaMemcpy2DFromArrayAsync(void* to, size_t pitch, cudaArray_const_t from, size_t x, size_t y, size_t width,
                                       size_t height, cudaMemcpyKind kind, cudaStream_t stream) {
  return serveArrayCopy({__func__, stream}, linearEnd(to, pitch), ArrayPlace{from, x, y}, width, height, kind);
}

cudaError_t cudaMemcpy2DArrayToArray(cudaArray_t to, size_t toX, size_t toY, cudaArray_const_t from, size_t x, size_t y,
                                     size_t width, size_t height, cudaMemcpyKind kind) {
  return serveArrayCopy({__func__}, ArrayPlace{to, toX, toY}, ArrayPlace{from, x, y}, width, height, kind);
}

cudaError_t cudaMemcpyToArray(cudaArray_t to, size_t x, size_t y, const void* from, size_t bytes, cudaMemcpyKind kind) {
  return serveArrayCopy({__func__}, ArrayPlace{to, x, y}, linearEnd(from), bytes, std::nullopt, kind);
}

cudaError_t cudaMemcpyToArrayAsync(cudaArray_t to, size_t x, size_t y, const void* from, size_t bytes,
                                   cudaMemcpyKind kind, cudaStream_t stream) {
  return serveArrayCopy({__func__, stream}, ArrayPlace{to, x, y}, linearEnd(from), bytes, std::nullopt, kind);
}

cudaError_t cudaMemcpyFromArray(void* to, cudaArray_const_t from, size_t x, size_t y, size_t bytes,
                                cudaMemcpyKind kind) {
  return serveArrayCopy({__func__}, linearEnd(to), ArrayPlace{from, x, y}, bytes, std::nullopt, kind);
}

cudaError_t cudaCreateTextureObject(cudaTextureObject_t* handle, const cudaResourceDesc* resource,
                                    const cudaTextureDesc* reading, const cudaResourceViewDesc* view) {
  if (view != nullptr || (reading != nullptr && (reading->sRGB != 0 || reading->seamlessCubemap != 0)))
    return failMissingCall("a texture with a view, sRGB or a seamless cube");
  const auto call = nameOfCall(__func__);
  return serve(Needs::device, [&](Runtime& runtime) {
    require(handle != nullptr && reading != nullptr);
    isa::Texture texture = textureOf(runtime, call, output(resource));
    const bool isFloating = texture.format == isa::Texture::Format::floating,
               isLinear = resource->resType == cudaResourceTypeLinear;
    texture.normalizedValues = reading->readMode == cudaReadModeNormalizedFloat;
    require(!texture.normalizedValues || (!isFloating && texture.channelBytes < 4), cudaErrorInvalidNormSetting);
    texture.filters = !isLinear && reading->filterMode == cudaFilterModeLinear;
    require(reading->filterMode != cudaFilterModeLinear || isFloating || texture.normalizedValues,
            cudaErrorInvalidFilterSetting);
    texture.normalizedCoordinates = !isLinear && reading->normalizedCoords != 0;
    std::ranges::transform(reading->addressMode, texture.edges.begin(),
                           [](int mode) { return static_cast<isa::Texture::Edge>(mode); });
    std::ranges::copy(reading->borderColor, texture.border.begin());
    *handle = publishTexture(runtime, texture);
  });
}

cudaError_t cudaCreateSurfaceObject(cudaSurfaceObject_t* handle, const cudaResourceDesc* resource) {
  const auto call = nameOfCall(__func__);
  return serve(Needs::device, [&](Runtime& runtime) {
    require(handle != nullptr && output(resource).resType == cudaResourceTypeArray);
    *handle = publishTexture(runtime, textureOf(runtime, call, *resource));
  });
}

cudaError_t cudaDestroyTextureObject(cudaTextureObject_t handle) {
  return serve(Needs::device, [&](Runtime& runtime) { runtime.objects->textures.erase(handle); });
}

cudaError_t cudaDestroySurfaceObject(cudaSurfaceObject_t handle) { return cudaDestroyTextureObject(handle); }

}  // extern "C"

}  // namespace wc::cudart
