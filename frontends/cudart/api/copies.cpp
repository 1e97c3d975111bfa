// Copies and fills. Each is a box of bytes, rows and slices; a plain one has one row.
#include <cstring>
#include <optional>

#include <fmt/format.h>

#include "frontends/cudart/runtime.hpp"

namespace wc::cudart {
namespace {

/// The call's name, and its stream if it is asynchronous.
struct Transfer {
  const char* call;
  std::optional<cudaStream_t> stream = std::nullopt;
};

struct Rows {
  const void* start;
  size_t pitch, slicePitch = 0;

  size_t offsetOf(size_t slice, size_t row) const { return slice * slicePitch + row * pitch; }
};

Rows rowsIn(const cudaPitchedPtr& volume, cudaPos corner = {}) {
  const size_t slicePitch = volume.pitch * volume.ysize;
  const auto start =
      reinterpret_cast<uintptr_t>(volume.ptr) + corner.z * slicePitch + corner.y * volume.pitch + corner.x;
  return {reinterpret_cast<const void*>(start), volume.pitch, slicePitch};
}

bool isEmptyBox(const cudaExtent& box) { return box.width == 0 || box.height == 0 || box.depth == 0; }

std::byte* reachBox(Runtime& runtime, const char* call, const Rows& rows, const cudaExtent& box, bool onDevice,
                    bool written) {
  require(box.width <= rows.pitch || box.height == 1, cudaErrorInvalidPitchValue);
  size_t inSlice = 0, bytes = 0;
  require(!__builtin_mul_overflow(box.height - 1, rows.pitch, &inSlice) &&
          !__builtin_mul_overflow(box.depth - 1, rows.slicePitch, &bytes) &&
          !__builtin_add_overflow(bytes, inSlice, &bytes) && !__builtin_add_overflow(bytes, box.width, &bytes));
  return runtime.allocations().reach(call, {rows.start, bytes, onDevice, written});
}

void writeRows(Runtime& runtime, const char* call, const Rows& rows, const cudaExtent& box, bool onDevice,
               const std::function<void(std::byte* target, size_t slice, size_t row)>& write) {
  std::byte* start = reachBox(runtime, call, rows, box, onDevice, true);
  for (size_t slice = 0; slice < box.depth; ++slice) {
    for (size_t row = 0; row < box.height; ++row) {
      write(start + rows.offsetOf(slice, row), slice, row);
      runtime.allocations().markWritten(rows.start, rows.offsetOf(slice, row), box.width);
    }
  }
}

/// As on a GPU, an end that `kind` puts on the host may lie anywhere, but one on the device must be CUDA's memory.
void copyBox(Runtime& runtime, const char* call, const Rows& to, const Rows& from, const cudaExtent& box, int kind) {
  require(kind >= cudaMemcpyHostToHost && kind <= cudaMemcpyDefault, cudaErrorInvalidMemcpyDirection);
  if (isEmptyBox(box)) return;
  const bool both = kind == cudaMemcpyDeviceToDevice;
  const std::byte* source = reachBox(runtime, call, from, box, both || kind == cudaMemcpyDeviceToHost, false);
  writeRows(runtime, call, to, box, both || kind == cudaMemcpyHostToDevice,
            [&](std::byte* target, size_t slice, size_t row) {
              std::memmove(target, source + from.offsetOf(slice, row), box.width);
            });
}

cudaError_t serveTransfer(const Transfer& transfer, const std::function<void(Runtime&)>& work) {
  return serve(transfer.stream ? Needs::device : Needs::results, [&](Runtime& runtime) {
    runtime.context().stream(transfer.stream.value_or(nullptr));
    work(runtime);
  });
}

cudaError_t serveCopy(const Transfer& transfer, const Rows& to, const Rows& from, const cudaExtent& box, int kind) {
  return serveTransfer(transfer, [&](Runtime& runtime) { copyBox(runtime, transfer.call, to, from, box, kind); });
}

cudaError_t serveCopy3D(const Transfer& transfer, const cudaMemcpy3DParms* copy) {
  if (copy == nullptr) return threadErrors().last = cudaErrorInvalidValue;
  if (copy->srcArray != nullptr || copy->dstArray != nullptr) return failMissingCall("cudaMemcpy3D with an array");
  return serveCopy(transfer, rowsIn(copy->dstPtr, copy->dstPos), rowsIn(copy->srcPtr, copy->srcPos), copy->extent,
                   copy->kind);
}

/// `usual` is the kind for a copy to a symbol or for one from it, and so says which this is.
cudaError_t serveSymbolCopy(const Transfer& transfer, cudaMemcpyKind usual, const void* symbol, const void* other,
                            size_t bytes, size_t offset, int kind) {
  return serveTransfer(transfer, [&](Runtime& runtime) {
    const exec::Region& variable = runtime.registry.variable(symbol, runtime.context().device);
    require(kind == usual || kind == cudaMemcpyDeviceToDevice || kind == cudaMemcpyDefault,
            cudaErrorInvalidMemcpyDirection);
    if (offset > variable.bytes) {
      runtime.parent.reportMistake(FindingKind::outOfBounds,
                                   fmt::format("{} starts at offset {} of '{}', which has {} bytes", transfer.call,
                                               offset, variable.name, variable.bytes));
      throw Failure{cudaErrorInvalidValue};
    }
    const Rows inSymbol{reinterpret_cast<const void*>(variable.address + offset), bytes}, outside{other, bytes};
    const bool toSymbol = usual == cudaMemcpyHostToDevice;
    copyBox(runtime, transfer.call, toSymbol ? inSymbol : outside, toSymbol ? outside : inSymbol, {bytes, 1, 1}, kind);
  });
}

/// A fill never makes the host wait.
cudaError_t serveFill(const char* call, cudaStream_t stream, const Rows& rows, const cudaExtent& box, int value) {
  return serveTransfer({call, stream}, [&](Runtime& runtime) {
    if (isEmptyBox(box)) return;
    writeRows(runtime, call, rows, box, true,
              [&](std::byte* target, size_t, size_t) { std::memset(target, value, box.width); });
  });
}

}  // namespace

extern "C" {

cudaError_t cudaMemcpy(void* to, const void* from, size_t bytes, cudaMemcpyKind kind) {
  return serveCopy({__func__}, {to, bytes}, {from, bytes}, {bytes, 1, 1}, kind);
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t bytes, cudaMemcpyKind kind, cudaStream_t stream) {
  return serveCopy({__func__, stream}, {to, bytes}, {from, bytes}, {bytes, 1, 1}, kind);
}

cudaError_t cudaMemcpy2D(void* to, size_t toPitch, const void* from, size_t fromPitch, size_t width, size_t height,
                         cudaMemcpyKind kind) {
  return serveCopy({__func__}, {to, toPitch}, {from, fromPitch}, {width, height, 1}, kind);
}

cudaError_t cudaMemcpy2DAsync(void* to, size_t toPitch, const void* from, size_t fromPitch, size_t width, size_t height,
                              cudaMemcpyKind kind, cudaStream_t stream) {
  return serveCopy({__func__, stream}, {to, toPitch}, {from, fromPitch}, {width, height, 1}, kind);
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
  return serveFill(__func__, nullptr, {to, bytes}, {bytes, 1, 1}, value);
}

cudaError_t cudaMemsetAsync(void* to, int value, size_t bytes, cudaStream_t stream) {
  return serveFill(__func__, stream, {to, bytes}, {bytes, 1, 1}, value);
}

cudaError_t cudaMemset2D(void* to, size_t pitch, int value, size_t width, size_t height) {
  return serveFill(__func__, nullptr, {to, pitch}, {width, height, 1}, value);
}

cudaError_t cudaMemset2DAsync(void* to, size_t pitch, int value, size_t width, size_t height, cudaStream_t stream) {
  return serveFill(__func__, stream, {to, pitch}, {width, height, 1}, value);
}

cudaError_t cudaMemset3D(cudaPitchedPtr to, int value, cudaExtent box) {
  return serveFill(__func__, nullptr, rowsIn(to), box, value);
}

cudaError_t cudaMemset3DAsync(cudaPitchedPtr to, int value, cudaExtent box, cudaStream_t stream) {
  return serveFill(__func__, stream, rowsIn(to), box, value);
}

}  // extern "C"

}  // namespace wc::cudart
