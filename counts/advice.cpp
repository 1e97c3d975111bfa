#include "counts/advice.hpp"

#include <algorithm>
#include <bit>
#include <functional>

#include "counts/adviser.hpp"

namespace wc::counts {
namespace {

uint64_t wasteOf(const LineAccess& access) { return access.transfers - access.needed; }

void addAccess(std::vector<LineAccess>& accesses, const LineAccess& added) {
  const auto alike = std::ranges::find_if(accesses, [&](const LineAccess& known) {
    const AccessSample &a = known.sample, &b = added.sample;
    return known.space == added.space && known.kind == added.kind && a.buffer == b.buffer &&
           a.transfers == b.transfers && a.bytes == b.bytes;
  });
  if (alike == accesses.end()) return accesses.push_back(added);
  alike->requests += added.requests;
  alike->transfers += added.transfers;
  alike->needed += added.needed;
  alike->sample.offer(added.sample);
  alike->demand.add(added.demand);
  alike->waste.add(added.waste);
  alike->sectors += added.sectors;
  alike->distinctSectors += added.distinctSectors;
}

uint64_t packedSectors(uint64_t bytesPerRequest, uint64_t requests) {
  return (bytesPerRequest + sectorBytes - 1) / sectorBytes * requests;
}

/// `costs` has what an Estimate says of the site.
void addAccessesOf(const SiteCounts& site, const Counts& counts, const LineAccess& costs, const AccessEstimate* traced,
                   std::vector<LineAccess>& accesses) {
  // Which lane moves which part of a wmma fragment is not documented, so ours says nothing of a GPU's.
  if (site.isMatrix) return;
  const auto add = [&](Space space, uint64_t requests, uint64_t transfers, uint64_t needed,
                       const AccessSample& sample) {
    LineAccess access = costs;
    access.space = space;
    access.kind = counts.atomics != 0 ? AccessKind::atomic : sample.isLoad ? AccessKind::load : AccessKind::store;
    std::tie(access.requests, access.transfers, access.needed) =
        std::tuple(requests, transfers, std::min(transfers, needed));
    access.sample = sample;
    addAccess(accesses, access);
  };
  if (const uint64_t requests = counts.globalRequests(); requests != 0) {
    add(Space::global, requests, counts.globalSectors(), packedSectors(counts.globalBytes / requests, requests),
        site.globalSample);
  }
  if (const uint64_t requests = counts.sharedRequests(); requests != 0) {
    add(Space::shared, requests, counts.sharedWavefronts(), counts.sharedWavefronts() - counts.bankConflicts,
        site.sharedSample);
  }
  if (traced == nullptr || traced->requests == 0) return;
  const AccessSample& sample = traced->sample;
  if (counts.atomics != 0) {
    add(Space::global, traced->requests, traced->transfers,
        packedSectors(std::popcount(sample.lanes) * sample.bytes, traced->requests), sample);
  } else if (traced->transfers > traced->requests) {
    add(Space::constant, traced->requests, traced->transfers, traced->requests, sample);
  }
}

void addSite(const SiteCounts& site, const SiteEstimate* estimate, const AccessEstimate* traced,
             LineExplanation& line) {
  const Counts& counts = estimate != nullptr ? estimate->optimized : site.counts;
  line.optimized += counts;
  line.mergeable = line.mergeable || site.mergeable;
  if (estimate == nullptr) return addAccessesOf(site, counts, {}, nullptr, line.accesses);
  line.microseconds += estimate->microseconds;
  if (estimate->divides) {
    line.divisions.add(estimate->demand);
    line.divisionInstructions += counts.warpInstructions;
  }
  if (traced == nullptr) return;
  LineAccess costs;
  costs.demand = costs.waste = estimate->demand;
  costs.sectors = traced->sectors;
  costs.distinctSectors = traced->distinctSectors;
  costs.outermostLine = traced->outermostLine;
  costs.callers = traced->callers;
  costs.waste.add(traced->ideal, -1);
  addAccessesOf(site, counts, costs, traced, line.accesses);
}

}  // namespace

std::vector<LineExplanation> explainLines(const Counts& total, std::span<const LineCounts> lines,
                                          std::span<const SiteCounts> sites, Dim3 block, const Estimate* estimate) {
  std::vector<LineExplanation> explained;
  explained.reserve(lines.size());
  for (const LineCounts& line : lines) explained.push_back({line.source, line.counts});
  std::span<const AccessEstimate> traced;
  if (estimate != nullptr) traced = estimate->accesses;
  for (size_t index = 0; index < sites.size(); ++index) {
    const SiteCounts& site = sites[index];
    const bool isTraced =
        !traced.empty() && traced[0].instruction == site.site.instruction && traced[0].blame == site.site.blame;
    const auto line = std::ranges::lower_bound(explained, site.source, std::less(), &LineExplanation::source);
    if (line != explained.end()) {
      addSite(site, estimate != nullptr ? &estimate->sites[index] : nullptr, isTraced ? traced.data() : nullptr, *line);
    }
    if (isTraced) traced = traced.subspan(1);
  }
  for (LineExplanation& line : explained) std::ranges::stable_sort(line.accesses, std::greater(), wasteOf);
  advise(explained, estimate != nullptr ? estimate->optimized : total, block, estimate);
  return explained;
}

uint64_t costOf(const Counts& counts) {
  return counts.warpInstructions + counts.globalSectors() + counts.sharedWavefronts();
}

}  // namespace wc::counts
