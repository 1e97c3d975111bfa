// A launch line by line: what each costs, how its warps' accesses lie in memory, and what is wrong with it.
// Advice holds the counts that caused it, and report/ words it. docs/explain.md gives the thresholds.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "counts/tally.hpp"

namespace wc::counts {

/// A line's loads, or its stores, that go to one buffer and cost alike: as a rule one expression, however unrolled.
struct LineAccess {
  bool isShared = false;
  uint64_t requests = 0;
  uint64_t transfers = 0;  ///< Sectors or wavefronts.
  uint64_t needed = 0;     ///< What they would be if lanes touched neighbouring elements.
  AccessSample sample;

  /// The sample is the dearest access to any one allocation, so only requests that span several can cost more.
  bool spansAllocations() const { return !isShared && transfers > sample.transfers * requests; }
};

struct Advice {
  enum class Kind : uint8_t { uncoalesced, bankConflict, divergence };
  enum class Cure : uint8_t {
    joinArrays,
    orderIndices,
    widenBlock,
    splitFields,
    swapAxes,
    spreadIndices,
    oddStride,
    swizzle,
    padRows,
    alignBranches
  };

  Kind kind{};
  Cure cure{};
  LineAccess access;  ///< The one at fault, unless it is divergence.
  uint64_t branches = 0, divergentBranches = 0;
  double activeLanes = 0;  ///< Of the whole kernel.
};

struct LineExplanation {
  SourceLine source;
  Counts counts;
  std::vector<LineAccess> accesses;  ///< The most wasteful first.
  std::vector<Advice> advice;        ///< At most one of each kind.
  bool mergeable = false;            ///< It has shared loads that ptxas can merge into wider ones.
};

/// One for each of the lines, in their order. The arguments are those of a Profile, and the launch's block.
std::vector<LineExplanation> explainLines(const Counts& total, std::span<const LineCounts> lines,
                                          std::span<const SiteCounts> sites, Dim3 block);

/// What lines are ranked by: warp instructions, sectors and wavefronts, added up. It is no time.
uint64_t costOf(const Counts& counts);

/// 0 without units.
inline double perUnit(uint64_t amount, uint64_t units) {
  return units == 0 ? 0 : static_cast<double>(amount) / static_cast<double>(units);
}

/// The mean number of lanes that take part in an instruction.
inline double activeLanesOf(const Counts& counts) {
  return perUnit(counts.threadInstructions, counts.warpInstructions);
}

}  // namespace wc::counts
