// One worker's races in one space, folded by pair of accessors. The first case of each speaks for the rest.
#pragma once

#include <deque>
#include <unordered_map>

#include "emulator/checks/transition.hpp"

namespace wc::checks {

/// One thread's access to one byte, as the later party to a race.
struct Racer {
  Accessor accessor;
  uint32_t workgroup = 0, lane = 0;
  const exec::Region* region = nullptr;  ///< Null in shared memory.
  uint64_t offset = 0;                   ///< Into that region, or into the workgroup's shared memory.
  uint32_t elementBytes = 1;
};

/// So many more cases of a finding.
using Charges = std::vector<std::pair<Finding*, uint64_t>>;

inline void apply(const Charges& charges) {
  for (const auto& [finding, count] : charges) finding->count += count;
}

class RaceReports {
 public:
  explicit RaceReports(const exec::LaunchView& launch) : launch_(launch) {}

  /// The conflict's number among those of the later accessor. A new one starts with a count of 0.
  uint32_t numberOf(const Conflict& conflict, const Racer& later);
  Finding& at(Accessor later, uint32_t number) { return *byLater_[later.bits()][number].finding; }

  const std::deque<Finding>& findings() const { return findings_; }

 private:
  struct Entry {
    Hazard hazard;
    Accessor earlier;
    Finding* finding;
  };

  Finding describe(const Conflict& conflict, const Racer& later) const;

  const exec::LaunchView& launch_;
  std::unordered_map<uint32_t, std::vector<Entry>> byLater_;
  std::deque<Finding> findings_;
  Finding ignored_;
};

/// The variable that holds this byte of a workgroup's shared memory.
const exec::Region& sharedVariableAt(const exec::LaunchView& launch, uint64_t offset);
/// `region` is null for shared memory. PTX declares most arrays as bytes, and then the access tells what an element is.
cause::Place placeOf(const exec::LaunchView& launch, const exec::Region* region, uint64_t offset,
                     uint32_t elementBytes);
FindingSite siteOf(const exec::LaunchView& launch, uint32_t line, uint32_t workgroup, uint32_t lane);

}  // namespace wc::checks
