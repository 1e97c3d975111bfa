#include "emulator/checks/async_copies.hpp"

#include <algorithm>

namespace wc::checks {

const AsyncCopies::Copy* AsyncCopies::issuedAt(uint32_t time) const {
  wasForgetful_ |= time < forgottenBefore_;
  const auto found =
      std::partition_point(copies_.begin(), copies_.end(), [&](const Copy& copy) { return copy.issuedAt < time; });
  return found != copies_.end() && found->issuedAt == time ? &*found : nullptr;
}

const AsyncCopies::Part* AsyncCopies::partOf(uint32_t time, uint32_t lane) const {
  const Copy* copy = issuedAt(time);
  if (copy == nullptr) return nullptr;
  const auto found = std::ranges::find_if(copy->parts, [&](const Part& part) { return part.lanes.has(lane); });
  return found != copy->parts.end() ? &*found : nullptr;
}

template <class Chosen, class Change>
void AsyncCopies::changeParts(size_t first, const exec::LaneMask& lanes, Chosen&& chosen, Change&& change) {
  for (size_t copy = first; copy < copies_.size(); ++copy) {
    std::vector<Part>& parts = copies_[copy].parts;
    for (size_t index = 0, count = parts.size(); index < count; ++index) {
      if (parts[index].landedAt != notYet || !chosen(parts[index])) continue;
      Part rest = parts[index];
      rest.lanes -= lanes;
      if (rest.lanes == parts[index].lanes) continue;
      parts[index].lanes &= lanes;
      change(parts[index]);
      if (!rest.lanes.empty()) parts.push_back(rest);
    }
  }
  const auto skipWhileAll = [&](size_t& index, auto&& holds) {
    while (index < copies_.size() && std::all_of(copies_[index].parts.begin(), copies_[index].parts.end(), holds))
      ++index;
  };
  skipWhileAll(firstInFlight_, [](const Part& part) { return part.landedAt != notYet; });
  skipWhileAll(firstUnsignalled_,
               [](const Part& part) { return part.landedAt != notYet || part.signalledAt != notYet; });
}

void AsyncCopies::issue(const exec::LaneMask& lanes, uint32_t time) {
  constexpr size_t mostCopies = 1 << 17;
  if (copies_.size() == mostCopies) {
    forgottenBefore_ = copies_.front().issuedAt + 1;
    copies_.pop_front();
    for (size_t* index : {&firstInFlight_, &firstUnsignalled_}) *index -= *index != 0 ? 1 : 0;
  }
  copies_.push_back({time, {{lanes}}});
}

void AsyncCopies::commit(const exec::LaneMask& lanes) {
  changeParts(
      firstInFlight_, lanes, [](const Part&) { return true; }, [](Part& part) { ++part.commits; });
}

void AsyncCopies::wait(const exec::LaneMask& lanes, uint32_t pendingGroups, uint32_t time) {
  changeParts(
      firstInFlight_, lanes, [&](const Part& part) { return part.commits > pendingGroups; },
      [&](Part& part) { part.landedAt = time; });
}

void AsyncCopies::signal(const exec::LaneMask& lanes, uint32_t time) {
  changeParts(
      firstUnsignalled_, lanes, [](const Part& part) { return part.signalledAt == notYet; },
      [&](Part& part) { part.signalledAt = time; });
}

void AsyncCopies::landAcquired(const VectorClock& acquired, uint64_t firstThread, uint32_t time) {
  const auto isAcquired = [&](const Part& part) {
    bool known = part.signalledAt != notYet;
    part.lanes.forEach([&](uint32_t lane) { known = known && part.signalledAt < acquired.timeOf(firstThread + lane); });
    return known;
  };
  changeParts(firstInFlight_, exec::LaneMask::firstLanes(exec::maxLanes), isAcquired,
              [&](Part& part) { part.landedAt = time; });
}

void AsyncCopies::forgetLanded() {
  copies_.erase(copies_.begin(), copies_.begin() + static_cast<ptrdiff_t>(firstInFlight_));
  firstUnsignalled_ -= std::exchange(firstInFlight_, 0);
}

}  // namespace wc::checks
