#include "counts/timing/latency.hpp"

#include <algorithm>
#include <vector>

#include "counts/timing/prediction.hpp"

namespace wc::counts {
namespace {

/// A warp has one scheduler's part of each pipe, and half of the load path.
constexpr double partsOfPipe = 4, partsOfLoadPath = 2;

class LatencyWalk {
 public:
  LatencyWalk(std::span<SiteLoad> loads, std::span<const SiteCounts> sites, const MachineCode& code,
              const Placement& placement, const Rates& rates, bool inLockstep, std::optional<double> busyShare)
      : loads_(loads),
        sites_(sites),
        code_(code),
        placement_(placement),
        rates_(rates),
        inLockstep_(inLockstep),
        busyShare_(busyShare),
        results_(code.size()) {}

  void run() {
    uint32_t first = 0;
    for (uint32_t site = 1; site <= sites_.size(); ++site) {
      if (site < sites_.size() && !startsRegion(site)) continue;
      walkRegion(first, site);
      first = site;
    }
    turns_ = placement_.blocks;
    holdUntil(stores_.readyAt, stores_.site);
  }

 private:
  struct Result {
    double readyAt = 0;
    uint32_t site = 0;
    bool isFar = false;
    double reachedAt = 0;  ///< When the warp came to the instruction.
  };

  uint32_t instructionOf(uint32_t site) const { return sites_[site].site.instruction; }

  /// The instruction that starts it may never have run.
  bool startsRegion(uint32_t site) const {
    const auto after = code_.begin() + instructionOf(site - 1) + 1, last = code_.begin() + instructionOf(site) + 1;
    return std::any_of(after, last, [](const MachineInstruction& each) { return each.startsRegion; });
  }

  /// How often blocks run it, in all. Warps that run it together count once.
  double turnsOf(uint32_t site) const {
    const SiteCounts& counts = sites_[site];
    return placement_.scale * (inLockstep_ ? double(counts.issues) : counts.counts.warpInstructions / placement_.warps);
  }

  void walkRegion(uint32_t first, uint32_t end) {
    double turns = 0, warps = 0;
    for (uint32_t site = first; site < end && instructionOf(site) == instructionOf(first); ++site) {
      turns += turnsOf(site);
      warps += placement_.scale * sites_[site].counts.warpInstructions;
    }
    if (turns == 0) return;
    // What was asked for before a loop is waited for once.
    if (turns > 1.5 * turns_) drain();
    turns_ = turns;

    const double start = issued_ = now_;
    Demand demand;
    for (uint32_t site = first; site < end; ++site) {
      demand.add(loads_[site].demand, 1 / turns);
      if (site == first || instructionOf(site) != instructionOf(site - 1)) issue(site, start);
      followBackground(site);
    }
    const MachineInstruction& last = code_[instructionOf(end - 1)];
    holdUntil(now_ + latencyOfLeaving(last, warps / turns), end - 1);
    if (last.loopHead != ptx::none) waitInNextTurn(last.loopHead);

    const double alone = now_ - start, together = overlapped(alone, queueing(demand, warps / turns));
    for (uint32_t site = first; site < end && alone > 0; ++site) {
      loads_[site].demand[Limit::latency] += turns * (together - alone) / (end - first);
    }
    now_ = start + together;
  }

  /// What a block asks of its SM, beyond the share that one of its `warps` has waited for by itself.
  double queueing(const Demand& ofBlock, double warps) const {
    Demand all = busyShare_ ? waveOf(ofBlock, 1, *busyShare_) : Demand(), own;
    all[Limit::barriers] = all[Limit::latency] = 0;
    for (auto limit = static_cast<size_t>(Limit::loadPath); limit < static_cast<size_t>(Limit::barriers); ++limit) {
      all.values[limit] = ofBlock.values[limit];
      own.values[limit] =
          ofBlock.values[limit] *
          std::min(1.0, (limit < static_cast<size_t>(Limit::issue) ? partsOfLoadPath : partsOfPipe) / warps);
    }
    return remainderOf(combined(all), combined(own));
  }

  void issue(uint32_t site, double regionStart) {
    const MachineInstruction& machine = code_[instructionOf(site)];
    const SiteLoad& load = loads_[site];
    // What has no code only passes a result on.
    const bool passesOn = machine.what.kind == ClassKind::copy && machine.code.instructions() == 0;
    Result own = {regionStart, site, load.isFar, std::max(issued_, regionStart)};
    for (const uint32_t input : machine.inputs) {
      const Result& result = results_[input];
      if (passesOn && result.readyAt > own.readyAt) own = {result.readyAt, result.site, result.isFar, own.reachedAt};
      if (passesOn) continue;
      own.readyAt = std::max(own.readyAt, result.readyAt);
      holdUntil(result.readyAt, result.site);
      if (result.isFar) issued_ = std::max(issued_, result.readyAt);
    }
    if (load.demand[Limit::l2Reads] > 0) own.readyAt = claimRegisters(site, own.readyAt, load.latency);
    own.readyAt += load.latency / (load.isFar ? machine.turnsAtOnce : 1);
    results_[instructionOf(site)] = own;
    if (own.isFar && machine.hasResult) underWay_.push_back(instructionOf(site));

    const double warps = placement_.scale * sites_[site].counts.warpInstructions;
    const Demand& demand = load.demand;
    const double pipe = *std::max_element(demand.values.begin() + size_t(Limit::issue),
                                          demand.values.begin() + size_t(Limit::barriers));
    if (warps > 0) issued_ += std::max(partsOfPipe * pipe, partsOfLoadPath * demand[Limit::loadPath]) / warps;
    holdUntil(issued_, site);
  }

