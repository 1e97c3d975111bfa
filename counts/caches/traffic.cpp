#include "counts/caches/traffic.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "counts/caches/l1_cache.hpp"

namespace wc::counts {
namespace {

/// An allocation is scattered over if so many of the touches go back to a lower line within their request.
constexpr double scatteredShare = 0.25;

double shareOf(double part, double whole) { return whole > 0 ? part / whole : 0; }

/// One stream of one traced workgroup, and how many like it the grid has.
struct SampledStream {
  const AccessStream* stream = nullptr;
  L1Outcome outcome;
  uint32_t trace = 0, site = 0;
  double weight = 0;
  uint32_t allocation = 0;
};

/// What the grid does to one allocation. Local memory counts as one. Sums count a sector once for each block.
struct AllocationUse {
  uint64_t id = 0;
  bool isLocal = false;
  double bytes = 0;
  L1Outcome sums;
  double passes = 0, touches = 0;
  bool inFirst = false, inLast = false, isCutShort = false;
  double blockLines = 0;  ///< The longest reach of one stream of one block.

  double lines = 0;       ///< From the lowest that the grid touches to the highest.
  double waveWindow = 0;  ///< Likewise for the blocks that are resident together,
  double waveLines = 0;   ///< and those of them that they touch.
};

/// The exact count that a stream's traced part is scaled to, and its own amount of that.
std::pair<uint64_t, uint64_t> amountsOf(const AccessStream& stream, const Counts& counts) {
  const bool isLoad = stream.kind == AccessKind::load;
  if (stream.kind == AccessKind::atomic) return {counts.atomics, stream.totals.elements};
  if (stream.isBulk) return {isLoad ? counts.globalLoads : counts.globalStores, stream.totals.elements};
  if (stream.space == Space::global)
    return {isLoad ? counts.globalLoadSectors : counts.globalStoreSectors, stream.totals.sectors};
  if (stream.space == Space::constant) return {counts.constantLoads, stream.totals.elements};
  return {isLoad ? counts.localLoads : counts.localStores, stream.totals.elements};
}

class TrafficModel {
 public:
  TrafficModel(std::span<const SiteCounts> sites, const Placement& placement, const GpuModel& gpu)
      : sites_(sites),
        placement_(placement),
        gpu_(gpu),
        l1Lines_(std::max(gpu.l1AndSharedBytes() - placement.perSm * (placement.sharedBytes + gpu.reservedSharedBytes),
                          16384.0) /
                 lineBytes),
        waveShare_(std::min(1.0, placement.busiest * gpu.multiprocessors / placement.blocks)) {}

  std::vector<SiteTraffic> run(std::span<const WorkgroupTrace> traces) {
    for (uint32_t index = 0; index < traces.size(); ++index) addTrace(traces[index], index);
    std::ranges::stable_sort(streams_, {}, groupOf);
    weighStreams();
    for (SampledStream& sampled : streams_) addToAllocation(sampled, traces.size());
    for (AllocationUse& use : allocations_) measure(use);

    std::vector<SiteTraffic> traffic;
    traffic.reserve(streams_.size());
    auto next = streams_.begin();
    for (uint32_t site = 0; site < sites_.size(); ++site) {
      if (next == streams_.end() || next->site != site) addUntraced(site, traffic);
      for (; next != streams_.end() && next->site == site; ++next) traffic.push_back(trafficOf(*next));
    }
    return traffic;
  }

 private:
  /// Streams that are scaled to the same count.
  static std::tuple<uint32_t, AccessKind, Space> groupOf(const SampledStream& sampled) {
    const AccessStream& stream = *sampled.stream;
    return {sampled.site, stream.kind, stream.kind == AccessKind::atomic ? Space::generic : stream.space};
  }

