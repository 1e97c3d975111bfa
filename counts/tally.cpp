#include "counts/tally.hpp"

#include <algorithm>
#include <utility>

#include "counts/access_cost.hpp"
#include "counts/machine/machine_code.hpp"
#include "emulator/isa/warpgroup_product.hpp"

namespace wc::counts {

void SiteCounts::add(const SiteCounts& other) {
  counts += other.counts;
  globalSample.offer(other.globalSample);
  sharedSample.offer(other.sharedSample);
  warps += other.warps;
  issues += other.issues;
  warpMask |= other.warpMask;
  mergedWavefronts += other.mergedWavefronts;
  mergedConflicts += other.mergedConflicts;
  mergeable = mergeable || other.mergeable;
}

void addToLine(std::vector<LineCounts>& lines, const SourceLine& source, const Counts& counts) {
  auto line = std::lower_bound(lines.begin(), lines.end(), source,
                               [](const LineCounts& known, const SourceLine& wanted) { return known.source < wanted; });
  if (line == lines.end() || line->source != source) line = lines.insert(line, {source, {}});
  line->counts += counts;
}

void countAccess(Counts& counts, const exec::Access& access, uint64_t times) {
  const uint64_t threads = times * access.threads;
  if (access.kind == exec::Access::Kind::atomic) {
    counts.atomics += threads;
    return;
  }
  const bool isLoad = access.kind == exec::Access::Kind::load;
  const uint64_t elements = threads * access.elements;
  switch (access.space) {
    case isa::Space::global:
      (isLoad ? counts.globalLoads : counts.globalStores) += elements;
      (isLoad ? counts.globalLoadRequests : counts.globalStoreRequests) += times * access.requests;
      counts.globalBytes += threads * access.bytes;
      break;
    case isa::Space::shared:
      (isLoad ? counts.sharedLoads : counts.sharedStores) += elements;
      (isLoad ? counts.sharedLoadRequests : counts.sharedStoreRequests) += times * access.requests;
      counts.sharedBytes += threads * access.bytes;
      break;
    case isa::Space::local: (isLoad ? counts.localLoads : counts.localStores) += elements; break;
    case isa::Space::constant: counts.constantLoads += elements; break;
    default: break;
  }
}

void countExecutions(Counts& counts, const isa::Work& work, const exec::Executions& executions) {
  counts.warpInstructions += executions.issuedWarps;
  counts.threadInstructions += executions.issuedThreads;
  counts.branches += executions.branches;
  counts.divergentBranches += executions.divergentBranches;
  counts.barriers += executions.barriers;
  counts.barrierArrivals += executions.barrierArrivals;
  counts.fma += executions.threads * work.fma;
  counts.flops += executions.threads * work.flops + executions.warps * work.tensorFlops;
  if (work.tensorFlops != 0) counts.mma += executions.warps;
}

class Tally::Worker final : public exec::Observer {
 public:
  struct Entry {
    uint32_t next = ptx::none;  ///< The same instruction under another blame.
    SiteCounts tally;           ///< Without its source and opcode.
  };

  Worker(std::span<const exec::InstructionInfo> instructions, const MachineInstruction* machine, exec::SimdLevel simd)
      : instructions_(instructions), machine_(machine), firstEntry_(instructions.size(), ptx::none), costs_(simd) {
    constexpr size_t usualEntries = 64;
    entries_.reserve(std::min(instructions.size(), usualEntries));
  }

  void enterWorkgroup(uint64_t /*workgroup*/, bool resumed) override { workgroups_ += resumed ? 0 : 1; }

  void executed(exec::Site site, const exec::Executions& totals) override {
    const isa::Work& work = instructions_[site.instruction].work;
    SiteCounts& tally = tallyAt(site);
    countExecutions(tally.counts, work, totals);
    tally.warps += totals.warps;
    tally.issues += totals.issues;
    tally.warpMask |= totals.warpMask;
    inexact_ = inexact_ || (work.inexact && totals.threads != 0);
  }

  void accessedAlike(const exec::Access& access, uint64_t times) override {
    SiteCounts& tally = tallyAt(access.site);
    Counts& counts = tally.counts;
    countAccess(counts, access, times);
    if (access.kind == exec::Access::Kind::atomic) return;
    const bool isLoad = access.kind == exec::Access::Kind::load;
    if (access.space == isa::Space::global) {
      const AccessCost cost = costs_.of(access);
      (isLoad ? counts.globalLoadSectors : counts.globalStoreSectors) += times * cost.transfers;
      tally.globalSample.offer(warpOf(access, cost.dearestWarp), cost.dearestTransfers, access.region->name);
    } else if (access.space == isa::Space::shared) {
      const AccessCost cost = costs_.of(access);
      (isLoad ? counts.sharedLoadWavefronts : counts.sharedStoreWavefronts) += times * cost.transfers;
      counts.bankConflicts += times * cost.conflicts;
      const Merge merge = machine_ != nullptr ? machine_[access.site.instruction].merge : Merge();
      if (merge.role == Merge::Role::leads) countMerged(tally, access, merge, times);
      if (merge.role == Merge::Role::alone)
        tally.sharedSample.offer(warpOf(access, cost.dearestWarp), cost.dearestTransfers, {});
    }
  }