  void followBackground(uint32_t site) {
    using enum Asynchrony::Role;
    const Asynchrony& own = code_[instructionOf(site)].asynchrony;
    const double warps = placement_.scale * sites_[site].counts.warpInstructions;
    if (warps == 0) return;
    const Demand& background = loads_[site].background;
    if (own.role == bulkLoad || own.role == bulkStore) holdUntil(now_ + rates_.bulkCopyCycles, site);
    if (own.role == product) {
      products_ = {std::max(products_.readyAt, now_) + partsOfPipe * background[Limit::tensor] / warps, site};
    } else if (own.role == productCommit) {
      productGroups_.push_back({products_.readyAt + rates_.warpgroupLatency, products_.site});
    } else if (own.role == productWait && productGroups_.size() > own.pendingGroups) {
      const Result& group = productGroups_[productGroups_.size() - 1 - own.pendingGroups];
      holdUntil(group.readyAt, group.site);
    } else if (own.role == bulkStore) {
      const double cycles = std::ranges::max(waveOf(background, 1, busyShare_.value_or(1)).values) / turns_;
      stores_ = {std::max(stores_.readyAt, now_ + rates_.bulkStoreLatency) + cycles, site};
    } else if (own.role == storeWait && own.pendingGroups == 0) {
      holdUntil(stores_.readyAt, stores_.site);
    }
  }

  /// A load needs registers for its result, of which a thread can spare about half. Returns when it has them.
  double claimRegisters(uint32_t site, double wanted, double latency) {
    const Counts& counts = sites_[site].counts;
    const auto spare = static_cast<size_t>(placement_.registers / 2);
    const size_t words =
        std::clamp<size_t>(counts.globalLoads / std::max<uint64_t>(1, counts.threadInstructions), 1, spare);
    const double start =
        freedAt_.size() + words > spare ? std::max(wanted, freedAt_[freedAt_.size() + words - spare - 1]) : wanted;
    freedAt_.insert(freedAt_.end(), words, start + latency);
    return start;
  }

  double latencyOfLeaving(const MachineInstruction& last, double warps) const {
    if (last.asynchrony.role == Asynchrony::Role::clusterRelease)
      return rates_.clusterBarrierLatency + warps * rates_.clusterBarrierCycles;
    switch (last.what.kind) {
      case ClassKind::barrier: return rates_.barrierLatency + warps * rates_.barrierCycles;
      case ClassKind::fence: return last.fencesGpu ? 2 * rates_.l2Latency : rates_.sharedLatency;
      case ClassKind::branch: return last.isPredicated ? 0 : rates_.branchLatency / last.turnsAtOnce;
      case ClassKind::call: return 2 * rates_.branchLatency;
      case ClassKind::leave: return rates_.branchLatency / 2;
      default: return 0;
    }
  }

  /// That site answers for the wait.
  void holdUntil(double time, uint32_t site) {
    if (time <= now_) return;
    loads_[site].demand[Limit::latency] += (time - now_) * turns_;
    now_ = time;
  }

  /// What a loop loads for its next turn has until that turn needs it.
  void waitInNextTurn(uint32_t head) {
    for (const uint32_t instruction : underWay_) {
      const uint32_t reader = code_[instruction].nextTurnsReader;
      if (reader == ptx::none) continue;
      const double slack = std::max(0.0, results_[reader].reachedAt - results_[head].reachedAt);
      holdUntil(results_[instruction].readyAt - slack, results_[instruction].site);
    }
    underWay_.clear();
  }

  void drain() {
    for (const uint32_t instruction : underWay_) holdUntil(results_[instruction].readyAt, results_[instruction].site);
    underWay_.clear();
  }

  std::span<SiteLoad> loads_;
  std::span<const SiteCounts> sites_;
  const MachineCode& code_;
  const Placement& placement_;
  const Rates& rates_;
  bool inLockstep_;
  std::optional<double> busyShare_;
  Result products_, stores_;  ///< When those issued so far will be done, and the last of them.
  std::vector<Result> productGroups_;
  std::vector<Result> results_;     ///< For each instruction.
  std::vector<uint32_t> underWay_;  ///< Loads since the last drain.
  std::vector<double> freedAt_;     ///< For each word that global loads have claimed.
  double now_ = 0;                  ///< Each region is walked once, however often it runs.
  double issued_ = 0;               ///< When the warp has issued all so far, if it waits only for memory.
  double turns_ = 0;                ///< Of the region.
};

}  // namespace

void addLatencies(std::span<SiteLoad> loads, std::span<const SiteCounts> sites, const MachineCode& code,
                  const Placement& placement, const Rates& rates, bool inLockstep, std::optional<double> busyShare) {
  LatencyWalk(loads, sites, code, placement, rates, inLockstep, busyShare).run();
}

}  // namespace wc::counts
