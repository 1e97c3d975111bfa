#include "emulator/exec/workgroup/cluster.hpp"

#include <cstring>

#include "emulator/isa/mbarrier.hpp"

namespace wc::exec {

void Cluster::join(uint32_t rank, std::byte* shared, const LaneMask& living) { members_[rank] = {shared, &living}; }

void Cluster::leave(uint32_t rank, const Bytes& shared) {
  Member& member = members_[rank];
  hasFailed_ |= !member.living->empty();
  member.living = nullptr;
  if (members_.size() > 1) member.leftovers = shared;
  member.shared = member.leftovers.data();
}

void Cluster::arrive(Context& context, Site site) {
  members_[context.rank].arrived |= context.lanes;
  completeIfMet(context, site);
}

/// Those who were missing may have exited meanwhile.
const LaneMask& Cluster::stillWaiting(Context& context, Site site) {
  const LaneMask& arrived = members_[context.rank].arrived;
  if (!arrived.empty()) completeIfMet(context, site);
  return arrived;
}

void Cluster::completeIfMet(Context& context, Site site) {
  for (const Member& member : members_) {
    if (member.living == nullptr) continue;
    LaneMask missing = *member.living;
    missing -= member.arrived;
    if (!missing.empty()) return;
  }
  for (Member& member : members_) member.arrived = {};
  context.polling.noteChange();
  context.observers.synchronized({.site = site, .kind = Synchronization::Kind::clusterPhase, .lanes = &context.lanes});
}

uint64_t Cluster::updateMbarrier(Context& context, Site site, uint32_t peer, uint32_t offset, isa::Scalar update,
                                 uint64_t arrivals, int64_t bytes) {
  std::byte* memory = sharedOf(context, peer) + offset;
  uint64_t before = 0;
  std::memcpy(&before, memory, sizeof before);
  const uint64_t after = update(before, arrivals, static_cast<uint64_t>(bytes), 0, {});
  std::memcpy(memory, &after, sizeof after);
  if (after != before) context.polling.noteChange();

  auto& transactions = members_[peer == isa::none ? context.rank : peer].transactions;
  if (isa::Mbarrier::of(after).parity != isa::Mbarrier::of(before).parity) {
    transactions.erase(offset);
    context.observers.synchronized({.site = site,
                                    .kind = Synchronization::Kind::mbarrierPhase,
                                    .lanes = &context.lanes,
                                    .barrier = offset,
                                    .peer = peer});
  } else if (bytes != 0) {
    Transactions& phase = transactions[offset];
    (bytes > 0 ? phase.expected : phase.delivered) += std::abs(bytes);
  }
  return before;
}

Cluster::Transactions Cluster::transactionsAt(uint32_t rank, uint32_t offset) const {
  const auto found = members_[rank].transactions.find(offset);
  return found != members_[rank].transactions.end() ? found->second : Transactions{};
}

uint32_t peerOf(const Context& context, uint32_t namedRank, Site site, uint32_t lane) {
  if (namedRank == isa::none || namedRank == context.rank) return isa::none;
  if (namedRank < context.plan.clusterBlocks) return namedRank;
  context.fault(FindingKind::outOfBounds, site, lane,
                cause::AbsentBlock{cause::AbsentBlock::Reason::noSuchRank, namedRank, context.plan.clusterBlocks});
}

}  // namespace wc::exec
