// The allocations that a launch has touched. Each is a copy, since a kernel may free one before its accesses are
// judged.
#pragma once

#include <atomic>
#include <cstdint>
#include <map>
#include <mutex>

#include "emulator/exec/observer.hpp"

namespace wc::checks {

struct Allocation {
  exec::Region region;
  bool isStoreTarget = false;
  bool wasWritten = false;  ///< Wholly, before the launch.

  /// The device lets go of its part when a kernel frees the allocation.
  bool stillExists() const { return region.writtenSince.use_count() > 1; }
  /// If not, a load from it can neither race nor read what nothing wrote.
  bool needsLoadsChecked() const { return isStoreTarget || !wasWritten; }
};

/// Any worker may use it.
class Allocations {
 public:
  explicit Allocations(const exec::LaunchView& launch) : launch_(launch) {}

  const Allocation& of(const exec::Region& region);
  /// The size of the store targets among them, on which the checks' memory limits rest.
  uint64_t targetBytes() const { return targetBytes_.load(std::memory_order_relaxed); }

 private:
  const exec::LaunchView& launch_;
  std::mutex mutex_;
  std::map<uint64_t, Allocation> byId_;
  std::atomic<uint64_t> targetBytes_ = 0;
};

}  // namespace wc::checks
