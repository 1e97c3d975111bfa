#include "counts/machine/optimized_counts.hpp"

#include <cmath>

namespace wc::counts {
namespace {

void applyMerge(const SiteCounts& site, Merge merge, Counts& counts) {
  if (merge.role == Merge::Role::alone) return;
  const bool isLoad = counts.sharedLoadRequests != 0;
  (isLoad ? counts.sharedLoadWavefronts : counts.sharedStoreWavefronts) = site.mergedWavefronts;
  counts.bankConflicts = site.mergedConflicts;
  if (merge.role == Merge::Role::follows) counts.sharedLoadRequests = counts.sharedStoreRequests = 0;
}

uint64_t timesOf(uint64_t count, double factor) { return std::llround(static_cast<double>(count) * factor); }

}  // namespace

Counts optimizedCountsOf(std::span<const SiteCounts> sites, size_t index, const MachineCode& code) {
  const SiteCounts& site = sites[index];
  const MachineInstruction& machine = code[site.site.instruction];
  const Counts& ptx = site.counts;
  Counts counts = ptx;
  applyMerge(site, machine.merge, counts);
  if (machine.fusion == MachineInstruction::Fusion::sum) counts.fma = ptx.flops;
  counts.fma += timesOf(ptx.threadInstructions, machine.code.fma);

  double each = machine.code.instructions();
  // Where warps split, two more instructions mark where they join again.
  if (ptx.divergentBranches != 0 && machine.what.kind == ClassKind::branch && !machine.isPredicated &&
      machine.loopHead == ptx::none)
    each += 2;
  counts.warpInstructions = timesOf(ptx.warpInstructions, each);
  counts.threadInstructions = timesOf(ptx.threadInstructions, each);
  if (machine.isPredicated || machine.what.kind == ClassKind::leave) counts.branches = counts.divergentBranches = 0;
  if (machine.isPredicated) {
    const bool nextRan = index + 1 < sites.size() && sites[index + 1].site.instruction == site.site.instruction + 1;
    const Counts body = nextRan ? sites[index + 1].counts : Counts();
    counts.warpInstructions =
        timesOf(ptx.warpInstructions - std::min(ptx.warpInstructions, body.warpInstructions), machine.skipped);
    counts.threadInstructions =
        timesOf(ptx.threadInstructions - std::min(ptx.threadInstructions, body.threadInstructions), machine.skipped);
  }
  return counts;
}

}  // namespace wc::counts
