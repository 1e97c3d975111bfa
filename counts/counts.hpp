// What a launch did, as numbers. `metrics()` is the one list of their keys, units and descriptions: printers, sums
// and comparisons all walk it, so a new count costs a member here, a row there and its twin in warpcount.hpp.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace wc::counts {

struct Counts {
  uint64_t globalLoads = 0, globalStores = 0, sharedLoads = 0, sharedStores = 0;
  uint64_t constantLoads = 0, localLoads = 0, localStores = 0;
  uint64_t globalBytes = 0, sharedBytes = 0;
  uint64_t barriers = 0, barrierArrivals = 0, workgroups = 0, atomics = 0;
  uint64_t fma = 0, flops = 0, mma = 0;
  uint64_t globalLoadRequests = 0, globalStoreRequests = 0, sharedLoadRequests = 0, sharedStoreRequests = 0;
  uint64_t globalLoadSectors = 0, globalStoreSectors = 0, sharedLoadWavefronts = 0, sharedStoreWavefronts = 0;
  uint64_t bankConflicts = 0;
  uint64_t warpInstructions = 0, threadInstructions = 0, branches = 0, divergentBranches = 0;

  /// Loads and stores together.
  uint64_t globalRequests() const { return globalLoadRequests + globalStoreRequests; }
  uint64_t globalSectors() const { return globalLoadSectors + globalStoreSectors; }
  uint64_t sharedRequests() const { return sharedLoadRequests + sharedStoreRequests; }
  uint64_t sharedWavefronts() const { return sharedLoadWavefronts + sharedStoreWavefronts; }

  Counts& operator+=(const Counts& other);
  bool operator==(const Counts&) const = default;
};

struct Metric {
  std::string_view key;  ///< Its name in JSON and on the command line.
  uint64_t Counts::*member;
  std::string_view unit;  ///< In the plural.
  std::string_view description;
};

/// Every member of Counts, in the order of the reports.
std::span<const Metric> metrics();

/// Throws InputError, listing the keys, if there is none of that name.
const Metric& metricNamed(std::string_view key);

}  // namespace wc::counts
