#include "counts/adviser.hpp"

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <functional>

namespace wc::counts {
namespace {

/// Up to this, sectors are only what a shifted start costs: two rows of 16 floats touch 6 in place of 4.
constexpr double toleratedSectors = 1.5;
constexpr double toleratedWavefronts = 1.2;
/// Divergence is worth a word once the kernel uses less than this share of its lanes.
constexpr double healthyLaneShare = 0.85;

constexpr double leastSaving = 0.02;
/// Reuse is worth a word if each byte is loaded so often, and the data is too large to be a mere table.
constexpr double leastRepeats = 8, leastReusedSectors = 128;
/// A tile, or a vector, is taken to cut the loads to a quarter.
constexpr double savedByFour = 0.75;
/// A launch this short is most likely a small test, and nobody waits for it.
constexpr double leastIdleMicroseconds = 10;
/// Other advice holds at any size, so beside it a launch is taken for a test of it up to this time.
constexpr double leastIdleMicrosecondsBesideAdvice = 100;
/// One division for a thread's row and column is everywhere, and seldom worth a change.
constexpr double leastDivisionShare = 0.2;

bool isContiguous(const AccessSample& sample) {
  const auto stride = strideOf(sample);
  return stride && !stride->jump && std::abs(stride->step) == sample.bytes;
}

Advice::Cure sectorCure(const AccessSample& sample) {
  const auto stride = strideOf(sample);
  if (!stride) return Advice::Cure::orderIndices;
  const int64_t step = std::abs(stride->step);
  if (stride->jump && step <= sample.bytes) return Advice::Cure::widenBlock;
  // Rows are long, and as a rule a power of two. A short or odd step is the size of a record.
  const bool isRecord = step <= sectorBytes || (step < 4 * sectorBytes && !std::has_single_bit(uint64_t(step)));
  return step > sample.bytes && isRecord ? Advice::Cure::splitFields : Advice::Cure::swapAxes;
}

Advice::Cure bankCure(const AccessSample& sample) {
  const auto stride = strideOf(sample);
  if (!stride) return Advice::Cure::spreadIndices;
  const int64_t pitch = std::max(std::abs(stride->step), std::abs(stride->jump.value_or(0)));
  if (pitch < bankCount * bankBytes / 2) return Advice::Cure::oddStride;
  return stride->jump ? Advice::Cure::swizzle : Advice::Cure::padRows;
}

std::optional<Advice> adviceOn(const LineAccess& access) {
  const double excess = perUnit(access.transfers, access.needed);
  if (excess <= (access.space == Space::shared ? toleratedWavefronts : toleratedSectors)) return std::nullopt;
  if (access.space == Space::constant)
    return Advice{Advice::Kind::scatteredConstants, Advice::Cure::leaveConstantMemory, access};
  if (access.space == Space::shared) return Advice{Advice::Kind::bankConflict, bankCure(access.sample), access};
  if (access.spansAllocations()) return Advice{Advice::Kind::uncoalesced, Advice::Cure::joinArrays, access};
  if (isContiguous(access.sample)) return std::nullopt;
  if (access.kind == AccessKind::atomic && !strideOf(access.sample)) return std::nullopt;  // As in any histogram.
  return Advice{Advice::Kind::uncoalesced, sectorCure(access.sample), access};
}

/// A guard at the data's edge splits a few warps once; this is for lines that split most warps and idle their lanes.
std::optional<Advice> adviceOnBranches(const Counts& line, const Counts& total, Dim3 block) {
  const uint64_t threads = block.volume();
  const uint64_t warpsPerBlock = (threads + lanesPerWarp - 1) / lanesPerWarp;

  const bool splitsMostWarps = line.divergentBranches > std::max<uint64_t>(1, total.workgroups * warpsPerBlock / 2);
  const bool isMajorSource = 4 * line.divergentBranches >= total.divergentBranches;
  const bool lanesIdle = activeLanesOf(total) < healthyLaneShare * perUnit(threads, warpsPerBlock);
  if (!splitsMostWarps || !isMajorSource || !lanesIdle) return std::nullopt;
  return Advice{Advice::Kind::divergence, Advice::Cure::alignBranches, {}, line.branches,
                line.divergentBranches,   activeLanesOf(total)};
}

bool isGlobalLoad(const LineAccess& access) { return access.space == Space::global && access.kind == AccessKind::load; }

class Adviser {
 public:
  Adviser(std::vector<LineExplanation>& lines, const Counts& total, Dim3 block, const Estimate* estimate)
      : lines_(lines), total_(total), block_(block), estimate_(estimate) {}

