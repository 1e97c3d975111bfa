// Copies and fills. Each is a box of bytes, rows and slices; a plain one has one row.
#include <algorithm>
#include <memory>

#include "frontends/cudart/commands.hpp"

namespace wc::cudart {
namespace {

using engine::Box;
using engine::Rows;

Rows rowsAt(const void* start, size_t pitch = 0) { return {addressOf(start), pitch}; }

Rows rowsIn(const cudaPitchedPtr& volume, cudaPos corner = {}) {
  const size_t slicePitch = volume.pitch * volume.ysize;
  return {addressOf(volume.ptr) + corner.z * slicePitch + corner.y * volume.pitch + corner.x, volume.pitch, slicePitch};
}

Box boxOf(const cudaExtent& extent) { return {extent.width, extent.height, extent.depth}; }

/// A corner in an array counts texels, where one in linear memory counts bytes.
Rows rowsIn(const cudaPitchedPtr& volume, const Array* array, cudaPos corner, const Box& box) {
  if (array != nullptr) corner.x *= array->texelBytes();
  const cudaPitchedPtr whole = array != nullptr ? array->volume() : volume;
  require((array != nullptr) != (volume.ptr != nullptr));
  if (array != nullptr) require(corner.x + box.width <= whole.pitch);
  if (array != nullptr || box.depth > 1)
    require(corner.y + box.height <= whole.ysize,
            array != nullptr ? cudaErrorInvalidValue : cudaErrorInvalidPitchValue);
  return rowsIn(whole, corner);
}

/// As the runtime's manual has it under "API synchronization behavior".
bool makesHostWait(const engine::Command& command, bool isAsynchronous, const engine::Allocations& allocations) {
  const auto isOnDevice = [&](const Rows& rows) { return allocations.kindAt(rows.address) == MemoryKind::device; };
  const auto isPageable = [&](const Rows& rows) { return !allocations.kindAt(rows.address); };
  if (const auto* fill = std::get_if<engine::command::Fill>(&command)) return !isAsynchronous && !isOnDevice(fill->to);
  const auto& copy = std::get<engine::command::Copy>(command);
  const auto isOnHost = [&](const Rows& rows) {
    return !isOnDevice(rows) && allocations.kindAt(rows.address) != MemoryKind::managed;
  };
  return isAsynchronous ? isPageable(copy.to) || (isOnHost(copy.to) && isOnHost(copy.from))
                        : !isOnDevice(copy.to) || !isOnDevice(copy.from);
}

/// The caller may use pageable memory again at once, so a copy that cannot run yet needs the bytes as they are now.
void stageSource(engine::command::Copy& copy) {
  const Box& box = copy.box;
  if (box.width == 0 || box.height == 0 || box.depth == 0 || copy.from.address == 0 || copy.from.mustBeOnDevice) return;
  const auto* start = reinterpret_cast<const std::byte*>(copy.from.address);
  const auto staged = std::make_shared<std::vector<std::byte>>(
      start, start + (box.depth - 1) * copy.from.slicePitch + (box.height - 1) * copy.from.pitch + box.width);
  copy.from.address = addressOf(staged->data());
  copy.keptAlive = staged;
}

cudaError_t serveCopy(const Transfer& transfer, const Rows& to, const Rows& from, const Box& box, int kind) {
  return serveTransfer(transfer, [&](Runtime&) { return copyCommand(transfer.call, to, from, box, kind); });
}

cudaError_t serveCopy2D(const Transfer& transfer, const Rows& to, const Rows& from, const Box& box, int kind) {
  if (box.width > std::min(to.pitch, from.pitch))
    return failWith(box.height > 1 ? cudaErrorInvalidPitchValue : cudaErrorInvalidValue);
  return serveCopy(transfer, to, from, box, kind);
}

cudaError_t serveCopy3D(const Transfer& transfer, const cudaMemcpy3DParms* copy) {
  return serveTransfer(transfer, [&](Runtime& runtime) { return copyCommand(runtime, transfer.call, copy); });
}

cudaError_t serveSymbolCopy(const Transfer& transfer, cudaMemcpyKind usual, const void* symbol, const void* other,
                            size_t bytes, size_t offset, int kind) {
  return serveTransfer(transfer, [&](Runtime& runtime) {
    return symbolCopyCommand(runtime, transfer.call, usual, symbol, other, bytes, offset, kind);
  });
}

cudaError_t serveFill(const Transfer& transfer, Rows to, const Box& box, int value) {
  to.mustBeOnDevice = true;
  return serveTransfer(transfer, [&](Runtime&) {
    return engine::command::Fill{nameOfCall(transfer.call), to, box, static_cast<uint8_t>(value)};
  });
}

}  // namespace

/// As on a GPU, an end that `kind` puts on the host may lie anywhere, but one on the device must be CUDA's memory.
engine::command::Copy copyCommand(const char* call, Rows to, Rows from, const Box& box, int kind) {
  require(kind >= cudaMemcpyHostToHost && kind <= cudaMemcpyDefault, cudaErrorInvalidMemcpyDirection);
  to.mustBeOnDevice = kind == cudaMemcpyDeviceToDevice || kind == cudaMemcpyHostToDevice;
  from.mustBeOnDevice = kind == cudaMemcpyDeviceToDevice || kind == cudaMemcpyDeviceToHost;
  return {nameOfCall(call), to, from, box};
}

engine::command::Copy copyCommand(Runtime& runtime, const char* call, const cudaMemcpy3DParms* copy) {
  require(copy != nullptr);
  const auto find = [&](cudaArray_t array) { return array != nullptr ? &runtime.objects->arrays[array] : nullptr; };
  const Array *to = find(copy->dstArray), *from = find(copy->srcArray);
  Box box = boxOf(copy->extent);
  if (to != nullptr || from != nullptr) box.width *= (to != nullptr ? to : from)->texelBytes();
  return copyCommand(call, rowsIn(copy->dstPtr, to, copy->dstPos, box), rowsIn(copy->srcPtr, from, copy->srcPos, box),
                     box, copy->kind);
}

engine::command::Copy symbolCopyCommand(Runtime& runtime, const char* call, cudaMemcpyKind usual, const void* symbol,
                                        const void* other, size_t bytes, size_t offset, int kind) {
  const exec::Region& variable = runtime.registry.variable(symbol);
  require(kind == usual || kind == cudaMemcpyDeviceToDevice || kind == cudaMemcpyDefault,
          cudaErrorInvalidMemcpyDirection);
  const Rows inSymbol{runtime.device.allocations().addressIn(call, variable, offset)}, outside = rowsAt(other);
  const bool toSymbol = usual == cudaMemcpyHostToDevice;
  return copyCommand(call, toSymbol ? inSymbol : outside, toSymbol ? outside : inSymbol, {bytes}, kind);
}

engine::command::Fill fillCommand(const char* call, const cudaMemsetParams& fill) {
  require((fill.elementSize == 1 || fill.elementSize == 2 || fill.elementSize == 4) &&
          addressOf(fill.dst) % fill.elementSize == 0 && fill.width <= SIZE_MAX / 4);
  return {nameOfCall(call),
          {addressOf(fill.dst), fill.pitch, 0, true},
          {fill.width * fill.elementSize, fill.height},
          fill.value,
          static_cast<uint8_t>(fill.elementSize)};
}

cudaError_t serveTransfer(const Transfer& transfer, const std::function<engine::Command(Runtime&)>& command) {
  return serve(Needs::device, transfer.stream.value_or(nullptr), [&](Runtime& runtime) {
    const engine::StreamHandle stream = handleOf(transfer.stream.value_or(nullptr));
    engine::Device& device = runtime.device;
    engine::Command work = command(runtime);
    auto* copy = std::get_if<engine::command::Copy>(&work);
    const bool isCaptured = device.captures().of(stream) != nullptr;
    const bool waits = !isCaptured && makesHostWait(work, transfer.stream.has_value(), device.allocations());
    if (waits || (copy != nullptr && !transfer.stream)) runtime.learnResults();
    if (!waits && !isCaptured && copy != nullptr && device.hasPendingWork() &&
        !device.allocations().kindAt(copy->from.address))
      stageSource(*copy);
    const engine::VectorClock done = device.submit(stream, work);
    if (waits) runtime.waitFor(done);
  });
}

extern "C" {

cudaError_t cudaMemcpy(void* to, const void* from, size_t bytes, cudaMemcpyKind kind) {
  return serveCopy({__func__}, rowsAt(to), rowsAt(from), {bytes}, kind);
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t bytes, cudaMemcpyKind kind, cudaStream_t stream) {
  return serveCopy({__func__, stream}, rowsAt(to), rowsAt(from), {bytes}, kind);
}

cudaError_t cudaMemcpyPeer(void* to, int toDevice, const void* from, int fromDevice, size_t bytes) {
  if ((toDevice | fromDevice) != 0) return failWith(cudaErrorInvalidDevice);
  return serveCopy({__func__}, rowsAt(to), rowsAt(from), {bytes}, cudaMemcpyDeviceToDevice);
}

cudaError_t cudaMemcpyPeerAsync(void* to, int toDevice, const void* from, int fromDevice, size_t bytes,
                                cudaStream_t stream) {
  if ((toDevice | fromDevice) != 0) return failWith(cudaErrorInvalidDevice);
  return serveCopy({__func__, stream}, rowsAt(to), rowsAt(from), {bytes}, cudaMemcpyDeviceToDevice);
}

cudaError_t cudaMemcpy2D(void* to, size_t toPitch, const void* from, size_t fromPitch, size_t width, size_t height,
                         cudaMemcpyKind kind) {
  return serveCopy2D({__func__}, rowsAt(to, toPitch), rowsAt(from, fromPitch), {width, height}, kind);
}

cudaError_t cudaMemcpy2DAsync(void* to, size_t toPitch, const void* from, size_t fromPitch, size_t width, size_t height,
                              cudaMemcpyKind kind, cudaStream_t stream) {
  return serveCopy2D({__func__, stream}, rowsAt(to, toPitch), rowsAt(from, fromPitch), {width, height}, kind);
}

cudaError_t cudaMemcpy3D(const cudaMemcpy3DParms* copy) { return serveCopy3D({__func__}, copy); }

cudaError_t cudaMemcpy3DAsync(const cudaMemcpy3DParms* copy, cudaStream_t stream) {
  return serveCopy3D({__func__, stream}, copy);
}

cudaError_t cudaMemcpyToSymbol(const void* symbol, const void* from, size_t bytes, size_t offset, cudaMemcpyKind kind) {
  return serveSymbolCopy({__func__}, cudaMemcpyHostToDevice, symbol, from, bytes, offset, kind);
}

cudaError_t cudaMemcpyToSymbolAsync(const void* symbol, const void* from, size_t bytes, size_t offset,
                                    cudaMemcpyKind kind, cudaStream_t stream) {
  return serveSymbolCopy({__func__, stream}, cudaMemcpyHostToDevice, symbol, from, bytes, offset, kind);
}

cudaError_t cudaMemcpyFromSymbol(void* to, const void* symbol, size_t bytes, size_t offset, cudaMemcpyKind kind) {
  return serveSymbolCopy({__func__}, cudaMemcpyDeviceToHost, symbol, to, bytes, offset, kind);
}

cudaError_t cudaMemcpyFromSymbolAsync(void* to, const void* symbol, size_t bytes, size_t offset, cudaMemcpyKind kind,
                                      cudaStream_t stream) {
  return serveSymbolCopy({__func__, stream}, cudaMemcpyDeviceToHost, symbol, to, bytes, offset, kind);
}

cudaError_t cudaMemset(void* to, int value, size_t bytes) { return serveFill({__func__}, rowsAt(to), {bytes}, value); }

cudaError_t cudaMemsetAsync(void* to, int value, size_t bytes, cudaStream_t stream) {
  return serveFill({__func__, stream}, rowsAt(to), {bytes}, value);
}

cudaError_t cudaMemset2D(void* to, size_t pitch, int value, size_t width, size_t height) {
  return serveFill({__func__}, rowsAt(to, pitch), {width, height}, value);
}

cudaError_t cudaMemset2DAsync(void* to, size_t pitch, int value, size_t width, size_t height, cudaStream_t stream) {
  return serveFill({__func__, stream}, rowsAt(to, pitch), {width, height}, value);
}

cudaError_t cudaMemset3D(cudaPitchedPtr to, int value, cudaExtent box) {
  return serveFill({__func__}, rowsIn(to), boxOf(box), value);
}

cudaError_t cudaMemset3DAsync(cudaPitchedPtr to, int value, cudaExtent box, cudaStream_t stream) {
  return serveFill({__func__, stream}, rowsIn(to), boxOf(box), value);
}

}  // extern "C"

}  // namespace wc::cudart
