// A block with bulk copies or wgmma, whose warps have different jobs and leave work to the background.
//
// Such a block takes as long as its slowest warp. That warp also waits while others use the tensor cores, and for
// copies that the ring of stages is too short to hide.
#pragma once

#include <span>
#include <vector>

#include "counts/timing/demands.hpp"

namespace wc::counts {

/// The same sites, free of the order in which the emulator ran the warps: `issues` is how often each of a site's warps
/// runs it, and a wait for an mbarrier tests it once.
std::vector<SiteCounts> asEachWarpRuns(std::span<const SiteCounts> sites, const MachineCode& code);

/// The blocks that do a launch's work.
struct Workers {
  double blocks = 1;     ///< As many as would do it all, if each did as much as the busiest.
  double busyShare = 1;  ///< Of the SMs.
};

/// `imbalance` is as in Tracer.
Workers workersOf(const Placement& placement, double imbalance, const GpuModel& gpu);

/// Changes the latencies that addLatencies gave to those of the workers' slowest warps.
void overlapWarps(std::span<SiteLoad> loads, std::span<const SiteCounts> sites, const MachineCode& code,
                  std::span<const WorkgroupTrace> traces, const Placement& placement, const Workers& workers);

}  // namespace wc::counts
