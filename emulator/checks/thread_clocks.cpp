#include "emulator/checks/thread_clocks.hpp"

namespace wc::checks {

void ThreadClocks::see(const VectorClock& clock, bool nearby, bool acquires) {
  if (clock.empty()) return;
  // The three are mostly one and the same, and stay so.
  const bool nearbyIsAll = seenNearby == seen, acquiredIsNearby = acquired == seenNearby;
  seen = seen.joined(clock);
  if (nearby || acquires) seenNearby = nearbyIsAll ? seen : seenNearby.joined(clock);
  if (acquires) acquired = acquiredIsNearby ? seenNearby : acquired.joined(clock);
}

void ThreadClocks::join(const ThreadClocks& other) {
  see(other.acquired, true, true);
  if (other.seenNearby != other.acquired) see(other.seenNearby, true, false);
  if (other.seen != other.seenNearby) see(other.seen, false, false);
  const bool alike = toDevice == toWorkgroup && other.toDevice == other.toWorkgroup;
  toWorkgroup.clock = toWorkgroup.clock.joined(other.toWorkgroup.clock);
  toDevice.clock = alike ? toWorkgroup.clock : toDevice.clock.joined(other.toDevice.clock);
}

const LaneGroups& WorkgroupClocks::groupsOf(uint32_t warp) const {
  static const LaneGroups ignorant(1);
  return warp < warps.size() && warps[warp] ? *warps[warp] : ignorant;
}

}  // namespace wc::checks
