// Runs one of the program's launches on the emulator, and tells the parent what came of it.
#pragma once

#include "frontends/cudart/cuda_api.hpp"

namespace wc::cudart {

struct LaunchRequest {
  const void* hostFunction = nullptr;
  dim3 grid, block;
  void** arguments = nullptr;
  size_t sharedBytes = 0;
  cudaStream_t stream = nullptr;
  bool cooperative = false;
};

/// Fails only if the launch is refused. A fault in the kernel shows at the next synchronization.
cudaError_t launchKernel(const LaunchRequest& request);

}  // namespace wc::cudart
