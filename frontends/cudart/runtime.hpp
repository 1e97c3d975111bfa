// The state behind the CUDA runtime's calls, and the one way in to it.
//
// All work is done inside the call that asks for it, which is one of the orders that streams allow. Only its effects
// on the host wait, as they do with a GPU: a kernel's fault and its printf come out at the next synchronization.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "base/progress.hpp"
#include "emulator/exec/device.hpp"
#include "frontends/cudart/allocations.hpp"
#include "frontends/cudart/cuda_api.hpp"
#include "frontends/cudart/parent.hpp"
#include "frontends/cudart/registry.hpp"

namespace wc::cudart {

struct Stream {
  unsigned flags = 0;
  int priority = 0;
};

struct Event {
  bool keepsTime = true;
  std::optional<std::chrono::steady_clock::time_point> recordedAt;
};

/// What cudaDeviceReset discards.
struct Context {
  Context(Parent& parent, uint64_t memoryBytes) : allocations(device.memory(), parent, memoryBytes) {}

  /// Whether it is a default stream, or one that the program made and still has.
  bool hasStream(cudaStream_t handle) const;
  /// These two fail with cudaErrorInvalidResourceHandle.
  Stream stream(cudaStream_t handle) const;
  Event& event(cudaEvent_t handle);

  exec::Device device;
  Allocations allocations;
  std::map<cudaStream_t, Stream> streams;
  std::map<cudaEvent_t, Event> events;
  std::map<cudaLimit, size_t> limits;
  unsigned flags = 0;
  cudaFuncCache cachePreference = cudaFuncCachePreferNone;
  cudaError_t fault = cudaSuccess;  ///< Of a kernel. Nothing runs after it.
  bool faultIsKnown = false;        ///< A synchronization has met it, and from then on every use of the device fails.
};

class Runtime {
 public:
  Runtime();

  Context& context() { return *context_; }
  Allocations& allocations() { return context_->allocations; }
  void reset();

  /// Passes on what kernels have printed, and fails with a kernel's fault.
  void synchronize();
  void print(const std::string& text);
  void flushPrinted();

  /// A handle that no stream or event has had.
  template <class Handle>
  Handle newHandle() {
    return reinterpret_cast<Handle>(lastHandle_ += alignof(std::max_align_t));
  }

  Parent parent;
  Registry registry;
  cli::ProgressLine progress;
  uint64_t launches = 0, matchingLaunches = 0;
  const std::chrono::steady_clock::time_point startedAt = std::chrono::steady_clock::now();

 private:
  std::unique_ptr<Context> context_;
  std::string printed_;
  uintptr_t lastHandle_ = 0x1000;
};

/// How a call stands to a kernel's fault.
enum class Needs : uint8_t {
  nothing,  ///< It works all the same.
  device,   ///< It fails once the fault is known.
  results,  ///< It waits for the device, and so makes the fault known.
};

/// Does the work of one call, with the runtime locked, and gives its status. A failure becomes the thread's last error.
cudaError_t serve(Needs needs, const std::function<void(Runtime&)>& work);

struct ThreadErrors {
  cudaError_t last = cudaSuccess;
  bool hasRefusedLaunch = false;  ///< Since the thread last asked for its error.
};

ThreadErrors& threadErrors();

/// For a call that we lack: names it, and fails.
cudaError_t failMissingCall(const char* name);

}  // namespace wc::cudart
