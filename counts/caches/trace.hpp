// What a few workgroups of a launch asked of memory, in order and by cache line. It depends on no model of a GPU.
// The sample is chosen by the workgroups' numbers alone, so it is the same on any number of threads.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <set>
#include <vector>

#include "counts/access_sample.hpp"
#include "emulator/exec/observer.hpp"

namespace wc::counts {

inline constexpr uint32_t lineBytes = 128, sectorsPerLine = lineBytes / sectorBytes;

/// One request's part of one line.
struct Touch {
  uint64_t line = 0;
  uint32_t words = 0;  ///< A bit for each 4 bytes.
  uint32_t stream : 25 = 0;
  uint32_t passes : 6 = 1;  ///< Of an atomic: the most lanes on one address.
  uint32_t startsRequest : 1 = 0;
};

/// A bit for each sector that has one of these words.
inline uint32_t sectorsAmong(uint32_t words) {
  return uint32_t{(words & 0xFF) != 0} | uint32_t{(words & 0xFF00) != 0} << 1 | uint32_t{(words & 0xFF0000) != 0} << 2 |
         uint32_t{words >> 24 != 0} << 3;
}

/// Whether a sector has some of these words, but not all.
inline bool leavesGaps(uint32_t words) { return ((words ^ words >> 1) & 0x7F7F7F7F) != 0; }

struct RequestTotals {
  uint64_t elements = 0, requests = 0, sectors = 0, lines = 0;
  uint64_t partialLines = 0;  ///< Those in which a sector is touched only in part.
  uint64_t wavefronts = 0;    ///< By the rule of shared memory's banks, which L1 has too.
  /// Of atomics, how often lanes must take turns. Of constant loads, the distinct addresses.
  uint64_t passes = 0;
  uint64_t uniformPasses = 0;  ///< Those beyond the first, of requests whose lanes all have one address.
};

/// What one site asked of one allocation, or of shared, local or constant memory.
struct AccessStream {
  exec::Site site;
  Space space = Space::global;
  AccessKind kind = AccessKind::load;
  bool bypassesL1 = false;
  uint64_t allocation = 0, allocationBytes = 0;  ///< Region::id and its size, in global memory.
  RequestTotals totals;
  uint64_t skippedRequests = 0;  ///< Those after it had been traced for long enough.
  AccessSample sample;           ///< Of atomics and constant loads, of which the Tally keeps none.
  bool isBulk = false;           ///< Each request is a copy.
};

struct WorkgroupTrace {
  uint64_t workgroup = 0;
  std::vector<AccessStream> streams;
  std::vector<Touch> touches;
  /// Of bulk loads: the mbarriers that those from each allocation tell, and how often each place is filled.
  std::map<uint64_t, std::set<uint32_t>> mbarriers;
  std::map<std::pair<uint32_t, uint64_t>, uint32_t> fills;
};

class Tracer final : public exec::Analysis {
 public:
  Tracer();
  ~Tracer() override;

  exec::Interests interests() const override { return {.sampledAccesses = true}; }
  void beginLaunch(const exec::LaunchView& launch) override;
  exec::Observer& addObserver() override;

  /// Of the last launch, ascending. The first and the last workgroup that ran are among them.
  const std::vector<WorkgroupTrace>& traces() const { return traces_; }
  /// The busiest workgroup's work over the mean: that of its wgmma, or failing that of its bulk copies.
  double imbalance() const;

 private:
  class Worker;

  size_t instructions_ = 0;
  exec::SimdLevel simd_ = exec::SimdLevel::portable;
  std::vector<WorkgroupTrace> traces_;
  std::vector<uint64_t> productBytes_, copiedBytes_;  ///< For each workgroup, if the kernel has such accesses.
  std::vector<std::unique_ptr<Worker>> workers_;
};

}  // namespace wc::counts
