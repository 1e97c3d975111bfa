// How long a block takes on an SM of its own.
//
// Code falls into regions, within which ptxas starts each load as early as its operands allow. A region takes as long
// as its longest chain of results, or as its warps need to get through the pipes. A load that is used in a later region
// is waited for there. So is a wgmma or a bulk store, as far as the warp has not done other things meanwhile.
#pragma once

#include <optional>
#include <span>

#include "counts/timing/demands.hpp"

namespace wc::counts {

/// Sets the latency in each site's demand: the cycles for which all blocks together are held up by it.
/// `loads` has one for each site. Without `inLockstep`, SiteCounts::issues says nothing of what runs together.
/// Given `busyShare`, the share of the SMs that have a block, a region also waits for L2 and DRAM to serve it.
void addLatencies(std::span<SiteLoad> loads, std::span<const SiteCounts> sites, const MachineCode& code,
                  const Placement& placement, const Rates& rates, bool inLockstep, std::optional<double> busyShare);

}  // namespace wc::counts