  void addTrace(const WorkgroupTrace& trace, uint32_t number) {
    const std::vector<L1Outcome> outcomes = replay(trace, l1Lines_ / placement_.busiest);
    const auto keyOf = [](exec::Site site) { return std::pair(site.instruction, site.blame); };
    for (size_t index = 0; index < outcomes.size(); ++index) {
      const AccessStream& stream = trace.streams[index];
      const auto site = std::ranges::lower_bound(sites_, keyOf(stream.site), {},
                                                 [&](const SiteCounts& each) { return keyOf(each.site); });
      if (site == sites_.end() || keyOf(site->site) != keyOf(stream.site)) continue;
      streams_.push_back({&stream, outcomes[index], number, static_cast<uint32_t>(site - sites_.begin())});
    }
  }

  void weighStreams() {
    for (auto first = streams_.begin(); first != streams_.end();) {
      const auto last = std::find_if(first, streams_.end(),
                                     [&](const SampledStream& each) { return groupOf(each) != groupOf(*first); });
      const Counts& counts = sites_[first->site].counts;
      double traced = 0;
      for (auto each = first; each != last; ++each) {
        const AccessStream& stream = *each->stream;
        each->weight = 1 + shareOf(stream.skippedRequests, stream.totals.requests);
        traced += each->weight * amountsOf(stream, counts).second;
      }
      const double exact = amountsOf(*first->stream, counts).first * placement_.scale;
      for (; first != last; ++first) first->weight *= shareOf(exact, traced);
    }
  }

  void addToAllocation(SampledStream& sampled, size_t traces) {
    const AccessStream& stream = *sampled.stream;
    if (stream.totals.lines == 0) return;
    const bool isLocal = stream.space == Space::local;
    const auto isIts = [&](const AllocationUse& use) { return use.id == stream.allocation && use.isLocal == isLocal; };
    sampled.allocation = static_cast<uint32_t>(std::ranges::find_if(allocations_, isIts) - allocations_.begin());
    if (sampled.allocation == allocations_.size())
      allocations_.push_back({stream.allocation, isLocal, double(stream.allocationBytes)});
    AllocationUse& use = allocations_[sampled.allocation];
    const L1Outcome& own = sampled.outcome;
    for (double L1Outcome::*member : {&L1Outcome::backSteps, &L1Outcome::missedLines, &L1Outcome::firstSectors,
                                      &L1Outcome::firstLines, &L1Outcome::fetchedSectors, &L1Outcome::writtenSectors,
                                      &L1Outcome::writtenWords, &L1Outcome::passesAtHottest}) {
      use.sums.*member += sampled.weight * (own.*member);
    }
    if (stream.kind == AccessKind::atomic) use.passes += sampled.weight * stream.totals.passes;
    use.touches += sampled.weight * stream.totals.lines;
    use.sums.lowestLine = std::min(use.sums.lowestLine, own.lowestLine);
    use.sums.highestLine = std::max(use.sums.highestLine, own.highestLine);
    use.blockLines = std::max(use.blockLines, double(own.highestLine - own.lowestLine + 1));
    use.inFirst |= sampled.trace == 0;
    use.inLast |= sampled.trace + 1 == traces;
    use.isCutShort |= stream.skippedRequests != 0;
  }

  /// The first and the last block of a grid show how far it reaches. Failing that, it may reach the whole allocation.
  void measure(AllocationUse& use) {
    const bool endsAreKnown = use.inFirst && use.inLast && !use.isCutShort && placement_.scale == 1;
    const double reach =
        endsAreKnown ? double(use.sums.highestLine - use.sums.lowestLine + 1) : std::ceil(use.bytes / lineBytes);
    // The stacks of finished blocks are used again.
    use.lines = use.isLocal ? use.sums.firstLines * waveShare_ : reach;
    use.waveWindow = use.isLocal || use.isCutShort
                         ? use.lines
                         : std::lerp(std::min(use.blockLines, use.lines), use.lines, waveShare_);
    use.waveLines = std::min(use.sums.firstLines * waveShare_, use.waveWindow);
    footprint_ += std::min(use.sums.firstLines, use.lines);
    waveFootprint_ += use.waveLines;
    allFirstLines_ += use.sums.firstLines;
    allMissedLines_ += use.sums.missedLines;
  }

