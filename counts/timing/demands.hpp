// What one site's instructions and accesses ask of a GPU, at the model's rates.
#pragma once

#include <span>

#include "counts/caches/traffic.hpp"
#include "counts/machine/machine_code.hpp"
#include "counts/timing/limits.hpp"

namespace wc::counts {

/// A site's demand over the whole grid, and how long one warp waits for its result.
struct SiteLoad {
  Demand demand;
  double latency = 0;
  bool isFar = false;  ///< The result comes from memory, so the warp stops at its first use.
  /// Of an asynchronous copy or a wgmma: what it asks for while the warp goes on, and until a copy's first line lands.
  Demand background;
  double copyLatency = 0;
};

/// Of the instruction itself, which `warps` issue in all as so many machine `instructions`.
SiteLoad loadOfInstruction(const MachineInstruction& machine, const isa::Work& work, double warps, double instructions,
                           const GpuModel& gpu);

/// Adds the site's accesses to one memory. It makes so many `requests` to all of them.
void addTraffic(SiteLoad& load, const SiteTraffic& traffic, const MachineInstruction& machine, double requests,
                const GpuModel& gpu);
/// Of a bulk copy or cp.async that nobody waits for at once. `sharedBytes` are all that bulk copies move there.
void addCopies(SiteLoad& load, std::span<const SiteTraffic> traffic, double sharedBytes, const GpuModel& gpu);
void addSharedAccesses(SiteLoad& load, double wavefronts, bool isLoad, double warps, const GpuModel& gpu);

}  // namespace wc::counts
