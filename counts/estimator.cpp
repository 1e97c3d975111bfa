#include "counts/estimator.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <tuple>
#include <utility>

#include "counts/machine/optimized_counts.hpp"
#include "counts/timing/latency.hpp"
#include "counts/timing/overlap.hpp"
#include "emulator/exec/program/program.hpp"
#include "emulator/exec/program/source_lines.hpp"

namespace wc::counts {
namespace {

/// The share of its usable size that L2 lets written sectors take up.
constexpr double dirtyShare = 0.4;

Placement placementOf(const Observed& observed, BlockNeeds needs, const GpuModel& gpu) {
  if (!needs.registers) needs.registers = std::min(likelyRegisters(observed.program), gpu.registersPerThread);
  const auto blocks = static_cast<double>(observed.gridBlocks);
  const double perSm = std::max(1U, occupancyOf(needs, gpu).blocksPerSm);
  return {.blocks = blocks,
          .scale = blocks / static_cast<double>(observed.workgroups),
          .perSm = perSm,
          .busiest = std::min(perSm, std::ceil(blocks / gpu.multiprocessors)),
          .warps = std::ceil(static_cast<double>(needs.threads) / lanesPerWarp),
          .sharedBytes = static_cast<double>(needs.sharedBytes),
          .registers = std::max<double>(*needs.registers, 32)};
}

/// The same requests, with the bytes of each side by side, or in constant memory with one address.
SiteTraffic tidied(SiteTraffic traffic, double bytesPerRequest) {
  const double sectors = std::ceil(bytesPerRequest / sectorBytes), lines = std::ceil(bytesPerRequest / lineBytes);
  const double needed = traffic.requests * sectors;
  traffic.lines = std::min(traffic.lines, traffic.requests * lines);
  traffic.wavefronts = std::min(traffic.wavefronts, traffic.lines);
  traffic.passes = std::min(traffic.passes, traffic.lines + traffic.uniformPasses);
  traffic.partialLines = 0;
  if (traffic.space == Space::constant) traffic.passes = traffic.requests;
  for (double* amount : {&traffic.sectors, &traffic.l2Sectors, &traffic.warmReadSectors, &traffic.warmWriteSectors})
    *amount = std::min(*amount, needed);
  traffic.l2Lines = std::min(traffic.l2Lines, traffic.l2Sectors / sectors * lines);
  traffic.l2Requests = std::min(traffic.l2Requests, traffic.l2Lines);
  if (traffic.kind == AccessKind::store) traffic.warmReadSectors = 0;
  traffic.warmLines = 0;
  return traffic;
}

class Estimator {
 public:
  Estimator(const Observed& observed, const Built& built, const GpuModel& gpu)
      : observed_(observed),
        built_(built),
        gpu_(gpu),
        code_(machineCodeOf(observed.program)),
        overlaps_(observed.program.hasBulkAccesses),
        steadySites_(overlaps_ ? asEachWarpRuns(observed.sites, code_) : std::vector<SiteCounts>()),
        sites_(overlaps_ ? std::span<const SiteCounts>(steadySites_) : observed.sites),
        placement_(placementOf(observed, built.needs, gpu)),
        workers_(workersOf(placement_, observed.imbalance, gpu)) {}

  Estimate run() {
    const std::vector<SiteTraffic> traffic = trafficOf(observed_.traces, sites_, placement_, gpu_);
    made_.sites.reserve(sites_.size());
    loads_.reserve(sites_.size());
    auto next = traffic.begin();
    for (uint32_t site = 0; site < sites_.size(); ++site) {
      const auto first = next;
      while (next != traffic.end() && next->site == site) ++next;
      addSite(site, {first, next});
    }
    addLatencies(loads_, sites_, code_, placement_, gpu_.rates, observed_.inLockstep || overlaps_,
                 overlaps_ ? std::optional(workers_.busyShare) : std::nullopt);
    if (overlaps_) overlapWarps(loads_, sites_, code_, observed_.traces, placement_, workers_);
    addSpills();
    sumDemands();
    sumTraffic(traffic);
    Placement working = placement_;
    working.blocks = workers_.blocks;
    made_.prediction = predict(made_.demand, made_.background, working, gpu_);
    shareTime();
    trySmallerBlocks();
    made_.blocksPerSm = static_cast<uint32_t>(placement_.perSm);
    made_.blocks = observed_.gridBlocks;
    made_.residentBlocks = uint64_t{made_.blocksPerSm} * gpu_.multiprocessors;
    return std::move(made_);
  }