  /// The chance that L2 still holds a line after so many others. It starts to lose them well before it is full.
  double survival(double lines) const {
    return std::clamp((1.1 - lines * lineBytes / gpu_.rates.l2UsableBytes) / (1.1 - 0.75), 0.0, 1.0);
  }

  /// Of the sectors that each block is the first of its own to touch, the share that DRAM serves.
  struct Misses {
    double cold = 0, warm = 0;
  };

  /// `unit` of what `touched` counts make a line.
  Misses missesOf(const AllocationUse& use, double touched, double unit) const {
    const double distinct = std::min(touched, use.lines * unit);
    // Blocks that are resident together share what they fetch, unless each goes its own way through the data. Later
    // ones find it only if little came between.
    const bool isScattered = use.sums.backSteps > scatteredShare * use.touches;
    const double perWave = isScattered ? touched : std::min(touched, use.waveWindow * unit / waveShare_);
    const double spread = shareOf(use.waveWindow, use.waveLines);
    const double distance = std::min(footprint_, waveFootprint_ * spread);
    double found = survival(distance);
    // Scattered accesses keep hitting what is left, which both halves of L2 hold a copy of.
    if (isScattered || spread > 1)
      found = std::max(found, std::min(1.0, gpu_.rates.l2UsableBytes / 2 / lineBytes / distance));
    const double again = std::max(0.0, perWave - distinct) * (1 - found);
    return {shareOf(distinct + again, touched), shareOf(distinct * (1 - survival(footprint_)) + again, touched)};
  }

  /// The share of a block's own misses that the blocks before and beside it on its SM have not brought in already.
  double leftByOtherBlocks(const AllocationUse& use) const {
    const double perSm = use.sums.missedLines / std::min<double>(placement_.blocks, gpu_.multiprocessors);
    if (use.isLocal || placement_.blocks <= gpu_.multiprocessors || use.sums.firstLines <= use.lines) return 1;
    const double room = std::min(use.lines, l1Lines_ * shareOf(use.sums.missedLines, allMissedLines_));
    const double held = use.lines < l1Lines_ / 4 ? use.lines : room;
    const double fills = std::min(perSm, held * std::max(1.0, shareOf(use.sums.missedLines, use.sums.firstLines)));
    return shareOf(fills + (perSm - fills) * (1 - held / use.lines), perSm);
  }

  SiteTraffic trafficOf(const SampledStream& sampled) const {
    const AccessStream& stream = *sampled.stream;
    const RequestTotals& totals = stream.totals;
    const L1Outcome& own = sampled.outcome;
    const double weight = sampled.weight;
    SiteTraffic made{sampled.site,
                     stream.space,
                     stream.kind,
                     &stream.sample,
                     weight * totals.requests,
                     weight * totals.sectors,
                     weight * totals.lines,
                     weight * totals.partialLines,
                     weight * totals.wavefronts,
                     weight * totals.passes,
                     weight * totals.uniformPasses};
    made.isBulk = stream.isBulk;
    if (totals.lines == 0) return made;
    const AllocationUse& use = allocations_[sampled.allocation];
    const double missed = weight * (stream.bypassesL1 ? 1 : leftByOtherBlocks(use));
    made.l2Sectors = missed * own.missedSectors;
    made.l2Lines = missed * own.missedLines;
    made.l2Requests = missed * own.missedRequests;
    const double distinct = std::min(1.0, shareOf(use.lines * sectorsPerLine, use.sums.firstSectors));
    made.distinctSectors = weight * own.firstSectors * distinct;

    // While one block went on, all the resident ones did.
    const double between =
        shareOf(own.evictedDistance, own.evictedSectors) * placement_.blocks * shareOf(waveFootprint_, allFirstLines_);
    const double lost = weight * own.evictedSectors * (1 - survival(std::min(between, footprint_)));
    const Misses reads = missesOf(use, use.sums.fetchedSectors, sectorsPerLine);
    const Misses writes = missesOf(use, use.sums.writtenSectors, sectorsPerLine);
    made.coldWriteSectors = weight * own.writtenSectors * writes.cold;
    made.warmWriteSectors = weight * own.writtenSectors * writes.warm;
    made.coldReadSectors =
        weight * own.fetchedSectors * reads.cold + lost + made.coldWriteSectors * filledShare(use, writes.cold);
    made.warmReadSectors =
        weight * own.fetchedSectors * reads.warm + lost + made.warmWriteSectors * filledShare(use, writes.cold);
    // Each line that is read, written or filled is one visit to DRAM.
    const double visits =
        (own.fetchedSectors > 0 ? 1 : 0) + (own.writtenSectors > 0 ? 1 + filledShare(use, writes.cold) : 0);
    made.warmLines = weight * own.firstLines * missesOf(use, use.sums.firstLines, 1).warm * visits;
    if (stream.kind == AccessKind::atomic) {
      const double lines = std::max(1.0, std::min(use.sums.firstLines, use.lines));
      made.hottestLineShare = std::min(1.0, shareOf(use.sums.passesAtHottest, use.passes) / lines);
      made.atomicLines = lines;
    }
    return made;
  }

