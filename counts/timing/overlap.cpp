#include "counts/timing/overlap.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "counts/timing/prediction.hpp"

namespace wc::counts {
namespace {

using Role = Asynchrony::Role;

void scaleSite(SiteCounts& site, double factor) {
  const auto scale = [&](uint64_t& count) { count = std::llround(static_cast<double>(count) * factor); };
  for (const Metric& metric : metrics()) scale(site.counts.*metric.member);
  scale(site.warps);
}

/// The places in shared memory that bulk loads fill in turn.
struct Ring {
  double stages = 1;
  double rounds = 1;  ///< How often a block goes through all of them.
};

/// A stage has an mbarrier of its own. In a grid of one wave it is the busiest block that counts.
Ring ringOf(std::span<const WorkgroupTrace> traces, bool isUneven) {
  Ring ring;
  double sum = 0;
  for (const WorkgroupTrace& trace : traces) {
    double rounds = 1;
    for (const auto& [place, fills] : trace.fills) rounds = std::max<double>(rounds, fills);
    for (const auto& [allocation, mbarriers] : trace.mbarriers)
      ring.stages = std::max(ring.stages, static_cast<double>(mbarriers.size()));
    ring.rounds = std::max(ring.rounds, rounds);
    sum += rounds;
  }
  if (!isUneven && !traces.empty()) ring.rounds = sum / static_cast<double>(traces.size());
  return ring;
}

class WarpOverlap {
 public:
  WarpOverlap(std::span<SiteLoad> loads, std::span<const SiteCounts> sites, const MachineCode& code,
              const Placement& placement, const Workers& workers)
      : loads_(loads), sites_(sites), code_(code), placement_(placement), workers_(workers) {}

  void run(std::span<const WorkgroupTrace> traces) {
    for (size_t site = 0; site < sites_.size(); ++site) {
      // What every block does once, such as its start, is no longer in the busiest.
      if (std::abs(turnsOf(site) - 1) < 1e-6) latencyOf(site) *= workers_.blocks / placement_.blocks;
      if (roleOf(site) != Role::product) continue;
      products_ += loads_[site].background[Limit::tensor];
      productTurns_ = std::max(productTurns_, turnsOf(site));
    }
    keepSlowestWarp();
    waitForLoads(ringOf(traces, workers_.blocks < placement_.blocks));
  }

 private:
  struct WarpTime {
    double alone = 0, queued = 0;  ///< The second is for the products of other warps.
  };

  Role roleOf(size_t site) const { return code_[sites_[site].site.instruction].asynchrony.role; }
  double& latencyOf(size_t site) const { return loads_[site].demand[Limit::latency]; }
  bool runs(size_t site, uint32_t warp) const { return (sites_[site].warpMask >> warp & 1) != 0; }
  /// In the mean block.
  double turnsOf(size_t site) const { return placement_.scale * sites_[site].issues / placement_.blocks; }

  /// In the loop of the products, the rest of a warp's work overlaps with the products of all.
  WarpTime timeOf(uint32_t warp) const {
    WarpTime time;
    double waiting = 0, between = 0;
    bool multiplies = false;
    for (size_t site = 0; site < sites_.size(); ++site) {
      if (!runs(site, warp)) continue;
      time.alone += latencyOf(site);
      if (roleOf(site) == Role::product) {
        multiplies = true;
        waiting += latencyOf(site);
      } else if (2 * turnsOf(site) > productTurns_) {
        between += latencyOf(site);
      }
    }
    if (multiplies) time.queued = std::max(0.0, overlapped(between, products_) - between - waiting);
    return time;
  }

  void keepSlowestWarp() {
    uint32_t slowest = 0;
    WarpTime longest;
    for (uint32_t warp = 0; warp < placement_.warps; ++warp) {
      const WarpTime time = timeOf(warp);
      if (time.alone + time.queued <= longest.alone + longest.queued) continue;
      slowest = warp;
      longest = time;
    }
    for (size_t site = 0; site < sites_.size(); ++site) {
      if (!runs(site, slowest)) latencyOf(site) = 0;
      if (products_ > 0) latencyOf(site) += longest.queued * loads_[site].background[Limit::tensor] / products_;
    }
  }

  /// A stage is filled, used, and only then filled again. While it is filled, the warps work on the other stages.
  void waitForLoads(const Ring& ring) {
    Demand copies;
    double latency = 0, weights = 0, working = 0, steps = ring.rounds * ring.stages;
    for (size_t site = 0; site < sites_.size(); ++site) {
      if (turnsOf(site) > 1 || roleOf(site) == Role::product) working += latencyOf(site) / workers_.blocks;
      if (loads_[site].copyLatency == 0) continue;
      copies.add(loads_[site].background, 1 / workers_.blocks);
      latency += loads_[site].background[Limit::l2Reads] * loads_[site].copyLatency;
      weights += loads_[site].background[Limit::l2Reads];
      if (roleOf(site) == Role::threadCopy) steps = std::max(steps, turnsOf(site));
    }
    if (weights == 0) return;
    const double ofEngine = std::exchange(copies[Limit::copyEngine], 0);
    const double fill = overlapped(latency / weights + ofEngine / steps,
                                   std::ranges::max(waveOf(copies, 1, workers_.busyShare).values) / steps);
    const double wait = std::max(fill, ring.rounds * fill - working * (1 - 1 / ring.stages));
    for (size_t site = 0; site < sites_.size(); ++site) {
      if (loads_[site].copyLatency != 0)
        latencyOf(site) += workers_.blocks * wait * loads_[site].background[Limit::l2Reads] / weights;
    }
  }

  std::span<SiteLoad> loads_;
  std::span<const SiteCounts> sites_;
  const MachineCode& code_;
  const Placement& placement_;
  const Workers& workers_;
  double products_ = 0;  ///< The tensor cores' cycles.
  double productTurns_ = 0;
};

}  // namespace

std::vector<SiteCounts> asEachWarpRuns(std::span<const SiteCounts> sites, const MachineCode& code) {
  std::vector<SiteCounts> steady(sites.begin(), sites.end());
  uint64_t entering = 0;
  for (SiteCounts& site : steady) {
    const Asynchrony& own = code[site.site.instruction].asynchrony;
    const uint64_t warps = site.counts.warpInstructions;
    if (!own.inWaitLoop) {
      entering = warps;
    } else if (!own.leadsToTest) {
      scaleSite(site, 0);
    } else if (warps > entering) {
      scaleSite(site, static_cast<double>(entering) / static_cast<double>(warps));
    }
    const uint64_t members = std::max(1, std::popcount(site.warpMask));
    site.issues = (site.counts.warpInstructions + members - 1) / members;
  }
  return steady;
}

Workers workersOf(const Placement& placement, double imbalance, const GpuModel& gpu) {
  // In a grid of several waves, the SMs that finish early take more blocks.
  const bool isOneWave = placement.blocks <= placement.perSm * gpu.multiprocessors;
  const double blocks = isOneWave ? placement.blocks / imbalance : placement.blocks;
  return {blocks, std::min(1.0, blocks / gpu.multiprocessors)};
}

void overlapWarps(std::span<SiteLoad> loads, std::span<const SiteCounts> sites, const MachineCode& code,
                  std::span<const WorkgroupTrace> traces, const Placement& placement, const Workers& workers) {
  WarpOverlap(loads, sites, code, placement, workers).run(traces);
}

}  // namespace wc::counts
