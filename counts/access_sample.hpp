// One warp's access, kept to show how an instruction's lanes lie in memory.
//
// Events come in no order and from any worker, so the sample is chosen by its contents alone: the costliest access
// wins, and ties are broken down to the last lane. It is thus the same for every thread count and interpreter path.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "counts/warp_cost.hpp"
#include "emulator/launch/launch.hpp"

namespace wc::counts {

struct AccessSample {
  uint32_t transfers = 0;  ///< Its sectors or wavefronts; 0 while there is no sample.
  uint32_t lanes = 0;
  uint8_t bytes = 0;  ///< Per lane.
  bool isLoad = true;
  /// Where in its sector the first active lane starts. Events tell no more of an address than that.
  uint8_t skew = 0;
  std::array<int32_t, lanesPerWarp> distances{};  ///< In bytes from the first active lane; 0 for inactive ones.
  std::string buffer;                             ///< For global memory.

  bool empty() const { return transfers == 0; }

  /// Becomes that access, which has that cost, if it makes the better sample.
  void offer(const WarpAccess& access, uint32_t cost, std::string_view bufferName);
  void offer(const AccessSample& other);

  /// Counted from the start of the lowest sector touched; 0 for inactive lanes.
  std::array<uint32_t, lanesPerWarp> addresses() const;

  bool operator==(const AccessSample&) const = default;
};

/// Active lanes go `step` bytes at a time, and if they form several runs, `jump` bytes from one run's start to the
/// next.
struct LaneStride {
  int64_t step = 0;
  uint32_t runLanes = 0;
  std::optional<int64_t> jump;
};

/// Empty if the lanes are scattered.
std::optional<LaneStride> strideOf(const AccessSample& sample);

}  // namespace wc::counts
