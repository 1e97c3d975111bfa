// The engine's commands for the runtime's arguments. Streams, graphs and the driver's calls all take the same ones.
#pragma once

#include <optional>

#include "frontends/cudart/runtime.hpp"

namespace wc::cudart {

/// The arguments come as a pointer to each, or packed in `extra`. The kernel is null if the function is none.
engine::command::Launch launchCommand(Runtime& runtime, const void* function, const Geometry& geometry,
                                      void** arguments, void** extra = nullptr);
Geometry geometryOf(dim3 grid, dim3 block, size_t sharedBytes);
cudaError_t serveLaunch(const cudaLaunchConfig_t& config, const void* function, void** arguments, void** extra,
                        bool cooperative);

engine::command::Copy copyCommand(const char* call, engine::Rows to, engine::Rows from, const engine::Box& box,
                                  int kind);
engine::command::Copy copyCommand(Runtime& runtime, const char* call, const cudaMemcpy3DParms* copy);
/// `usual` is the kind for a copy to a symbol or for one from it, and so says which this is.
engine::command::Copy symbolCopyCommand(Runtime& runtime, const char* call, cudaMemcpyKind usual, const void* symbol,
                                        const void* other, size_t bytes, size_t offset, int kind);
engine::command::Fill fillCommand(const char* call, const cudaMemsetParams& fill);

/// The call's name, and its stream if it is asynchronous.
struct Transfer {
  const char* call;
  std::optional<cudaStream_t> stream = std::nullopt;
};

/// Submits a copy or a fill, and waits for it where CUDA does.
cudaError_t serveTransfer(const Transfer& transfer, const std::function<engine::Command(Runtime&)>& command);

/// A callback that a graph can give back.
struct HostFunction : cudaHostNodeParams {
  void operator()(engine::Status fault) const;
};

/// For a graph: the memory is set aside at once, and its address is the same at every launch.
engine::command::Allocate leaseCommand(Runtime& runtime, const char* call, size_t bytes);

}  // namespace wc::cudart
