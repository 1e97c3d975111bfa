// What a whole workgroup's access costs, remembered for the footprints that recur.
#pragma once

#include <array>
#include <cstdint>

#include "counts/warp_cost.hpp"
#include "emulator/exec/observer.hpp"

namespace wc::counts {

/// The part of a workgroup's access that falls to one of its warps, which has a lane in it.
inline WarpAccess warpOf(const exec::Access& access, uint32_t warp) {
  return {access.base, access.offsets + warp * lanesPerWarp, access.lanes->warp(warp), access.bytes,
          access.kind == exec::Access::Kind::load};
}

struct AccessCost {
  uint32_t transfers = 0;  ///< Sectors of global memory, or wavefronts of shared memory.
  uint32_t conflicts = 0;
  uint8_t dearestWarp = 0, dearestTransfers = 0;  ///< The first warp that none exceeds.
};

/// Footprints mean something to one observer only, so each has its own cache.
class AccessCosts {
 public:
  explicit AccessCosts(exec::SimdLevel level) : level_(level), rules_(costRulesFor(level)) {}

  /// Of a global or shared access.
  AccessCost of(const exec::Access& access);

 private:
  struct Entry {
    uint64_t footprint = 0;
    uint32_t variant = 0;
    AccessCost cost;
  };
  static constexpr uint32_t slotBits = 9;

  AccessCost workOut(const exec::Access& access) const;

  exec::SimdLevel level_;
  CostRules rules_;
  std::array<Entry, size_t{1} << slotBits> entries_;
};

}  // namespace wc::counts
