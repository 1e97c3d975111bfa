// Where a launch's accesses are served. The traced workgroups give each site's hit rates, its exact counts give the
// amounts, and what workgroups share follows from how much of each allocation they touch between them.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "counts/caches/trace.hpp"
#include "counts/gpus/gpu_model.hpp"
#include "counts/tally.hpp"

namespace wc::counts {

/// How a grid lies on a GPU.
struct Placement {
  double blocks = 1;
  double scale = 1;        ///< The grid's blocks for each one that was emulated.
  double perSm = 1;        ///< How many can be resident,
  double busiest = 1;      ///< and how many are.
  double warps = 1;        ///< Of a block.
  double sharedBytes = 0;  ///< Likewise.
  double registers = 32;   ///< Of a thread.
};

/// What one site asks of one memory, over the whole grid.
struct SiteTraffic {
  uint32_t site = 0;  ///< Into Profile::sites.
  Space space = Space::global;
  AccessKind kind = AccessKind::load;
  const AccessSample* sample = nullptr;

  // As in RequestTotals.
  double requests = 0, sectors = 0, lines = 0, partialLines = 0, wavefronts = 0, passes = 0, uniformPasses = 0;
  double l2Sectors = 0, l2Lines = 0, l2Requests = 0;  ///< What loads miss in L1.
  double distinctSectors = 0;                         ///< Its share of those that the grid touches.
  double coldReadSectors = 0, coldWriteSectors = 0;   ///< DRAM's traffic if L2 starts empty, and is emptied at the end.
  double warmReadSectors = 0, warmWriteSectors = 0, warmLines = 0;  ///< If the same launch has just run.
  double atomicLines = 0;       ///< Over how many lines the grid's atomics spread in that allocation,
  double hottestLineShare = 0;  ///< and the share of their passes that the busiest has.
  bool isBulk = false;
};

/// In the order of the sites. A site has several if it reaches several memories or allocations.
std::vector<SiteTraffic> trafficOf(std::span<const WorkgroupTrace> traces, std::span<const SiteCounts> sites,
                                   const Placement& placement, const GpuModel& gpu);

}  // namespace wc::counts