  void run() {
    for (const LineExplanation& line : lines_) {
      const size_t before = given_.size();
      adviseOnAccesses(line);
      if (const auto advice = adviceOnBranches(line.optimized, total_, block_)) give(line.source, *advice, idleLanes());
      if (estimate_ == nullptr) continue;
      adviseOnContention(line);
      if (given_.size() == before) adviseOnReuse(line);
      adviseOnDivisions(line);
    }
    if (estimate_ != nullptr && !lines_.empty()) {
      adviseOnWidth();
      adviseOnKernel(std::ranges::max_element(lines_, {}, &LineExplanation::microseconds)->source);
    }
    std::ranges::stable_sort(given_, std::greater(), [](const auto& each) { return each.second.saving; });
    for (auto& [place, advice] : given_) {
      auto line = std::ranges::lower_bound(lines_, place, std::less(), &LineExplanation::source);
      if (line == lines_.end() || line->source != place) line = lines_.insert(line, {place});
      line->advice.push_back(std::move(advice));
    }
  }

 private:
  void give(const SourceLine& place, Advice advice, const Demand& waste) {
    if (estimate_ != nullptr) {
      Demand cured = estimate_->demand;
      cured.add(waste, -1);
      const auto timeOf = [&](const Demand& demand) {
        return filledTime(demand, estimate_->background, estimate_->blocksPerSm);
      };
      advice.saving = 1 - timeOf(cured) / timeOf(estimate_->demand);
    }
    if (advice.saving.value_or(1) >= leastSaving) given_.emplace_back(place, std::move(advice));
  }

  /// One of each kind, which names the worst access and would cure all.
  void adviseOnAccesses(const LineExplanation& line) {
    std::vector<std::pair<Advice, Demand>> found;
    std::vector<const LineAccess*> sound;
    for (const LineAccess& access : line.accesses) {
      const std::optional<Advice> advice = adviceOn(access);
      if (!advice) {
        sound.push_back(&access);
        continue;
      }
      auto same = std::ranges::find(found, advice->kind, [](const auto& each) { return each.first.kind; });
      if (same == found.end()) same = found.emplace(same, *advice, Demand());
      same->second.add(access.waste);
    }
    for (auto& [advice, waste] : found) {
      const LineAccess& access = advice.access;
      // A helper that does well for one caller is not what is wrong with another.
      const bool blamesCaller = !access.callers.empty() && std::ranges::any_of(sound, [&](const LineAccess* other) {
        return other->space == access.space && other->kind == access.kind &&
               other->outermostLine != access.outermostLine;
      });
      if (!access.callers.empty()) advice.inlining = {line.source};
      advice.inlining.insert(advice.inlining.end(), access.callers.begin(), access.callers.end());
      give(blamesCaller ? access.callers.back() : line.source, advice, waste);
    }
  }

  /// What the SMs spend on lanes that do nothing.
  Demand idleLanes() const {
    Demand waste;
    if (estimate_ == nullptr) return waste;
    const double fullWarp = perUnit(block_.volume(), (block_.volume() + lanesPerWarp - 1) / lanesPerWarp);
    for (const SiteEstimate& site : estimate_->sites) {
      if (site.optimized.warpInstructions != 0)
        waste.add(site.demand, std::max(0.0, 1 - activeLanesOf(site.optimized) / fullWarp));
    }
    for (const Limit limit : {Limit::dram, Limit::l2Reads, Limit::l2Writes, Limit::atomics, Limit::latency})
      waste[limit] = 0;
    return waste;
  }

  void adviseOnContention(const LineExplanation& line) {
    const auto queueOf = [](const LineAccess& access) { return access.demand[Limit::atomics]; };
    const auto worst = std::ranges::max_element(line.accesses, {}, queueOf);
    // A block that sends a request or two has combined its own already.
    if (worst == line.accesses.end() || queueOf(*worst) == 0 || line.counts.atomics <= 2 * total_.workgroups ||
        total_.sharedStores != 0 || total_.workgroups == 1) {
      return;
    }
    Demand waste;
    for (const LineAccess& access : line.accesses) waste[Limit::atomics] += queueOf(access);
    const PerLimit& limits = estimate_->prediction.limits;
    if (limits[Limit::atomics] > 2 * limits[Limit::l2Writes])
      give(line.source, {Advice::Kind::contendedAtomics, Advice::Cure::combineFirst, *worst}, waste);
  }