 private:
  void addSite(uint32_t index, std::span<const SiteTraffic> traffic) {
    const SiteCounts& site = sites_[index];
    const MachineInstruction& machine = code_[site.site.instruction];
    const isa::Work& work = observed_.program.instructions[site.site.instruction].work;
    const Counts& optimized =
        made_.sites
            .emplace_back(SiteEstimate{site.site.instruction, site.site.blame, optimizedCountsOf(sites_, index, code_)})
            .optimized;
    const ptx::Instruction& syntax = *observed_.program.instructions[site.site.instruction].syntax;
    made_.sites.back().divides =
        machine.what.kind == ClassKind::integerDivide && syntax.operands.back().kind != ptx::Operand::Kind::integer;
    made_.flops[static_cast<size_t>(machine.what.precision)] += std::llround(placement_.scale * site.counts.flops);

    const double warps = placement_.scale * site.warps;
    SiteLoad& load = loads_.emplace_back(
        loadOfInstruction(machine, work, warps, placement_.scale * optimized.warpInstructions, gpu_));
    const Asynchrony::Role role = machine.asynchrony.role;
    if (role == Asynchrony::Role::bulkLoad || role == Asynchrony::Role::bulkStore)
      return addCopies(load, traffic, placement_.scale * site.counts.sharedBytes, gpu_);
    if (traffic.empty() && site.counts.sharedRequests() == 0) return;

    SiteLoad ideal = load;
    AccessEstimate& access = made_.accesses.emplace_back(AccessEstimate{site.site.instruction, site.site.blame});
    if (site.counts.sharedRequests() != 0) {
      const double wavefronts = placement_.scale * optimized.sharedWavefronts();
      addSharedAccesses(load, wavefronts, optimized.sharedLoads != 0, warps, gpu_);
      addSharedAccesses(ideal, wavefronts - placement_.scale * optimized.bankConflicts, optimized.sharedLoads != 0,
                        warps, gpu_);
    }
    double requests = 0;
    for (const SiteTraffic& each : traffic) requests += each.requests;
    for (const SiteTraffic& each : traffic) {
      addTraffic(load, each, machine, requests, gpu_);
      addTraffic(ideal, tidied(each, bytesPerRequest(site, each)), machine, requests, gpu_);
      describe(each, access);
    }
    // The latency is known only later. For now the ideal holds what share of it would be left.
    access.ideal = ideal.demand;
    access.ideal[Limit::latency] = load.latency > 0 ? std::min(1.0, ideal.latency / load.latency) : 1;
    findCallers(site, access, ideal.demand != load.demand);
    if (overlaps_ && role == Asynchrony::Role::threadCopy) moveToBackground(load, traffic, access);
  }

  /// Beside wgmma, cp.async does what bulk copies do. Its ideal falls with it, so what it wastes stays the same.
  void moveToBackground(SiteLoad& load, std::span<const SiteTraffic> traffic, AccessEstimate& access) const {
    addCopies(load, traffic, 0, gpu_);
    for (const Limit limit : {Limit::dram, Limit::l2Reads, Limit::loadPath}) {
      if (limit == Limit::loadPath) load.background[limit] = load.demand[limit];
      access.ideal[limit] += load.background[limit] - std::exchange(load.demand[limit], 0);
    }
  }

  static double bytesPerRequest(const SiteCounts& site, const SiteTraffic& traffic) {
    const Counts& counts = site.counts;
    if (counts.globalRequests() != 0) return static_cast<double>(counts.globalBytes) / counts.globalRequests();
    const bool hasSample = traffic.sample != nullptr && !traffic.sample->empty();
    return hasSample ? std::popcount(traffic.sample->lanes) * traffic.sample->bytes : 16.0 * lanesPerWarp;
  }

  void describe(const SiteTraffic& traffic, AccessEstimate& access) const {
    if (traffic.space == Space::global && traffic.kind == AccessKind::load) {
      access.distinctSectors += traffic.distinctSectors;
      access.sectors += traffic.sectors;
    }
    if (traffic.sample == nullptr || traffic.sample->empty()) return;
    access.requests += std::llround(traffic.requests / placement_.scale);
    access.transfers +=
        std::llround((traffic.space == Space::constant ? traffic.passes : traffic.sectors) / placement_.scale);
    access.sample.offer(*traffic.sample);
  }

