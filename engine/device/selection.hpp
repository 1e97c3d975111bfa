// Which launches are counted and checked.
#pragma once

#include <cstdint>
#include <deque>
#include <map>

#include "engine/device/kernel.hpp"
#include "engine/device/options.hpp"

namespace wc::engine {

struct LaunchSelection {
  std::map<const Kernel*, bool> matches;
  uint64_t matchingLaunches = 0;

  /// Call it once for each launch. `all` are the program's kernels.
  bool takesNext(const Kernel& kernel, const std::deque<Kernel>& all, const DeviceOptions& options);
};

}  // namespace wc::engine
