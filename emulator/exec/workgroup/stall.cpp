// The finding for a workgroup that can no longer move.
#include <algorithm>
#include <cstring>

#include "emulator/exec/workgroup/workgroup.hpp"
#include "emulator/isa/mbarrier.hpp"

namespace wc::exec {
namespace {

cause::Stall::Waiters describeWait(const Strand& strand, const LaneMask& living) {
  using For = cause::Stall::Waiters::For;
  const uint32_t threads = strand.lanes.count();
  if (strand.wait == Wait::barrier) return {For::barrier, threads, static_cast<uint32_t>(strand.detail)};
  const uint32_t lane = strand.lanes.first(), warp = lane / lanesPerWarp;
  const auto mask = static_cast<uint32_t>(
      strand.frame->registers[strand.code().decoded->exitAs<isa::Collective>()->memberMask].at(lane));
  return {For::collective, threads, 0, mask, mask & living.warp(warp) & ~strand.lanes.warp(warp)};
}

}  // namespace

cause::Stall::Waiters Workgroup::describePoll(const Strand& strand) const {
  using For = cause::Stall::Waiters::For;
  cause::Stall::Waiters waiters{For::memory, strand.lanes.count()};
  const uint64_t offset = reinterpret_cast<uintptr_t>(strand.pollAddress) - reinterpret_cast<uintptr_t>(shared_.data());
  for (const isa::Operation& operation : context_.plan.program.instructions[strand.pollSite.instruction].operations) {
    if (std::holds_alternative<isa::Query>(operation.action)) waiters.what = For::cluster;
    const auto* load = std::get_if<isa::Transfer>(&operation.action);
    if (load == nullptr || !load->testsMbarrier || offset >= shared_.size()) continue;
    uint64_t bits = 0;
    std::memcpy(&bits, strand.pollAddress, sizeof bits);
    const Cluster::Transactions phase = cluster_->transactionsAt(rank_, static_cast<uint32_t>(offset));
    waiters.what = For::mbarrier;
    waiters.arrivals = isa::Mbarrier::of(bits).pending;
    waiters.expectedBytes = phase.expected;
    waiters.deliveredBytes = phase.delivered;
  }
  return waiters;
}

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
    waiters.push_back(strand.waitsInExit() ? describeWait(strand, living_) : describePoll(strand));
  }
  return finding;
}

}  // namespace wc::exec