  void findCallers(const SiteCounts& site, AccessEstimate& access, bool isWasteful) const {
    const ptx::Module& module = *observed_.program.module;
    bool isOutside = false;
    for (uint32_t at = observed_.program.instructions[site.site.blame].syntax->location; at != ptx::none;
         at = module.locations[at].inlinedAt) {
      const ptx::Location& place = module.locations[at];
      if (place.line == 0 || place.file >= module.files.size()) continue;
      access.outermostLine = place.line;
      const std::string& file = module.files[place.file];
      if (isOutside && isWasteful && !exec::isToolkitHeader(file)) access.callers.push_back({file, place.line});
      isOutside = isOutside || (place.line == site.source.line && file == site.source.file);
    }
  }

  /// ptxas tells only how many spills the code has. A value that is spilled across a loop is stored before it and in
  /// it, and loaded in it and after it, so half are taken to run once, and half with the code that runs most.
  void addSpills() {
    made_.spilledBytes = built_.spillStoreBytes;
    if (built_.spillStoreBytes + built_.spillLoadBytes == 0 || sites_.empty()) return;
    const uint32_t site = busiestRegion();
    const double warps =
        (placement_.blocks * placement_.warps + placement_.scale * sites_[site].counts.warpInstructions) / 2;
    const double stores = warps * built_.spillStoreBytes / bankBytes, loads = warps * built_.spillLoadBytes / bankBytes;
    SiteLoad spills;
    spills.demand[Limit::issue] = (stores + loads) / 4;
    for (const auto& [kind, requests] : {std::pair(AccessKind::load, loads), {AccessKind::store, stores}}) {
      addTraffic(spills,
                 {site, Space::local, kind, nullptr, requests, requests * sectorsPerLine, requests, 0, requests}, {},
                 requests, gpu_);
    }
    made_.spills = spills.demand;
    loads_[site].demand.add(spills.demand);

    const auto whole = [](double amount) { return static_cast<uint64_t>(std::llround(amount)); };
    Counts& counts = made_.sites[site].optimized;
    const double threads = static_cast<double>(built_.needs.threads) / placement_.warps / placement_.scale;
    counts.localLoads += whole(loads * threads);
    counts.localStores += whole(stores * threads);
    counts.warpInstructions += whole((loads + stores) / placement_.scale);
    counts.threadInstructions += whole((loads + stores) * threads);
    MemoryTraffic& memory = made_.memory;
    memory.l1ReadSectors = whole(loads * sectorsPerLine);
    memory.l2WriteSectors = memory.l1WriteSectors = whole(stores * sectorsPerLine);
    memory.localSectors = memory.spillSectors = memory.l1ReadSectors + memory.l1WriteSectors;
  }

  /// The first site of the region in which warps issue most.
  uint32_t busiestRegion() const {
    uint32_t busiest = 0, first = 0;
    uint64_t most = 0, issued = 0;
    for (uint32_t site = 0; site < sites_.size(); ++site) {
      if (code_[sites_[site].site.instruction].startsRegion) std::tie(first, issued) = std::pair(site, 0);
      issued += made_.sites[site].optimized.warpInstructions;
      if (issued > most) std::tie(busiest, most) = std::pair(first, issued);
    }
    return busiest;
  }

  /// A block that is alone on its SM is also held up by the SM's pipes. Only the rest of its time is latency.
  void sumDemands() {
    Demand& total = made_.demand;
    for (SiteLoad& load : loads_) {
      load.demand.add(load.background);
      total.add(load.demand);
      made_.background.add(load.background);
    }
    made_.background[Limit::tensor] = 0;  // The blocks of an SM queue for it as for any pipe.
    const Rates& rates = gpu_.rates;
    const double alone =
        total[Limit::latency] + workers_.blocks * (rates.blockLatency + placement_.warps * rates.warpStartCycles);
    Demand own = total;
    own.add(made_.background, -1);
    own = waveOf(own, 1, workers_.busyShare);
    for (const Limit limit : {Limit::dram, Limit::l2Reads, Limit::l2Writes, Limit::atomics}) {
      if (!overlaps_) own[limit] = 0;
    }
    own[Limit::latency] = 0;
    total[Limit::latency] = remainderOf(alone, combined(own));

    auto access = made_.accesses.begin();
    for (size_t index = 0; index < loads_.size(); ++index) {
      SiteEstimate& site = made_.sites[index];
      site.demand = loads_[index].demand;
      site.demand[Limit::latency] *= total[Limit::latency] / alone;
      made_.optimized += site.optimized;
      if (access == made_.accesses.end() || access->instruction != site.instruction || access->blame != site.blame)
        continue;
      access++->ideal[Limit::latency] *= site.demand[Limit::latency];
    }
    made_.optimized.workgroups = observed_.workgroups;
  }

