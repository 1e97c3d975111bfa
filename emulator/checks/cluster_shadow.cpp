#include "emulator/checks/cluster_shadow.hpp"

#include <algorithm>

#include "emulator/exec/workgroup/cluster.hpp"

namespace wc::checks {
namespace {

using Absence = cause::AbsentBlock::Reason;

constexpr uint32_t clusterCellBytes = 16, wholeCell = 0xffff;

uint32_t bytesInCell(uint64_t offset, uint32_t bytes) { return ((1U << bytes) - 1) << offset % clusterCellBytes; }

bool canConflict(const ClusterAccess& a, const ClusterAccess& b) {
  return (a.writes() || b.writes()) && !(a.isStrong && b.isStrong);
}

}  // namespace

void ClusterShadow::join(uint32_t rank, HappensBefore& order, const AsyncCopies& threadCopies, SharedShadow& own) {
  order_.join(rank, order, threadCopies);
  blocks_[rank].own = &own;
  blocks_[rank].cells.resize(launch_.sharedBytes / clusterCellBytes + 1);
}

void ClusterShadow::leave(uint32_t rank, FindingSet& findings) {
  for (const auto& [key, visitor] : blocks_[rank].visitors) {
    if (cluster_->hasFailed() || order_.hasArrived(*visitor.record, visitor.firstLane(), rank)) continue;
    reportAbsent(*visitor.record, visitor.firstLane(), rank, Absence::mayHaveExited);
  }
  blocks_[rank] = {.hasExited = true};
  order_[rank].order = nullptr;
  for (auto& [key, finding] : std::exchange(findings_, {})) findings.add(std::move(finding));
}

std::shared_ptr<ClusterShadow::Record> ClusterShadow::issue(const exec::Context& context, exec::Site site,
                                                            const exec::LaneMask& lanes, cause::AsyncRace::Party party,
                                                            uint32_t mbarrierRank, uint32_t mbarrier) {
  cluster_ = context.cluster;
  auto record =
      std::make_shared<Record>(Record{order_.issue(context.rank, site, lanes, party, mbarrierRank, mbarrier)});
  record->line = launch_.instructions[site.blame].line;
  record->isStrong = party.kind == AccessKind::atomic;
  return record;
}

bool ClusterShadow::visit(uint32_t rank, const std::shared_ptr<Record>& record, const exec::LaneMask& lanes) {
  if (rank == record->rank) return true;
  Block& block = blocks_[rank];
  for (const uint32_t warp : exec::SetBits(lanes.warps())) {
    const Entry visitor{record, lanes.warp(warp), 0, static_cast<uint8_t>(warp)};
    const uint32_t early = visitor.lanes & ~order_.lanesAfterStart(rank, record->rank, warp, visitor.lanes);
    if (early != 0) {
      reportAbsent(*record, warp * lanesPerWarp + *exec::SetBits(early), rank, Absence::mayNotHaveStarted);
    } else if (block.hasExited) {
      reportAbsent(*record, visitor.firstLane(), rank, Absence::mayHaveExited);
    } else {
      block.visitors[{record->line, record->rank, warp}] = visitor;
    }
  }
  return block.own != nullptr;
}

void ClusterShadow::accessed(const exec::Access& access) {
  // An mbarrier's own traffic can only race with the store that makes it, and a test of it is always its own block's.
  const bool arrives = access.kind == AccessKind::atomic && access.atomic == isa::AtomicKind::arrive;
  if (access.testsMbarrier || (arrives && access.peer == isa::none)) return;
  const uint32_t rank = access.peer != isa::none ? access.peer : access.context->rank;
  const auto mbarrier =
      static_cast<uint32_t>(arrives ? access.base + access.offsets[access.lanes->first()] : isa::none);
  const std::shared_ptr<Record> record =
      issue(*access.context, access.site, *access.lanes,
            {access.asynchronous ? Agent::threadCopy : Agent::thread, access.kind}, rank, mbarrier);
  record->isStrong = access.order != isa::Order::weak;
  if (!visit(rank, record, *access.lanes)) return;

  Block& block = blocks_[rank];
  access.lanes->forEach([&](uint32_t lane) {
    const uint64_t offset = access.base + access.offsets[lane];
    checkThread(rank, *record, lane, offset, access.bytes, access.bytes / access.elements);
    if (!arrives) remember(block.cells[offset / clusterCellBytes], record, lane, bytesInCell(offset, access.bytes));
    if (rank != record->rank && access.kind == AccessKind::store) block.own->define(access, offset, access.bytes);
  });
}

void ClusterShadow::checkThread(uint32_t rank, const ClusterAccess& later, uint32_t lane, uint64_t offset,
                                uint32_t bytes, uint32_t elementBytes) {
  for (const Entry& entry : blocks_[rank].cells[offset / clusterCellBytes]) {
    const Record& earlier = *entry.record;
    const bool staysInBlock = earlier.rank == rank && later.rank == rank && !earlier.isAsyncProxy() && later.token == 0;
    if (staysInBlock || (entry.bytes & bytesInCell(offset, bytes)) == 0 || !canConflict(earlier, later)) continue;
    for (const uint32_t bit : exec::SetBits(entry.lanes)) {
      const uint32_t other = entry.warp * lanesPerWarp + bit;
      if (order_.lanesAfter(earlier, other, later.rank, lane / lanesPerWarp, 1U << lane % lanesPerWarp) != 0) continue;
      reportRace(earlier, other, later, lane, false, offset, elementBytes);
      break;
    }
  }
}

uint32_t ClusterShadow::accessed(const exec::BulkAccess& access) {
  const exec::Context& context = *access.context;
  const uint32_t rank = access.peer != isa::none ? access.peer : context.rank, lane = access.lanes->first();
  const uint32_t mbarrierRank = access.mbarrierPeer != isa::none ? access.mbarrierPeer : context.rank;
  const std::shared_ptr<Record> record =
      issue(context, access.site, *access.lanes,
            {access.product != nullptr ? Agent::product : Agent::bulkCopy, access.kind}, mbarrierRank, access.mbarrier);
  if (!visit(rank, record, *access.lanes)) return record->time;

  Block& block = blocks_[rank];
  if (record->writes() && access.mbarrier != isa::none && mbarrierRank == rank) {
    ClusterAccess delivery = *record;
    delivery.party.kind = AccessKind::atomic;
    delivery.isStrong = true;
    checkThread(rank, delivery, lane, access.mbarrier, sizeof(uint64_t), sizeof(uint64_t));
  }
  const exec::Access place{.site = access.site, .context = access.context};
  for (const auto& [start, bytes] : access.ranges) {
    for (uint64_t offset = start; offset < start + bytes; offset += clusterCellBytes) {
      Entries& cell = block.cells[offset / clusterCellBytes];
      for (const Entry& entry : cell) {
        if (canConflict(*entry.record, *record)) checkAsync(entry, *record, access, offset);
      }
      remember(cell, record, lane, wholeCell);
    }
    if (access.kind == AccessKind::store) block.own->define(place, start, bytes);
  }
  return record->time;
}

/// A warp issues a wgmma as one, so what any of its lanes knows will do.
void ClusterShadow::checkAsync(const Entry& entry, const ClusterAccess& later, const exec::BulkAccess& access,
                               uint64_t offset) {
  constexpr size_t mostIssuers = 16;
  Record& earlier = *entry.record;
  const exec::LaneMask& issuers = *access.lanes;
  const uint64_t issuer =
      uint64_t{later.line} << 32 | later.rank << 24 | std::popcount(issuers.warps()) << 16 | issuers.first();
  auto known = std::ranges::find(earlier.judged, issuer, &std::pair<uint64_t, exec::LaneMask>::first);
  if (known == earlier.judged.end()) {
    if (earlier.judged.size() == mostIssuers) earlier.judged.clear();
    known = earlier.judged.insert(earlier.judged.end(), {issuer, {}});
  }
  const uint32_t fresh = entry.lanes & ~known->second.warp(entry.warp);
  if (fresh == 0) return;
  known->second.setWarp(entry.warp, known->second.warp(entry.warp) | fresh);

  // Libraries fence neither a thread's reads before a copy overwrites them, nor what a cp.async has brought.
  const bool needsFence =
      earlier.party.agent == Agent::thread && earlier.writes() && later.party.kind != AccessKind::store;
  for (const uint32_t bit : exec::SetBits(fresh)) {
    const uint32_t lane = entry.warp * lanesPerWarp + bit;
    for (const uint32_t warp : exec::SetBits(issuers.warps())) {
      const uint32_t after = order_.lanesAfter(earlier, lane, later.rank, warp, issuers.warp(warp));
      if (after != 0 && (!needsFence || order_.isFenced(earlier, lane, later.rank, warp, after))) continue;
      reportRace(earlier, lane, later, warp * lanesPerWarp + *exec::SetBits(issuers.warp(warp)), after != 0,
                 offset + *exec::SetBits(entry.bytes), access.elementBytes);
      break;
    }
  }
}

void ClusterShadow::remember(Entries& cell, const std::shared_ptr<Record>& record, uint32_t lane, uint32_t bytes) {
  const uint32_t warp = lane / lanesPerWarp, bit = 1U << lane % lanesPerWarp;
  if (record->party.kind == AccessKind::store && !record->isStrong) {
    for (Entry& entry : cell) entry.bytes &= ~bytes;
    std::erase_if(cell, [](const Entry& entry) { return entry.bytes == 0; });
  }
  for (Entry& entry : cell) {
    const Record& other = *entry.record;
    if (entry.warp != warp || entry.bytes != bytes || other.line != record->line || other.rank != record->rank ||
        other.party.kind != record->party.kind)
      continue;
    entry.lanes = &other == record.get() ? entry.lanes | bit : bit;
    entry.record = record;
    return;
  }
  cell.push_back({record, bit, static_cast<uint16_t>(bytes), static_cast<uint8_t>(warp)});
}

FindingSite ClusterShadow::siteOf(const ClusterAccess& access, uint32_t lane) const {
  return checks::siteOf(launch_, access.line, order_[access.rank].workgroup, lane);
}

void ClusterShadow::reportRace(const ClusterAccess& earlier, uint32_t earlierLane, const ClusterAccess& later,
                               uint32_t laterLane, bool lacksFence, uint64_t offset, uint32_t elementBytes) {
  if (launch_.lines[earlier.line].inToolkit && launch_.lines[later.line].inToolkit) return;
  const auto [entry, isNew] = findings_.try_emplace({earlier.line, later.line, lacksFence});
  if (!isNew) {
    ++entry->second.count;
    return;
  }
  entry->second = {FindingKind::sharedRace,
                   Severity::error,
                   cause::AsyncRace{earlier.party, later.party, lacksFence,
                                    placeOf(launch_, nullptr, offset, elementBytes), launch_.geometry},
                   {siteOf(earlier, earlierLane), siteOf(later, laterLane)}};
}

void ClusterShadow::reportAbsent(const ClusterAccess& access, uint32_t lane, uint32_t rank, Absence reason) {
  const auto [entry, isNew] = findings_.try_emplace({access.line, isa::none, static_cast<uint32_t>(reason)});
  if (!isNew) {
    ++entry->second.count;
    return;
  }
  entry->second = {FindingKind::sharedRace,
                   Severity::error,
                   cause::AbsentBlock{reason, rank, static_cast<uint32_t>(blocks_.size())},
                   {siteOf(access, lane)}};
}

}  // namespace wc::checks
