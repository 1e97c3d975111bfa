#include "report/explanation.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <optional>

#include <fmt/format.h>

#include "base/text.hpp"

namespace wc::report {
namespace {

/// Up to this, sectors are only what a shifted start costs: two rows of 16 floats touch 6 in place of 4.
constexpr double toleratedSectors = 1.5;
constexpr double toleratedWavefronts = 1.2;
/// Divergence is worth a word once the kernel uses less than this share of its lanes.
constexpr double healthyLaneShare = 0.85;

double perUnit(uint64_t amount, uint64_t units) {
  return units == 0 ? 0 : static_cast<double>(amount) / static_cast<double>(units);
}

uint64_t wasteOf(const LineAccess& access) { return access.transfers - access.needed; }

void addAccess(std::vector<LineAccess>& accesses, const LineAccess& added) {
  const auto alike = std::find_if(accesses.begin(), accesses.end(), [&](const LineAccess& known) {
    const counts::AccessSample &a = known.sample, &b = added.sample;
    return known.isShared == added.isShared && a.isLoad == b.isLoad && a.buffer == b.buffer &&
           a.transfers == b.transfers && a.bytes == b.bytes;
  });
  if (alike == accesses.end()) return accesses.push_back(added);
  alike->requests += added.requests;
  alike->transfers += added.transfers;
  alike->needed += added.needed;
  alike->sample.offer(added.sample);
}

void addAccessesOf(const counts::SiteCounts& site, std::vector<LineAccess>& accesses) {
  // Which lane moves which part of a wmma fragment is not documented, so ours says nothing of a GPU's.
  if (site.isMatrix) return;
  const counts::Counts& counts = site.counts;
  if (const uint64_t requests = counts.globalLoadRequests + counts.globalStoreRequests; requests != 0) {
    const uint64_t sectors = counts.globalLoadSectors + counts.globalStoreSectors;
    const uint64_t packed = (counts.globalBytes / requests + counts::sectorBytes - 1) / counts::sectorBytes * requests;
    addAccess(accesses, {false, requests, sectors, std::min(sectors, packed), site.globalSample});
  }
  if (const uint64_t requests = counts.sharedLoadRequests + counts.sharedStoreRequests; requests != 0) {
    const uint64_t wavefronts = counts.sharedLoadWavefronts + counts.sharedStoreWavefronts;
    addAccess(accesses, {true, requests, wavefronts, wavefronts - counts.bankConflicts, site.sharedSample});
  }
}

bool isContiguous(const counts::AccessSample& sample) {
  const auto stride = counts::strideOf(sample);
  return stride && !stride->jump && std::abs(stride->step) == sample.bytes;
}

std::string sectorCure(const counts::AccessSample& sample) {
  const auto stride = counts::strideOf(sample);
  if (!stride) return "Order the data or the indices so that a warp's elements lie together.";
  const int64_t step = std::abs(stride->step);
  if (stride->jump && step <= sample.bytes) return "Make the block wider in x, or give each thread a wider element.";
  if (step > sample.bytes && step < counts::sectorBytes) {
    return "Give neighbouring lanes neighbouring elements: use an array for each field, or one vector access.";
  }
  return "Let threadIdx.x run along the contiguous axis, or go through a tile in shared memory.";
}

std::string bankCure(const counts::AccessSample& sample) {
  const auto stride = counts::strideOf(sample);
  if (!stride) return "Spread the indices over the banks, which repeat every 128 bytes.";
  const int64_t pitch = std::max(std::abs(stride->step), std::abs(stride->jump.value_or(0)));
  if (pitch < counts::bankCount * counts::bankBytes / 2)
    return "Give neighbouring lanes neighbouring elements, or make the stride odd.";
  if (stride->jump) return "Choose a row length, or a swizzle, that puts the runs in different banks.";
  return fmt::format("Pad each row by {} bytes, so that a column runs through all the banks.",
                     std::max<uint32_t>(counts::bankBytes, sample.bytes));
}

std::optional<Advice> adviceOn(const LineAccess& access) {
  const double excess = perUnit(access.transfers, access.needed);
  const counts::AccessSample& sample = access.sample;
  // The sample is the dearest access to any one allocation, so only requests that span several can cost more.
  const bool spansAllocations = !access.isShared && access.transfers > sample.transfers * access.requests;
  const std::string figures =
      fmt::format("{} {} a request where {} would do: {}", rounded(perUnit(access.transfers, access.requests)),
                  access.isShared ? "wavefronts" : "sectors", rounded(perUnit(access.needed, access.requests)),
                  spansAllocations ? "the lanes point into different allocations" : layoutText(sample));
  if (access.isShared) {
    if (excess <= toleratedWavefronts) return std::nullopt;
    return Advice{
        Advice::Kind::bankConflict,
        fmt::format("A {}-way bank conflict on {}, {}.", rounded(excess), sample.isLoad ? "loads" : "stores", figures),
        bankCure(sample)};
  }
  if (excess <= toleratedSectors) return std::nullopt;
  if (spansAllocations) {
    return Advice{Advice::Kind::uncoalesced,
                  fmt::format("Uncoalesced {}, {}.", sample.isLoad ? "loads" : "stores", figures),
                  "Keep the data of a warp's threads side by side in one array."};
  }
  if (isContiguous(sample)) return std::nullopt;
  return Advice{Advice::Kind::uncoalesced,
                fmt::format("Uncoalesced {} '{}', {}.", sample.isLoad ? "loads from" : "stores to",
                            engine::sourceNameOf(sample.buffer), figures),
                sectorCure(sample)};
}

/// A guard at the data's edge splits a few warps once; this is for lines that split most warps and idle their lanes.
std::optional<Advice> adviceOnBranches(const counts::Counts& line, const engine::LaunchResult& result) {
  const uint64_t threads = result.geometry.block.volume();
  const uint64_t warpsPerBlock = (threads + lanesPerWarp - 1) / lanesPerWarp;
  const counts::Counts& total = result.counts;
  const bool splitsMostWarps = line.divergentBranches > std::max<uint64_t>(1, total.workgroups * warpsPerBlock / 2);
  const bool isMajorSource = 4 * line.divergentBranches >= total.divergentBranches;
  const bool lanesIdle = activeLanesOf(total) < healthyLaneShare * perUnit(threads, warpsPerBlock);
  if (!splitsMostWarps || !isMajorSource || !lanesIdle) return std::nullopt;
  return Advice{Advice::Kind::divergence,
                fmt::format("Divergence, {} of {} branches split their warp: the kernel keeps {} of 32 lanes active.",
                            grouped(line.divergentBranches), grouped(line.branches), rounded(activeLanesOf(total))),
                "Arrange the work so that the 32 threads of a warp take the same path."};
}

void advise(LineExplanation& line, const engine::LaunchResult& result) {
  const auto take = [&](const std::optional<Advice>& advice) {
    const auto isRepeat = [&](const Advice& given) { return given.kind == advice->kind; };
    if (advice && std::none_of(line.advice.begin(), line.advice.end(), isRepeat)) line.advice.push_back(*advice);
  };
  for (const LineAccess& access : line.accesses) take(adviceOn(access));
  take(adviceOnBranches(line.counts, result));
}

}  // namespace

std::string_view nameOf(Advice::Kind kind) {
  constexpr std::array<std::string_view, 3> names = {"uncoalesced", "bank-conflict", "divergence"};
  return names.at(static_cast<size_t>(kind));
}

std::vector<LineExplanation> explainLines(const engine::LaunchResult& result) {
  std::vector<LineExplanation> lines;
  lines.reserve(result.lines.size());
  for (const counts::LineCounts& line : result.lines) lines.push_back({line.source, line.counts});
  for (const counts::SiteCounts& site : result.sites) {
    const auto line = std::partition_point(lines.begin(), lines.end(),
                                           [&](const LineExplanation& each) { return each.source < site.source; });
    if (line == lines.end()) continue;
    addAccessesOf(site, line->accesses);
    line->mergeable = line->mergeable || site.mergeable;
  }
  for (LineExplanation& line : lines) {
    std::stable_sort(line.accesses.begin(), line.accesses.end(),
                     [](const LineAccess& a, const LineAccess& b) { return wasteOf(a) > wasteOf(b); });
    advise(line, result);
  }
  return lines;
}

uint64_t costOf(const counts::Counts& counts) {
  return counts.warpInstructions + counts.globalLoadSectors + counts.globalStoreSectors + counts.sharedLoadWavefronts +
         counts.sharedStoreWavefronts;
}

double activeLanesOf(const counts::Counts& counts) {
  return perUnit(counts.threadInstructions, counts.warpInstructions);
}

std::string layoutText(const counts::AccessSample& sample) {
  const auto stride = counts::strideOf(sample);
  if (!stride) return "the lanes are scattered";
  if (stride->runLanes == 1) return "one lane is active";
  const auto distance = [](int64_t bytes) { return counted(std::abs(bytes), "byte"); };
  const bool adjoin = std::abs(stride->step) == sample.bytes;
  if (stride->jump && (adjoin || stride->step == 0)) {
    const std::string runs = fmt::format("runs of {} lanes {}", stride->runLanes,
                                         adjoin ? "touch neighbouring elements" : "share an address");
    return *stride->jump == 0 ? runs + ", the same in each run"
                              : fmt::format("{}, and the runs are {} apart", runs, distance(*stride->jump));
  }
  if (stride->step == 0) return "all lanes share an address";
  if (adjoin) return "neighbouring lanes touch neighbouring elements";
  return fmt::format("neighbouring lanes are {} apart{}", distance(stride->step),
                     stride->jump ? fmt::format(", in runs of {}", stride->runLanes) : "");
}

}  // namespace wc::report