  void sumTraffic(std::span<const SiteTraffic> traffic) {
    const auto add = [&](uint64_t MemoryTraffic::*member, auto&& amountOf) {
      double sum = 0;
      for (const SiteTraffic& each : traffic) sum += amountOf(each);
      made_.memory.*member += std::llround(sum);
    };
    const auto isGlobalAtomic = [](const SiteTraffic& each) {
      return each.kind == AccessKind::atomic && each.space == Space::global;
    };
    const auto sectorsInL1 = [](AccessKind kind) {
      return [kind](const SiteTraffic& each) { return each.kind == kind && !each.isBulk ? each.sectors : 0; };
    };
    add(&MemoryTraffic::l1ReadSectors, sectorsInL1(AccessKind::load));
    add(&MemoryTraffic::l1WriteSectors, sectorsInL1(AccessKind::store));
    add(&MemoryTraffic::l2ReadSectors, [](auto& each) { return each.kind == AccessKind::load ? each.l2Sectors : 0; });
    add(&MemoryTraffic::l2WriteSectors, [](auto& each) { return each.kind == AccessKind::store ? each.sectors : 0; });
    add(&MemoryTraffic::dramReadBytes, [](auto& each) { return each.coldReadSectors * sectorBytes; });
    add(&MemoryTraffic::dramWriteBytes, [](auto& each) { return each.coldWriteSectors * sectorBytes; });
    add(&MemoryTraffic::atomicRequests, [&](auto& each) { return isGlobalAtomic(each) ? each.requests : 0; });
    add(&MemoryTraffic::atomicSectors, [&](auto& each) { return isGlobalAtomic(each) ? each.sectors : 0; });
    add(&MemoryTraffic::localSectors, [](auto& each) { return each.space == Space::local ? each.sectors : 0; });
    add(&MemoryTraffic::constantRequests, [](auto& each) { return each.space == Space::constant ? each.requests : 0; });
    add(&MemoryTraffic::constantPasses, [](auto& each) { return each.space == Space::constant ? each.passes : 0; });
    MemoryTraffic& memory = made_.memory;
    memory.dirtyBytes = std::min(memory.dramWriteBytes, static_cast<uint64_t>(dirtyShare * gpu_.rates.l2UsableBytes));
    memory.dramWriteBytes -= memory.dirtyBytes;
  }

  /// The same warps in more blocks reach more SMs.
  void trySmallerBlocks() {
    const Counts& counts = made_.optimized;
    if (placement_.blocks >= gpu_.multiprocessors || counts.barriers != 0 || counts.sharedBytes != 0 || overlaps_)
      return;
    constexpr double leastGain = 0.05;
    Placement split = placement_;
    Demand demand = made_.demand;
    for (uint32_t threads = built_.needs.threads / 2; threads % lanesPerWarp == 0 && threads != 0; threads /= 2) {
      split.blocks *= 2;
      split.perSm = std::min<double>(2 * split.perSm, gpu_.blocksPerSm);
      // What its own pipes took of a block's time halves, and the rest does not.
      demand[Limit::latency] *= 2;
      const double saved = 1 - predict(demand, {}, split, gpu_).microseconds / made_.prediction.microseconds;
      if (saved < made_.savedBySmallerBlock + leastGain) return;
      made_.smallerBlock = threads;
      made_.savedBySmallerBlock = saved;
    }
  }

  /// Each limit's part of the time goes to the sites as they ask for it.
  void shareTime() {
    const Prediction& prediction = made_.prediction;
    PerLimit worth = sharesOf(prediction.limits);
    Demand asked;
    for (const SiteEstimate& site : made_.sites) asked.add(site.demand);
    const double running = prediction.microseconds - prediction.limits[Limit::launch];
    for (size_t limit = 0; limit < limitCount; ++limit) {
      worth.values[limit] *= asked.values[limit] > 0 ? std::max(0.0, running) / asked.values[limit] : 0;
    }
    for (SiteEstimate& site : made_.sites) {
      site.microseconds = std::inner_product(worth.values.begin(), worth.values.end(), site.demand.values.begin(), 0.0);
    }
  }

  const Observed& observed_;
  const Built& built_;
  const GpuModel& gpu_;
  const MachineCode& code_;
  bool overlaps_;  ///< The kernel has bulk copies or wgmma. See overlap.hpp.
  std::vector<SiteCounts> steadySites_;
  std::span<const SiteCounts> sites_;
  Placement placement_;
  Workers workers_;
  std::vector<SiteLoad> loads_;
  Estimate made_;
};

}  // namespace

Estimate estimateOf(const Observed& observed, const Built& built, const GpuModel& gpu) {
  return Estimator(observed, built, gpu).run();
}

}  // namespace wc::counts