  /// The share of the sectors written to DRAM that are only partly written by then, and so must be read first.
  static double filledShare(const AllocationUse& use, double writtenOut) {
    constexpr double wordsPerSector = static_cast<double>(sectorBytes) / bankBytes;
    const double words = shareOf(use.sums.writtenWords, use.sums.writtenSectors * writtenOut);
    return use.sums.writtenSectors == 0 ? 0 : std::clamp((wordsPerSector - words) / 2, 0.0, 1.0);
  }

  /// No traced block ran this site, so its accesses are taken to be in order, and to be served by L2.
  void addUntraced(uint32_t site, std::vector<SiteTraffic>& traffic) const {
    const Counts& counts = sites_[site].counts;
    const double requests = placement_.scale * sites_[site].warps;
    const auto add = [&](Space space, AccessKind kind, uint64_t amount, double sectors) {
      if (amount == 0) return;
      const double lines = std::max(requests, sectors / sectorsPerLine),
                   missed = kind == AccessKind::load && space == Space::global ? 1 : 0;
      traffic.push_back({site, space, kind, nullptr, requests, sectors, lines, 0, lines, requests, 0, missed * sectors,
                         missed * lines, missed * requests, sectors});
    };
    if (const uint64_t bytes = sites_[site].bulkBytes(); bytes != 0) {
      add(Space::global, counts.globalLoads != 0 ? AccessKind::load : AccessKind::store, bytes,
          placement_.scale * bytes / sectorBytes);
      traffic.back().isBulk = true;
      return;
    }
    add(Space::global, AccessKind::load, counts.globalLoads, placement_.scale * counts.globalLoadSectors);
    add(Space::global, AccessKind::store, counts.globalStores, placement_.scale * counts.globalStoreSectors);
    add(Space::global, AccessKind::atomic, counts.atomics, requests);
    add(Space::local, AccessKind::load, counts.localLoads, requests * sectorsPerLine);
    add(Space::local, AccessKind::store, counts.localStores, requests * sectorsPerLine);
    add(Space::constant, AccessKind::load, counts.constantLoads, 0);
  }

  std::span<const SiteCounts> sites_;
  const Placement& placement_;
  const GpuModel& gpu_;
  double l1Lines_, waveShare_;
  std::vector<SampledStream> streams_;
  std::vector<AllocationUse> allocations_;
  double footprint_ = 0, waveFootprint_ = 0, allFirstLines_ = 0, allMissedLines_ = 0;  ///< In lines.
};

}  // namespace

std::vector<SiteTraffic> trafficOf(std::span<const WorkgroupTrace> traces, std::span<const SiteCounts> sites,
                                   const Placement& placement, const GpuModel& gpu) {
  return TrafficModel(sites, placement, gpu).run(traces);
}

}  // namespace wc::counts
