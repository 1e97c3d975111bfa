#include "emulator/checks/outlook.hpp"

namespace wc::checks {

void Knowledge::see(const Clock& clock, bool nearby, bool acquires) {
  if (clock.empty()) return;
  // The three are mostly one and the same, and stay so.
  const Clock seenBefore = seen, nearbyBefore = seenNearby;
  seen = seen.joined(clock);
  if (nearby || acquires) seenNearby = seenNearby == seenBefore ? seen : seenNearby.joined(clock);
  if (acquires) acquired = acquired == nearbyBefore ? seenNearby : acquired.joined(clock);
}

void Knowledge::join(const Knowledge& other) {
  see(other.acquired, true, true);
  if (other.seenNearby != other.acquired) see(other.seenNearby, true, false);
  if (other.seen != other.seenNearby) see(other.seen, false, false);
  const bool alike = toDevice == toWorkgroup && other.toDevice == other.toWorkgroup;
  toWorkgroup.clock = toWorkgroup.clock.joined(other.toWorkgroup.clock);
  toDevice.clock = alike ? toWorkgroup.clock : toDevice.clock.joined(other.toDevice.clock);
}

Tie Outlook::tieTo(uint32_t lane, uint64_t thread, uint32_t time) const {
  const uint32_t warp = lane / lanesPerWarp;
  if (thread / lanesPerWarp == (firstThread + lane) / lanesPerWarp && time < warpMet[warp]) return Tie::ordered;
  if (warps.empty() || !warps[warp]) return Tie::none;
  for (const auto& [lanes, knowledge] : *warps[warp]) {
    if ((lanes >> lane % lanesPerWarp & 1) == 0) continue;
    if (time < knowledge.acquired.timeOf(thread)) return Tie::ordered;
    return time < knowledge.seen.timeOf(thread) ? Tie::notAcquired : Tie::none;
  }
  return Tie::none;
}

}  // namespace wc::checks
