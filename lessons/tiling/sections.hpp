// The sections of the tiling lesson's file. Readers index their rows by position, so keys, types and the order of rows
// stay as they are, and new material goes under new keys.
#pragma once

#include <string>
#include <vector>

#include "lessons/tiling/problem.hpp"
#include "lessons/tiling/results.hpp"

namespace wc::lessons {

Json countsSection(const TilingResults& results);
Json correctnessSection(const TilingResults& results, uint32_t seed);
Json controlsSection(Session& session);
Json filmSection(Session& session, const TilingResults& results);

Json labSection(const TilingResults& results);
Json speedSection(Session& session, const TilingResults& results);
Json deviceSection(const GpuSource& source, const TilingResults& results);
Json ladderSection(const GpuSource& source, const TilingResults& results);

/// A row that opens with the keys that say which run it is of.
inline Json rowOf(const VariantRun& run, const Json& rest) {
  return merged({{"n", run.n}, {"kind", run.variant->name}, {"T", run.variant->tile()}}, rest);
}

/// Flops for each byte asked of global memory, stores included.
inline double intensityOf(const counts::Counts& counts) { return ratio(counts.flops, counts.globalBytes); }

/// The keys that end a row of `device` or `ladder`: the checker's, the comparisons, and the counts.
inline Json comparisonsOf(const KernelRun& run) {
  return run.deviceRow(
      "ok mismatches rowsChecked sameBitsAsEmulator matchesClosedForm matchesCounters whyBuildsDiffer counts");
}
/// Sentences on how far the GPU bore out the emulator.
std::string agreementVerdict(const std::vector<const KernelRun*>& runs);

inline constexpr uint32_t filmSize = 64, filmTile = 16;
inline constexpr Dim3 filmedWorkgroup = {1, 2, 0};
inline constexpr uint64_t filmedIndex = filmedWorkgroup.y * (filmSize / filmTile) + filmedWorkgroup.x;
/// What the filmed workgroup does under the stale schedule.
Json replayedSteps(Session& session, Problem& problem, const Variant& variant);

}  // namespace wc::lessons
