// The finding for a workgroup that can no longer move.
#include <algorithm>

#include "emulator/exec/workgroup/workgroup.hpp"

namespace wc::exec {
namespace {

cause::Stall::Waiters describeWait(const Strand& strand, const LaneMask& living) {
  using For = cause::Stall::Waiters::For;
  const uint32_t threads = strand.lanes.count();
  if (strand.wait == Wait::barrier) return {For::barrier, threads, static_cast<uint32_t>(strand.detail)};
  if (strand.wait != Wait::collective) return {For::memory, threads};
  const uint32_t lane = strand.lanes.first(), warp = lane / lanesPerWarp;
  const auto mask = static_cast<uint32_t>(
      strand.frame->registers[strand.code().decoded->exitAs<isa::Collective>()->memberMask].at(lane));
  return {For::collective, threads, 0, mask, mask & living.warp(warp) & ~strand.lanes.warp(warp)};
}

}  // namespace

Finding Workgroup::describeStall() {
  if (context_.workgroup != index_) enter(true);
  // Those who wait for memory or for their warp are the cause; those at a barrier only wait for them.
  std::vector<Strand> strands = strands_.parked();
  std::stable_sort(strands.begin(), strands.end(), [](const Strand& a, const Strand& b) { return a.wait > b.wait; });

  Finding finding{.kind = strands.front().wait == Wait::collective ? FindingKind::barrierDivergence
                                                                   : FindingKind::deadlock};
  auto& waiters = finding.cause.emplace<cause::Stall>().waiters;
  constexpr size_t mostListed = 4;
  for (size_t index = 0; index < std::min(strands.size(), mostListed); ++index) {
    const Strand& strand = strands[index];
    finding.sites.push_back(
        context_.siteOf(strand.waitsInExit() ? strand.code().exitSite : strand.pollSite, strand.lanes.first()));
    waiters.push_back(describeWait(strand, living_));
  }
  return finding;
}

}  // namespace wc::exec
