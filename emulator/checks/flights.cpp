#include "emulator/checks/flights.hpp"

#include <algorithm>

#include "emulator/checks/accessor.hpp"

namespace wc::checks {
namespace {

/// Calls `change` on the parts in the air with `leastCommits` or more, split so that only `lanes` change.
template <class Change>
void changeParts(Flight& flight, const exec::LaneMask& lanes, uint64_t leastCommits, Change&& change) {
  for (size_t index = 0, count = flight.parts.size(); index < count; ++index) {
    Flight::Part rest = flight.parts[index];
    if (rest.landedAt != Flight::notYet || rest.commits < leastCommits) continue;
    rest.lanes -= lanes;
    if (rest.lanes == flight.parts[index].lanes) continue;
    flight.parts[index].lanes &= lanes;
    change(flight.parts[index]);
    if (!rest.lanes.empty()) flight.parts.push_back(rest);
  }
}

}  // namespace

uint32_t Flight::landingOf(uint32_t lane) const {
  return std::find_if(parts.begin(), parts.end(), [&](const Part& part) { return part.lanes.has(lane); })->landedAt;
}

bool Flight::isInAir() const {
  return std::any_of(parts.begin(), parts.end(), [](const Part& part) { return part.landedAt == notYet; });
}

uint64_t Flight::hash() const {
  uint64_t folded = 0;
  for (const Part& part : parts) {
    if (part.landedAt == notYet) folded = foldIn(foldIn(folded, part.commits), part.lanes);
  }
  return folded;
}

std::shared_ptr<const Flight> Flights::issue(const exec::LaneMask& lanes) {
  return inAir_.emplace_back(std::make_shared<Flight>(Flight{{{lanes}}}));
}

void Flights::commit(const exec::LaneMask& lanes) {
  for (const auto& flight : inAir_) changeParts(*flight, lanes, 0, [](Flight::Part& part) { ++part.commits; });
}

void Flights::wait(const exec::LaneMask& lanes, uint32_t pendingGroups, uint32_t time) {
  for (const auto& flight : inAir_) {
    changeParts(*flight, lanes, uint64_t{pendingGroups} + 1, [&](Flight::Part& part) { part.landedAt = time; });
  }
  std::erase_if(inAir_, [](const auto& flight) { return !flight->isInAir(); });
}

}  // namespace wc::checks
