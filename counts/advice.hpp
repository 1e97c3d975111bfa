// A launch line by line: what each costs, how its warps' accesses lie in memory, and what is wrong with it.
// Advice holds the counts that caused it, and report/ words it. docs/explain.md gives the thresholds.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "counts/estimate.hpp"
#include "counts/tally.hpp"

namespace wc::counts {

/// A line's loads, or its stores, that go to one buffer and cost alike: as a rule one expression, however unrolled.
struct LineAccess {
  Space space = Space::global;
  AccessKind kind = AccessKind::load;
  uint64_t requests = 0;
  uint64_t transfers = 0;  ///< Sectors, wavefronts, or passes through constant memory.
  uint64_t needed = 0;     ///< What they would be if lanes touched neighbouring elements, or the same constant.
  AccessSample sample;

  // With an Estimate.
  Demand demand, waste;                     ///< The second is what would go with the transfers that are not needed.
  double sectors = 0, distinctSectors = 0;  ///< As in AccessEstimate.
  uint32_t outermostLine = 0;
  std::vector<SourceLine> callers;

  /// The sample is the dearest access to any one allocation, so only requests that span several can cost more.
  bool spansAllocations() const {
    return space == Space::global && kind != AccessKind::atomic && transfers > sample.transfers * requests;
  }
};

struct Advice {
  enum class Kind : uint8_t {
    // clang-format off
    uncoalesced, bankConflict, divergence, scatteredConstants, contendedAtomics, reuse, widerLoads, spills, idleGpu,
    division
    // clang-format on
  };
  enum class Cure : uint8_t {
    // clang-format off
    joinArrays, orderIndices, widenBlock, splitFields, swapAxes, spreadIndices, oddStride, swizzle, padRows,
    alignBranches, leaveConstantMemory, combineFirst, tile, takeSeveral, freeRegisters, moreBlocks,
    smallerBlocks, avoidDivision
    // clang-format on
  };

  Kind kind{};
  Cure cure{};
  LineAccess access;  ///< The one at fault, for advice on accesses.
  uint64_t branches = 0, divergentBranches = 0;
  double activeLanes = 0;  ///< Of the whole kernel.
  /// For spills, their bytes and their sectors. For an idle GPU, the grid's blocks and those that it could hold.
  /// For divisions, their machine instructions and all of the kernel's.
  uint64_t amount = 0, beside = 0;
  uint32_t threads = 0;  ///< Of the smaller block.
  /// The share of the predicted time that the cure would save, where the grid fills the GPU. Empty without an Estimate.
  std::optional<double> saving;
  std::vector<SourceLine> inlining;  ///< The access's own line and its callers, innermost first, if it was inlined.
};

struct LineExplanation {
  SourceLine source;
  Counts counts;
  Counts optimized;                   ///< The same as `counts` without an Estimate.
  double microseconds = 0;            ///< Its share of the predicted time.
  std::vector<LineAccess> accesses;   ///< Of the normal build, the most wasteful first.
  std::vector<Advice> advice;         ///< The most valuable first.
  bool mergeable = false;             ///< It has shared loads that ptxas merges into wider ones.
  Demand divisions;                   ///< What its integer divisions by a variable ask for,
  uint64_t divisionInstructions = 0;  ///< and their machine instructions.
};

/// One for each of the lines, in their order, and for any call that is at fault but has no counts of its own.
/// The arguments are those of a Profile, the launch's block, and its Estimate if it has one.
std::vector<LineExplanation> explainLines(const Counts& total, std::span<const LineCounts> lines,
                                          std::span<const SiteCounts> sites, Dim3 block, const Estimate* estimate);

/// What lines are ranked by without a prediction: warp instructions, sectors and wavefronts, added up. It is no time.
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
