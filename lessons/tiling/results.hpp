// All the runs from which the tiling lesson's sections are written.
#pragma once

#include <optional>
#include <span>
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

/// `whole` adds the ladder's large and awkward sizes to those of the settings.
TilingResults runTiling(Session& session, bool whole);

}  // namespace wc::lessons
