#include "emulator/checks/allocations.hpp"

#include <algorithm>

namespace wc::checks {

const Allocation& Allocations::of(const exec::Region& region) {
  const std::lock_guard lock(mutex_);
  const auto [entry, isNew] = byId_.try_emplace(region.id);
  if (isNew) {
    const bool isTarget = launch_.storesAnywhere || std::find(launch_.storeTargets.begin(), launch_.storeTargets.end(),
                                                              &region) != launch_.storeTargets.end();
    entry->second = {region, isTarget, region.isWritten(0, region.bytes)};
    if (isTarget) targetBytes_ += region.bytes;
  }
  return entry->second;
}

}  // namespace wc::checks
