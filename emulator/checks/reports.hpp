// What the checks have found, folded by instruction. The first case of each is kept to speak for the rest, and is put
// into words only when the launch is over.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <tuple>
#include <vector>

#include "emulator/checks/accessor.hpp"

namespace wc::checks {

/// One thread's part in a fault.
struct Suspect {
  Accessor accessor;
  uint64_t workgroup = 0;
  uint32_t lane = 0;
  bool isAsynchronous = false;
};

struct Incident {
  Hazard hazard = Hazard::race;
  isa::Space space = isa::Space::shared;
  const exec::Region* region = nullptr;  ///< For global memory.
  uint64_t address = 0;                  ///< Of the byte, as an Access counts.
  Suspect later;
  std::optional<Suspect> earlier;  ///< For a race.
};

struct Report {
  Incident first;
  uint64_t count = 0;  ///< Of accesses by single threads.
};

/// What one verdict adds to reports, so that it can be added again when the same thing recurs.
class Charges {
 public:
  void add(Report& report, uint64_t count = 1);
  void add(const Charges& other);
  void apply() const;

 private:
  std::vector<std::pair<Report*, uint64_t>> items_;
};

class Reports {
 public:
  /// The report that this incident belongs to, which is new if it is the first. Its count is the caller's to raise.
  Report& of(const Incident& incident);
  /// Null if there has been nothing like it.
  Report* find(const Incident& incident);

  /// Appends a finding for each report.
  void describe(const exec::LaunchView& launch, std::vector<Finding>& findings) const;

 private:
  using Key = std::tuple<Hazard, isa::Space, uint64_t, uint64_t>;
  static Key keyOf(const Incident& incident);

  std::map<Key, Report> reports_;
};

}  // namespace wc::checks
