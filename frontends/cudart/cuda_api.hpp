// The toolkit's declarations of the runtime, which the stand-in defines and exports.
#pragma once

#include <cuda_profiler_api.h>
#include <cuda_runtime_api.h>

namespace wc::cudart {

/// Thrown inside a call to end it with this status.
struct Failure {
  cudaError_t status;
};

inline void require(bool condition, cudaError_t otherwise = cudaErrorInvalidValue) {
  if (!condition) throw Failure{otherwise};
}

/// Where a call puts a result.
template <class T>
T& output(T* pointer) {
  require(pointer != nullptr);
  return *pointer;
}

}  // namespace wc::cudart
