// The sections of the tiling lesson's file. Readers index their rows by position, so keys, types and the order of rows
// stay as they are, and new material goes under new keys.
#pragma once

#include "lessons/figures.hpp"
#include "lessons/tiling/study.hpp"

namespace wc::lessons {

report::Json sourcesSection();
report::Json countsSection(const TilingStudy& study);
report::Json correctnessSection(const TilingStudy& study, uint32_t seed);
report::Json controlsSection(Workshop& workshop);
report::Json filmSection(Workshop& workshop, const TilingStudy& study);
report::Json filmReplay(Workshop& workshop, ProductBench& bench, uint32_t tile, Dim3 workgroup);
report::Json labSection(const TilingStudy& study);
report::Json speedSection(Workshop& workshop, const TilingStudy& study);
report::Json deviceSection(const GpuSource& source, const TilingStudy& study);
report::Json ladderSection(const GpuSource& source, const TilingStudy& study);

/// The keys that say which run a row is of.
inline report::Json rowOf(const VariantRun& run) {
  return {{"n", run.trial.n}, {"kind", run.variant.kind}, {"T", run.variant.tile}};
}

inline double ratio(uint64_t above, uint64_t below) { return static_cast<double>(above) / static_cast<double>(below); }

/// Flops for each byte asked of global memory, stores included.
inline double intensityOf(const counts::Counts& counts) { return ratio(counts.flops, counts.globalBytes); }

}  // namespace wc::lessons
