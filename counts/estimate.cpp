#include "counts/estimate.hpp"

#include <algorithm>

namespace wc::counts {
namespace {

constexpr auto memoryTable = std::to_array<MemoryMetric>({
    {"l1ReadSectors", &MemoryTraffic::l1ReadSectors, "Sectors that global and local loads ask of L1"},
    {"l1WriteSectors", &MemoryTraffic::l1WriteSectors, "Sectors of global and local stores"},
    {"l2ReadSectors", &MemoryTraffic::l2ReadSectors, "Sectors that loads miss in L1, and those of bulk loads"},
    {"l2WriteSectors", &MemoryTraffic::l2WriteSectors,
     "Sectors that stores write through to L2, and those of bulk stores"},
    {"dramReadBytes", &MemoryTraffic::dramReadBytes, "Read from DRAM"},
    {"dramWriteBytes", &MemoryTraffic::dramWriteBytes, "Written to DRAM before the launch ends"},
    {"dirtyBytes", &MemoryTraffic::dirtyBytes, "Written, and still in L2 when it ends"},
    {"atomicRequests", &MemoryTraffic::atomicRequests, "Global atomics, per warp"},
    {"atomicSectors", &MemoryTraffic::atomicSectors, "Distinct sectors of each of those, all served by L2"},
    {"localSectors", &MemoryTraffic::localSectors, "Sectors of local loads and stores"},
    {"spillSectors", &MemoryTraffic::spillSectors, "Those of them that spilled registers take"},
    {"constantRequests", &MemoryTraffic::constantRequests, "Constant loads, per warp"},
    {"constantPasses", &MemoryTraffic::constantPasses, "Distinct addresses of each of those, served one by one"},
});
static_assert(sizeof(MemoryTraffic) == memoryTable.size() * sizeof(uint64_t), "every figure needs a row");

/// Both lists are in the order of their sites.
template <class Entry, class Add>
void addBySite(std::vector<Entry>& own, const std::vector<Entry>& others, Add add) {
  const auto siteOf = [](const Entry& entry) { return std::pair(entry.instruction, entry.blame); };
  for (const Entry& other : others) {
    const auto place = std::ranges::lower_bound(own, siteOf(other), {}, siteOf);
    if (place != own.end() && siteOf(*place) == siteOf(other)) {
      add(*place, other);
    } else {
      own.insert(place, other);
    }
  }
}

}  // namespace

std::span<const MemoryMetric> memoryMetrics() { return memoryTable; }

void Estimate::add(const Estimate& other) {
  optimized += other.optimized;
  for (const MemoryMetric& metric : memoryTable) memory.*metric.member += other.memory.*metric.member;
  prediction.add(other.prediction);
  addBySite(sites, other.sites, [](SiteEstimate& own, const SiteEstimate& added) {
    own.optimized += added.optimized;
    own.demand.add(added.demand);
    own.microseconds += added.microseconds;
  });
  addBySite(accesses, other.accesses, [](AccessEstimate& own, const AccessEstimate& added) {
    own.ideal.add(added.ideal);
    own.distinctSectors += added.distinctSectors;
    own.sectors += added.sectors;
    own.requests += added.requests;
    own.transfers += added.transfers;
    own.sample.offer(added.sample);
    if (own.callers.empty()) own.callers = added.callers;
  });
  demand.add(other.demand);
  spills.add(other.spills);
  background.add(other.background);
  for (size_t index = 0; index < flops.size(); ++index) flops[index] += other.flops[index];
}

}  // namespace wc::counts
