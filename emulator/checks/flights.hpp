// cp.async. A copy may happen at any moment from its issue to the wait that covers its group, so until then it races
// with every thread, its own included, and no barrier orders it.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "emulator/exec/lane_mask.hpp"

namespace wc::checks {

/// One side of one cp.async, for all the lanes that issued it.
struct Flight {
  static constexpr uint32_t notYet = UINT32_MAX;

  /// Lanes part company only where they commit or wait apart.
  struct Part {
    exec::LaneMask lanes;
    uint32_t commits = 0;  ///< Since its issue.
    uint32_t landedAt = notYet;
  };

  uint32_t landingOf(uint32_t lane) const;
  bool isInAir() const;
  uint64_t hash() const;

  std::vector<Part> parts;
};

class Flights {
 public:
  void clear() { inAir_.clear(); }
  bool empty() const { return inAir_.empty(); }

  std::shared_ptr<const Flight> issue(const exec::LaneMask& lanes);
  void commit(const exec::LaneMask& lanes);
  /// Lands all but the newest `pendingGroups` committed groups of these lanes.
  void wait(const exec::LaneMask& lanes, uint32_t pendingGroups, uint32_t time);

 private:
  std::vector<std::shared_ptr<Flight>> inAir_;
};

}  // namespace wc::checks