  void adviseOnReuse(const LineExplanation& line) {
    const LineAccess* worst = nullptr;
    Demand waste;
    for (const LineAccess& access : line.accesses) {
      if (!isGlobalLoad(access) || !strideOf(access.sample) || access.distinctSectors < leastReusedSectors ||
          access.sectors < leastRepeats * access.distinctSectors) {
        continue;
      }
      waste.add(access.demand, savedByFour);
      if (worst == nullptr || access.sectors > worst->sectors) worst = &access;
    }
    waste[Limit::dram] = 0;
    if (worst != nullptr && total_.sharedLoads == 0)
      give(line.source, {Advice::Kind::reuse, Advice::Cure::tile, *worst}, waste);
  }

  void adviseOnDivisions(const LineExplanation& line) {
    if (perUnit(line.divisionInstructions, total_.warpInstructions) < leastDivisionShare) return;
    give(line.source,
         {.kind = Advice::Kind::division,
          .cure = Advice::Cure::avoidDivision,
          .amount = line.divisionInstructions,
          .beside = total_.warpInstructions},
         line.divisions);
  }

  /// For a kernel that only streams, where a thread may as well take several elements as one.
  void adviseOnWidth() {
    if (total_.sharedBytes != 0 || total_.atomics != 0) return;
    const LineExplanation* place = nullptr;
    const LineAccess* narrowest = nullptr;
    Demand waste;
    waste[Limit::latency] = savedByFour * estimate_->demand[Limit::latency];
    for (const SiteEstimate& site : estimate_->sites) {
      if (site.optimized.globalLoads == 0) waste[Limit::latency] -= savedByFour * site.demand[Limit::latency];
    }
    for (const LineExplanation& line : lines_) {
      for (const LineAccess& access : line.accesses) {
        if (!isContiguous(access.sample) || access.sectors > toleratedSectors * access.distinctSectors) return;
        waste[Limit::issue] += savedByFour * access.demand[Limit::issue];
        if (isGlobalLoad(access) && (narrowest == nullptr || access.sample.bytes < narrowest->sample.bytes))
          std::tie(place, narrowest) = std::pair(&line, &access);
      }
    }
    // Whole words are narrow only for a launch that is large enough to wait for memory.
    const uint32_t widest = estimate_->blocks >= estimate_->residentBlocks ? 4 : 2;
    if (narrowest != nullptr && narrowest->sample.bytes <= widest)
      give(place->source, {Advice::Kind::widerLoads, Advice::Cure::takeSeveral, *narrowest}, waste);
  }

  void adviseOnKernel(const SourceLine& costliest) {
    if (estimate_->spilledBytes != 0) {
      give(costliest,
           {.kind = Advice::Kind::spills,
            .cure = Advice::Cure::freeRegisters,
            .amount = estimate_->spilledBytes,
            .beside = estimate_->memory.spillSectors},
           estimate_->spills);
    }
    const Prediction& prediction = estimate_->prediction;
    const double launches = perUnit(total_.workgroups, estimate_->blocks);
    const double least = given_.empty() ? leastIdleMicroseconds : leastIdleMicrosecondsBesideAdvice;
    if (prediction.limitedBy != Limit::fewBlocks || prediction.microseconds < least * std::max(1.0, launches) ||
        (!given_.empty() && estimate_->blocks == 1))
      return;
    Advice advice{.kind = Advice::Kind::idleGpu,
                  .cure = Advice::Cure::moreBlocks,
                  .amount = estimate_->blocks,
                  .beside = estimate_->residentBlocks,
                  .saving = 1 - prediction.filledMicroseconds / prediction.microseconds};
    // It needs no change to the kernel, so it is the cure if it does half as well.
    if (2 * estimate_->savedBySmallerBlock >= *advice.saving) {
      advice.cure = Advice::Cure::smallerBlocks;
      advice.threads = estimate_->smallerBlock;
      advice.saving = estimate_->savedBySmallerBlock;
    }
    given_.emplace_back(costliest, std::move(advice));
  }

  std::vector<LineExplanation>& lines_;
  const Counts& total_;
  Dim3 block_;
  const Estimate* estimate_;
  std::vector<std::pair<SourceLine, Advice>> given_;
};

}  // namespace

void advise(std::vector<LineExplanation>& lines, const Counts& total, Dim3 block, const Estimate* estimate) {
  Adviser(lines, total, block, estimate).run();
}

}  // namespace wc::counts
