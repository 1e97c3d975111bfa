// The bytes of an access that hold undefined values.
#pragma once

#include <array>

#include "emulator/exec/lane_mask.hpp"

namespace wc::checks {

/// Into a workgroup's list of where its undefined values came from.
using OriginId = uint16_t;

/// One origin for each warp, which is cheap to carry along and nearly always the only one.
using WarpOrigins = std::array<OriginId, exec::maxWarps>;

struct UndefinedBytes {
  bool empty() const { return lanes.empty(); }
  void clear() {
    if (!empty()) lanes = {};
  }
  /// A bit for each byte of the lane's access.
  uint32_t of(uint32_t lane) const { return lanes.has(lane) ? masks[lane] : 0; }
  void add(uint32_t lane, uint32_t bytes) {
    if (bytes == 0) return;
    masks[lane] = static_cast<uint16_t>(of(lane) | bytes);
    lanes.add(lane);
  }

  exec::LaneMask lanes;
  std::array<uint16_t, exec::maxLanes> masks;
  WarpOrigins origins;
};

}  // namespace wc::checks
