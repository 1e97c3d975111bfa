// Makes an Estimate from what the analyses saw. One emulation serves for any number of GPU models.
#pragma once

#include <span>

#include "counts/caches/trace.hpp"
#include "counts/estimate.hpp"
#include "counts/gpus/fit.hpp"
#include "counts/tally.hpp"

namespace wc::counts {

struct Observed {
  const exec::Program& program;
  std::span<const SiteCounts> sites;  ///< From a Tally that optimizes.
  std::span<const WorkgroupTrace> traces;
  uint64_t workgroups = 1, gridBlocks = 1;  ///< At least one ran, of so many.
  bool inLockstep = true;
  double imbalance = 1;  ///< As in Tracer.
};

/// What ptxas said of the kernel, as far as it could be asked.
struct Built {
  BlockNeeds needs;
  uint32_t spillStoreBytes = 0, spillLoadBytes = 0;  ///< In the code, and not as it runs.
};

Estimate estimateOf(const Observed& observed, const Built& built, const GpuModel& gpu);

}  // namespace wc::counts
