// Runs self-contained launches of one module, from any number of host threads. Each sees what it would on a fresh
// device, but devices are used again, and with them their decoded kernels and their workers.
#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "engine/run.hpp"

namespace wc::engine {

class DevicePool {
 public:
  explicit DevicePool(std::shared_ptr<const ptx::Module> module);
  ~DevicePool();

  /// As runLaunch, for a launch that came from the binder.
  LaunchResult run(Launch& launch, const RunOptions& options);

 private:
  class Member;

  std::unique_ptr<Member> takeIdle();

  std::shared_ptr<const ptx::Module> module_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<Member>> idle_;
};

}  // namespace wc::engine
