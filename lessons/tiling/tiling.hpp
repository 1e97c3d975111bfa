// All the runs of the tiling lesson, and the sections of its file that are written from them.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "lessons/session.hpp"
#include "lessons/tiling/load_counter.hpp"
#include "lessons/tiling/variants.hpp"

namespace wc::lessons {

inline constexpr Prose tilingProse{"tiling"};

/// Always emulated, with fused multiply-adds unless it is stale.
struct VariantRun : KernelRun {
  const Variant* variant = nullptr;
  LoadRange loads;  ///< Not taken of a stale kernel.

  // Of the emulation that rounds twice.
  kernels::Agreement roundedTwice;
  std::optional<bool> sameBitsAsNaive;
  double seconds = 0;
};

struct SizeResults {
  uint32_t n = 0;
  double referenceSeconds = 0;
  std::vector<VariantRun> runs;  ///< One for each of tilingVariants.

  const VariantRun& naive() const { return runs.front(); }
  std::span<const VariantRun> correct() const;
  std::span<const VariantRun> tiled() const { return correct().subspan(1); }
  std::span<const VariantRun> stale() const { return std::span(runs).subspan(correct().size()); }
  /// For sentences: the kernel's `label`, and as `saving` the naive kernel's global loads over its own.
  Json factsOf(const VariantRun& run) const;
};

struct LadderResults {
  KernelRuns rungs;  ///< One for each of ladderRungs, and named after it.
  KernelRun cublas;
};

struct TilingResults {
  std::vector<SizeResults> sizes;     ///< Ascending, and not empty.
  std::vector<LadderResults> ladder;  ///< The same sizes, then those that are only timed.
  KernelRuns checks;                  ///< Awkward sizes, on the GPU only.
};

// The sections of the tiling lesson's file. Readers index their rows by position, so keys, types and the order of rows
// stay as they are, and new material goes under new keys.

Json countsSection(const TilingResults& results);
Json cachesSection(const TilingResults& results);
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

}  // namespace wc::lessons
