// All the runs over which the tiling lesson's sections are written.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "lessons/tiling/fetch_census.hpp"
#include "lessons/tiling/product_bench.hpp"

namespace wc::lessons {

/// One of the lesson's first kernels.
struct Variant {
  std::string kind;  ///< "naive", "tiled" or "stale".
  uint32_t tile = 0;

  bool isNaive() const { return kind == "naive"; }
  bool isStale() const { return kind == "stale"; }
  kernels::ProductKernel kernel() const;
  counts::ClosedForm closedForm(uint32_t n) const;
  /// Products are rounded before they are added, and a stale kernel meets the stale schedule.
  engine::RunOptions roundingTwice() const;

  std::string key() const;    ///< For JSON: "tiled16", "naive".
  std::string label() const;  ///< For sentences: "tiled 16", "naive".
};

/// In the order of the rows, which readers rely on.
const std::vector<Variant>& tilingVariants();

struct VariantRun {
  Variant variant;
  Trial trial;  ///< Always has emulated counts.
  uint32_t sharedBytes = 0;
  Fetches fetches;  ///< Not taken of a stale kernel.

  // Of the run that rounds twice.
  kernels::Agreement agreement;
  std::optional<bool> sameBitsAsNaive;
  double seconds = 0;

  const counts::Counts& counts() const { return *trial.evidence.emulated; }
};

struct SizeStudy {
  uint32_t n = 0;
  double referenceSeconds = 0;
  std::vector<VariantRun> runs;  ///< One for each variant.

  const VariantRun& naive() const { return runs.front(); }
  /// All but the stale ones, which come last.
  std::span<const VariantRun> correct() const;
  std::span<const VariantRun> tiled() const { return correct().subspan(1); }
  std::span<const VariantRun> stale() const { return std::span(runs).subspan(correct().size()); }
};

struct LadderStudy {
  uint32_t n = 0;
  std::vector<Trial> rungs;  ///< One for each rung.
  Trial cublas;
};

struct TilingStudy {
  std::vector<SizeStudy> sizes;     ///< Ascending, and not empty.
  std::vector<LadderStudy> ladder;  ///< The same sizes, then those that are only timed.
  std::vector<LadderStudy> checks;  ///< Awkward sizes, on the GPU only.
};

/// `whole` adds the ladder's large and awkward sizes to those of the settings.
TilingStudy studyTiling(Workshop& workshop, bool whole);

}  // namespace wc::lessons