  /// These bypass the path on which a GPU counts requests, sectors and wavefronts.
  void accessedInBulk(const exec::BulkAccess& access) override {
    uint64_t bytes = 0;
    for (const exec::BulkAccess::Range& range : access.ranges) bytes += range.bytes;
    if (access.product != nullptr)
      bytes = uint64_t{isa::sharedBytesPerWarp(*access.product)} * std::popcount(access.lanes->warps());
    Counts& counts = tallyAt(access.site).counts;
    const bool isGlobal = access.space == isa::Space::global, isLoad = access.kind == AccessKind::load;
    const uint64_t elements = bytes / access.elementBytes;
    if (access.kind == AccessKind::atomic) {
      counts.atomics += elements;
      return;
    }
    (isGlobal ? counts.globalBytes : counts.sharedBytes) += bytes;
    if (isGlobal) (isLoad ? counts.globalLoads : counts.globalStores) += elements;
    if (!isGlobal) (isLoad ? counts.sharedLoads : counts.sharedStores) += elements;
  }

  std::span<Entry> entries() { return entries_; }
  uint64_t workgroups() const { return workgroups_; }
  bool inexact() const { return inexact_; }

 private:
  void countMerged(SiteCounts& tally, exec::Access access, Merge merge, uint64_t times) {
    access.base -= merge.offset;
    access.bytes = merge.bytes;
    const AccessCost cost = costs_.of(access);
    tally.mergedWavefronts += times * cost.transfers;
    tally.mergedConflicts += times * cost.conflicts;
    tally.sharedSample.offer(warpOf(access, cost.dearestWarp), cost.dearestTransfers, {});
  }

  /// Only what ran has an entry: a kernel may be able to call far more code than it does.
  SiteCounts& tallyAt(exec::Site site) {
    uint32_t& first = firstEntry_[site.instruction];
    for (uint32_t index = first; index != ptx::none; index = entries_[index].next) {
      if (entries_[index].tally.site.blame == site.blame) return entries_[index].tally;
    }
    entries_.push_back({std::exchange(first, static_cast<uint32_t>(entries_.size())), {site}});
    return entries_.back().tally;
  }

  std::span<const exec::InstructionInfo> instructions_;
  const MachineInstruction* machine_;
  std::vector<uint32_t> firstEntry_;
  std::vector<Entry> entries_;
  AccessCosts costs_;
  uint64_t workgroups_ = 0;
  bool inexact_ = false;
};

Tally::Tally(bool optimizes) : optimizes_(optimizes) {}
Tally::~Tally() = default;

void Tally::beginLaunch(const exec::LaunchView& launch) {
  instructions_ = launch.instructions;
  simd_ = launch.simd;
  program_ = launch.program;
  machine_ = optimizes_ ? machineCodeOf(*program_).data() : nullptr;
  workers_.clear();
  profile_ = {};
}

exec::Observer& Tally::addObserver() {
  return *workers_.emplace_back(std::make_unique<Worker>(instructions_, machine_, simd_));
}

void Tally::endLaunch(FindingSet& /*findings*/) {
  std::vector<SiteCounts*> tallies;
  for (const auto& worker : workers_) {
    for (Worker::Entry& entry : worker->entries()) tallies.push_back(&entry.tally);
    profile_.total.workgroups += worker->workgroups();
    profile_.inexact = profile_.inexact || worker->inexact();
  }
  const auto keyOf = [](const SiteCounts* tally) { return std::pair(tally->site.instruction, tally->site.blame); };
  std::ranges::sort(tallies, {}, keyOf);

  profile_.sites.reserve(tallies.size() / workers_.size());
  for (auto next = tallies.begin(); next != tallies.end();) {
    SiteCounts& tally = **next;
    while (++next != tallies.end() && keyOf(*next) == keyOf(&tally)) tally.add(**next);
    if (tally.counts == Counts{}) continue;
    const ptx::Instruction& syntax = *instructions_[tally.site.instruction].syntax;
    tally.source = instructions_[tally.site.blame].source;
    tally.opcode = syntax.opcode;
    tally.isMatrix = instructions_[tally.site.instruction].work.movesFragment;
    tally.mergeable = machine_ != nullptr && tally.counts.sharedLoads != 0 &&
                      machine_[tally.site.instruction].merge.role != Merge::Role::alone;
    tally.ptxLine = syntax.position.line;
    addToLine(profile_.lines, tally.source, tally.counts);
    profile_.total += tally.counts;
    profile_.sites.push_back(std::move(tally));
  }
  workers_.clear();
}

}  // namespace wc::counts
