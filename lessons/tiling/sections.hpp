// The sections of the tiling lesson's file. Readers index their rows by position, so keys, types and the order of rows
// stay as they are, and new material goes under new keys.
#pragma once

#include "lessons/figures.hpp"
#include "lessons/tiling/study.hpp"

namespace wc::lessons {

Json sourcesSection();
Json countsSection(const TilingStudy& study);
Json correctnessSection(const TilingStudy& study, uint32_t seed);
Json controlsSection(Workshop& workshop);
Json filmSection(Workshop& workshop, const TilingStudy& study);
Json filmReplay(Workshop& workshop, ProductBench& bench, uint32_t tile, Dim3 workgroup);
Json labSection(const TilingStudy& study);
Json speedSection(Workshop& workshop, const TilingStudy& study);
Json deviceSection(const GpuSource& source, const TilingStudy& study);
Json ladderSection(const GpuSource& source, const TilingStudy& study);

/// The keys that say which run a row is of.
inline Json rowOf(const VariantRun& run) {
  return {{"n", run.trial.n}, {"kind", run.variant.kind}, {"T", run.variant.tile}};
}

inline double ratio(uint64_t above, uint64_t below) { return static_cast<double>(above) / static_cast<double>(below); }

/// Flops for each byte asked of global memory, stores included.
inline double intensityOf(const Counts& counts) { return ratio(counts.flops, counts.globalBytes); }

}  // namespace wc::lessons
