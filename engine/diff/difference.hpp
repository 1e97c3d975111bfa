// What changed between two results. A difference points into them both, so they must outlive it.
#pragma once

#include <string>
#include <vector>

#include "engine/diff/line_matching.hpp"
#include "engine/results/verdict.hpp"

namespace wc::engine {

struct Change {
  std::string key;
  uint64_t before = 0, after = 0;
};

struct LineDifference : LinePair {
  std::vector<Change> changes;
  double costBefore = 0, costAfter = 0;
  bool isTimed = false;  ///< The costs are predicted microseconds.
};

/// One stays if the line that it was on, wherever that is now, has a remark of its kind.
struct RemarkChanges {
  std::vector<const StoredRemark*> gone, added;
};

struct KernelDifference {
  const StoredKernel *before = nullptr, *after = nullptr;  ///< One is null for a kernel that came or went.
  std::vector<Change> changes;                             ///< Of the figures that both have.
  std::vector<LineDifference> lines;                       ///< Those that changed, the largest change in cost first.
  RemarkChanges remarks;
};

struct ResultDifference {
  const StoredResult &before, &after;
  std::vector<KernelDifference> kernels;  ///< In the order of `after`, and then those that went.
  RemarkChanges remarks;                  ///< On host code.
};

/// Kernels are paired by name and size. Of those left, two that are each other's only possible match are too.
ResultDifference differenceOf(const StoredResult& before, const StoredResult& after);

/// False if either ran only some of its blocks, and the other not as many of the same grid.
bool coverAlike(const KernelDifference& difference);

/// A failure for each count that rose, or one success. A kernel that the baseline lacks fails by its launches.
std::vector<Verdict> baselineVerdicts(const KernelDifference& difference, const std::string& baseline);

}  // namespace wc::engine
