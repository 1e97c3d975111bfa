#include "counts/advice.hpp"

#include <algorithm>
#include <cstdlib>
#include <functional>
#include <optional>

namespace wc::counts {
namespace {

/// Up to this, sectors are only what a shifted start costs: two rows of 16 floats touch 6 in place of 4.
constexpr double toleratedSectors = 1.5;
constexpr double toleratedWavefronts = 1.2;
/// Divergence is worth a word once the kernel uses less than this share of its lanes.
constexpr double healthyLaneShare = 0.85;

uint64_t wasteOf(const LineAccess& access) { return access.transfers - access.needed; }

void addAccess(std::vector<LineAccess>& accesses, const LineAccess& added) {
  const auto alike = std::ranges::find_if(accesses, [&](const LineAccess& known) {
    const AccessSample &a = known.sample, &b = added.sample;
    return known.isShared == added.isShared && a.isLoad == b.isLoad && a.buffer == b.buffer &&
           a.transfers == b.transfers && a.bytes == b.bytes;
  });
  if (alike == accesses.end()) return accesses.push_back(added);
  alike->requests += added.requests;
  alike->transfers += added.transfers;
  alike->needed += added.needed;
  alike->sample.offer(added.sample);
}

void addAccessesOf(const SiteCounts& site, std::vector<LineAccess>& accesses) {
  // Which lane moves which part of a wmma fragment is not documented, so ours says nothing of a GPU's.
  if (site.isMatrix) return;
  const Counts& counts = site.counts;
  if (const uint64_t requests = counts.globalRequests(); requests != 0) {
    const uint64_t sectors = counts.globalSectors();
    const uint64_t packed = (counts.globalBytes / requests + sectorBytes - 1) / sectorBytes * requests;
    addAccess(accesses, {false, requests, sectors, std::min(sectors, packed), site.globalSample});
  }
  if (const uint64_t requests = counts.sharedRequests(); requests != 0) {
    const uint64_t wavefronts = counts.sharedWavefronts();
    addAccess(accesses, {true, requests, wavefronts, wavefronts - counts.bankConflicts, site.sharedSample});
  }
}

bool isContiguous(const AccessSample& sample) {
  const auto stride = strideOf(sample);
  return stride && !stride->jump && std::abs(stride->step) == sample.bytes;
}

Advice::Cure sectorCure(const AccessSample& sample) {
  const auto stride = strideOf(sample);
  if (!stride) return Advice::Cure::orderIndices;
  const int64_t step = std::abs(stride->step);
  if (stride->jump && step <= sample.bytes) return Advice::Cure::widenBlock;
  return step > sample.bytes && step < sectorBytes ? Advice::Cure::splitFields : Advice::Cure::swapAxes;
}

Advice::Cure bankCure(const AccessSample& sample) {
  const auto stride = strideOf(sample);
  if (!stride) return Advice::Cure::spreadIndices;
  const int64_t pitch = std::max(std::abs(stride->step), std::abs(stride->jump.value_or(0)));
  if (pitch < bankCount * bankBytes / 2) return Advice::Cure::oddStride;
  return stride->jump ? Advice::Cure::swizzle : Advice::Cure::padRows;
}

std::optional<Advice> adviceOn(const LineAccess& access) {
  if (perUnit(access.transfers, access.needed) <= (access.isShared ? toleratedWavefronts : toleratedSectors))
    return std::nullopt;
  if (access.isShared) return Advice{Advice::Kind::bankConflict, bankCure(access.sample), access};
  if (access.spansAllocations()) return Advice{Advice::Kind::uncoalesced, Advice::Cure::joinArrays, access};
  if (isContiguous(access.sample)) return std::nullopt;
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

void advise(LineExplanation& line, const Counts& total, Dim3 block) {
  const auto take = [&](const std::optional<Advice>& advice) {
    const auto isRepeat = [&](const Advice& given) { return given.kind == advice->kind; };
    if (advice && std::ranges::none_of(line.advice, isRepeat)) line.advice.push_back(*advice);
  };
  for (const LineAccess& access : line.accesses) take(adviceOn(access));
  take(adviceOnBranches(line.counts, total, block));
}

}  // namespace

std::vector<LineExplanation> explainLines(const Counts& total, std::span<const LineCounts> lines,
                                          std::span<const SiteCounts> sites, Dim3 block) {
  std::vector<LineExplanation> explained;
  explained.reserve(lines.size());
  for (const LineCounts& line : lines) explained.push_back({line.source, line.counts});
  for (const SiteCounts& site : sites) {
    const auto line = std::ranges::lower_bound(explained, site.source, std::less(), &LineExplanation::source);
    if (line == explained.end()) continue;
    addAccessesOf(site, line->accesses);
    line->mergeable = line->mergeable || site.mergeable;
  }
  for (LineExplanation& line : explained) {
    std::ranges::stable_sort(line.accesses, std::greater(), wasteOf);
    advise(line, total, block);
  }
  return explained;
}

uint64_t costOf(const Counts& counts) {
  return counts.warpInstructions + counts.globalSectors() + counts.sharedWavefronts();
}

}  // namespace wc::counts
