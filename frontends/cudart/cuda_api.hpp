// The toolkit's declarations of the runtime, which the stand-in defines and exports, and its types in the engine's
// terms.
#pragma once

#include <cstdint>
#include <optional>

#include <cuda_runtime_api.h>

#include "counts/gpus/gpu_model.hpp"
#include "engine/device/status.hpp"
#include "engine/device/streams.hpp"

namespace wc::cudart {

inline void require(bool condition, cudaError_t otherwise = cudaErrorInvalidValue) {
  engine::ensure(condition, static_cast<engine::Status>(otherwise));
}

/// Where a call puts a result.
template <class T>
T& output(T* pointer) {
  require(pointer != nullptr);
  return *pointer;
}

inline uint64_t addressOf(const void* pointer) { return reinterpret_cast<uint64_t>(pointer); }

/// Needs the runtime's lock, since a thread's own default stream is made on first use. Where nvcc's
/// --default-stream makes 0 stand for that one, it is taken for the legacy one, which promises more order and never
/// less.
engine::StreamHandle handleOf(cudaStream_t stream);

inline engine::EventHandle handleOf(cudaEvent_t event) { return engine::EventHandle{addressOf(event)}; }

/// The GPU model in the runtime's own terms.
cudaDeviceProp propertiesOf(const counts::GpuModel& model);

/// Empty for a number that is no attribute. A feature that we lack is 0.
std::optional<int> attributeOf(const counts::GpuModel& model, cudaDeviceAttr attribute);

}  // namespace wc::cudart
