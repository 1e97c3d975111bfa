// Copies and fills. Each is a box of bytes, rows and slices; a plain one has one row.
#include <optional>

#include "frontends/cudart/runtime.hpp"

namespace wc::cudart {
namespace {

using engine::Box;
using engine::Rows;

/// The call's name, and its stream if it is asynchronous.
struct Transfer {
  const char* call;
  std::optional<cudaStream_t> stream = std::nullopt;
};

Rows rowsAt(const void* start, size_t pitch = 0) { return {addressOf(start), pitch}; }

Rows rowsIn(const cudaPitchedPtr& volume, cudaPos corner = {}) {
  const size_t slicePitch = volume.pitch * volume.ysize;
  return {addressOf(volume.ptr) + corner.z * slicePitch + corner.y * volume.pitch + corner.x, volume.pitch, slicePitch};
}

Box boxOf(const cudaExtent& extent) { return {extent.width, extent.height, extent.depth}; }

/// As on a GPU, an end that `kind` puts on the host may lie anywhere, but one on the device must be CUDA's memory.
engine::Command copyCommand(const char* call, Rows to, Rows from, const Box& box, int kind) {
  require(kind >= cudaMemcpyHostToHost && kind <= cudaMemcpyDefault, cudaErrorInvalidMemcpyDirection);
  to.mustBeOnDevice = kind == cudaMemcpyDeviceToDevice || kind == cudaMemcpyHostToDevice;
  from.mustBeOnDevice = kind == cudaMemcpyDeviceToDevice || kind == cudaMemcpyDeviceToHost;
  return engine::command::Copy{call, to, from, box};
}

cudaError_t serveTransfer(const Transfer& transfer, const std::function<engine::Command(Runtime&)>& command) {
  cudaStream_t stream = transfer.stream.value_or(nullptr);
  return serve(transfer.stream ? Needs::device : Needs::results, stream, [&](Runtime& runtime) {
    const engine::VectorClock done = runtime.device.submit(handleOf(stream), command(runtime));
    if (!transfer.stream) runtime.device.streams().hostWaitsFor(done);
  });
}

cudaError_t serveCopy(const Transfer& transfer, const Rows& to, const Rows& from, const Box& box, int kind) {
  return serveTransfer(transfer, [&](Runtime&) { return copyCommand(transfer.call, to, from, box, kind); });
}

cudaError_t serveCopy3D(const Transfer& transfer, const cudaMemcpy3DParms* copy) {
  if (copy == nullptr) return threadErrors().last = cudaErrorInvalidValue;
  if (copy->srcArray != nullptr || copy->dstArray != nullptr) return failMissingCall("cudaMemcpy3D with an array");
  return serveCopy(transfer, rowsIn(copy->dstPtr, copy->dstPos), rowsIn(copy->srcPtr, copy->srcPos),
                   boxOf(copy->extent), copy->kind);
}

/// `usual` is the kind for a copy to a symbol or for one from it, and so says which this is.
cudaError_t serveSymbolCopy(const Transfer& transfer, cudaMemcpyKind usual, const void* symbol, const void* other,
                            size_t bytes, size_t offset, int kind) {
  return serveTransfer(transfer, [&](Runtime& runtime) {
    const exec::Region& variable = runtime.registry.variable(symbol);
    require(kind == usual || kind == cudaMemcpyDeviceToDevice || kind == cudaMemcpyDefault,
            cudaErrorInvalidMemcpyDirection);
    const Rows inSymbol{runtime.device.allocations().addressIn(transfer.call, variable, offset)},
        outside = rowsAt(other);
    const bool toSymbol = usual == cudaMemcpyHostToDevice;
    return copyCommand(transfer.call, toSymbol ? inSymbol : outside, toSymbol ? outside : inSymbol, {bytes}, kind);
  });
}

/// A fill never makes the host wait.
cudaError_t serveFill(const char* call, cudaStream_t stream, Rows to, const Box& box, int value) {
  to.mustBeOnDevice = true;
  return serveTransfer({call, stream}, [&](Runtime&) {
    return engine::command::Fill{call, to, box, static_cast<uint8_t>(value)};
  });
}

}  // namespace

extern "C" {

cudaError_t cudaMemcpy(void* to, const void* from, size_t bytes, cudaMemcpyKind kind) {
  return serveCopy({__func__}, rowsAt(to), rowsAt(from), {bytes}, kind);
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t bytes, cudaMemcpyKind kind, cudaStream_t stream) {
  return serveCopy({__func__, stream}, rowsAt(to), rowsAt(from), {bytes}, kind);
}

cudaError_t cudaMemcpy2D(void* to, size_t toPitch, const void* from, size_t fromPitch, size_t width, size_t height,
                         cudaMemcpyKind kind) {
  return serveCopy({__func__}, rowsAt(to, toPitch), rowsAt(from, fromPitch), {width, height}, kind);
}

cudaError_t cudaMemcpy2DAsync(void* to, size_t toPitch, const void* from, size_t fromPitch, size_t width, size_t height,
                              cudaMemcpyKind kind, cudaStream_t stream) {
  return serveCopy({__func__, stream}, rowsAt(to, toPitch), rowsAt(from, fromPitch), {width, height}, kind);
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

cudaError_t cudaMemset(void* to, int value, size_t bytes) {
  return serveFill(__func__, nullptr, rowsAt(to), {bytes}, value);
}

cudaError_t cudaMemsetAsync(void* to, int value, size_t bytes, cudaStream_t stream) {
  return serveFill(__func__, stream, rowsAt(to), {bytes}, value);
}

cudaError_t cudaMemset2D(void* to, size_t pitch, int value, size_t width, size_t height) {
  return serveFill(__func__, nullptr, rowsAt(to, pitch), {width, height}, value);
}

cudaError_t cudaMemset2DAsync(void* to, size_t pitch, int value, size_t width, size_t height, cudaStream_t stream) {
  return serveFill(__func__, stream, rowsAt(to, pitch), {width, height}, value);
}

cudaError_t cudaMemset3D(cudaPitchedPtr to, int value, cudaExtent box) {
  return serveFill(__func__, nullptr, rowsIn(to), boxOf(box), value);
}

cudaError_t cudaMemset3DAsync(cudaPitchedPtr to, int value, cudaExtent box, cudaStream_t stream) {
  return serveFill(__func__, stream, rowsIn(to), boxOf(box), value);
}

}  // extern "C"

}  // namespace wc::cudart
