// The finding for a workgroup that can no longer move.
#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "emulator/exec/workgroup/workgroup.hpp"

namespace wc::exec {
namespace {

std::string describeWait(const Strand& strand, const LaneMask& living) {
  if (strand.wait == Wait::barrier)
    return strand.detail == 0 ? "at a barrier" : fmt::format("at barrier {}", strand.detail);
  if (strand.wait != Wait::collective) return "for a value in memory that nobody will change";
  const uint32_t lane = strand.lanes.first(), warp = lane / lanesPerWarp;
  const auto mask = static_cast<uint32_t>(
      strand.frame->registers[strand.code().decoded->exitAs<isa::Collective>()->memberMask].at(lane));
  return fmt::format("in a warp operation whose mask, {:#010x}, names lanes that never come ({:#010x})", mask,
                     mask & living.warp(warp) & ~strand.lanes.warp(warp));
}

}  // namespace

Finding Workgroup::describeStall() {
  if (context_.workgroup != index_) enter(true);
  // Those who wait for memory or for their warp are the cause; those at a barrier only wait for them.
  std::vector<Strand> strands = strands_.parked();
  std::stable_sort(strands.begin(), strands.end(), [](const Strand& a, const Strand& b) { return a.wait > b.wait; });

  Finding finding{.kind = strands.front().wait == Wait::collective ? FindingKind::barrierDivergence
                                                                   : FindingKind::deadlock};
  std::vector<std::string> waits;
  constexpr size_t mostListed = 4;
  for (size_t index = 0; index < std::min(strands.size(), mostListed); ++index) {
    const Strand& strand = strands[index];
    finding.sites.push_back(
        context_.siteOf(strand.waitsInExit() ? strand.code().exitSite : strand.pollSite, strand.lanes.first()));
    const uint32_t threads = strand.lanes.count();
    waits.push_back(fmt::format("{} {} on line {} {}", threads, threads == 1 ? "thread waits" : "threads wait",
                                finding.sites.back().source.line, describeWait(strand, living_)));
  }
  finding.message = fmt::format("no thread can go on: {}", fmt::join(waits, "; "));
  return finding;
}

}  // namespace wc::exec
