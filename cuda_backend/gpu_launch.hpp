// A launch set up on the GPU, ready to run any number of times.
//
// The launch's own buffers are the only copy of its inputs, so keepResults() must come last.
#pragma once

#include <span>
#include <vector>

#include "cuda_backend/driver.hpp"
#include "cuda_backend/gpu_module.hpp"

namespace wc::cuda {

class GpuLaunch {
 public:
  /// Copies the inputs to the GPU. Throws InputError if the launch does not suit the kernel.
  GpuLaunch(const Driver& driver, const GpuModule& module, Launch& launch);

  void queue();
  /// Queues the launch and waits for it. Throws GpuError if the kernel faults.
  void run();

  /// After a run: whether a second one might behave differently, because it would start from the first one's output.
  bool feedsOnItsOutput() const;
  void restoreInputs() const;
  void keepResults();

 private:
  /// Memory on the GPU, with what it holds when the launch starts.
  struct Area {
    cu::Address address;
    std::span<const std::byte> start;
    bool isInput;
    Buffer* result;  ///< Null for a variable that the launch does not name.
  };

  void checkArguments() const;
  void placeArguments();
  void placeVariables();
  void allowSharedMemory() const;
  void chooseCluster() const;
  [[noreturn]] void explainRefusal(int status) const;

  const Driver& driver_;
  const GpuModule& module_;
  Launch& launch_;
  cu::Function function_;
  bool cooperative_;
  std::vector<GpuAllocation> allocations_;
  std::vector<Area> areas_;
  std::vector<Scalar> values_;
  std::vector<void*> parameters_;
};

}  // namespace wc::cuda
