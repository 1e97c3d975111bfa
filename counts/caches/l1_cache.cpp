#include "counts/caches/l1_cache.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace wc::counts {
namespace {

struct CachedLine {
  uint64_t line = UINT64_MAX;
  uint32_t number = 0;  ///< In the order of first touches, which unlike an address is the same in every run.
  float lastUse = 0;
  uint32_t writtenWords = 0, passes = 0;
  uint8_t held = 0, seen = 0, fetched = 0;  ///< A bit for each sector.
};

uint32_t withPartners(uint32_t sectors) { return sectors | (sectors & 0b0101) << 1 | (sectors & 0b1010) >> 1; }

constexpr uint64_t spreadingFactor = 0x9e3779b97f4a7c15;

/// Sets fill unevenly, so one line goes when the cache is 60% full and another outlasts 110%.
double luckOf(uint64_t number) { return 0.6 + 0.5 * static_cast<double>(number * spreadingFactor >> 56) / 256; }

class L1Replay {
 public:
  L1Replay(const WorkgroupTrace& trace, double capacityLines)
      : trace_(trace),
        capacity_(capacityLines),
        table_(std::bit_ceil(trace.touches.size() + trace.touches.size() / 4 + 2)),
        outcomes_(trace.streams.size()),
        progress_(trace.streams.size()) {}

  std::vector<L1Outcome> run() {
    for (const Touch& touch : trace_.touches) visit(touch);
    for (size_t index = 0; index < outcomes_.size(); ++index) {
      outcomes_[index].passesAtHottest = progress_[index].mostPasses * progress_[index].linesWithPasses;
    }
    return std::move(outcomes_);
  }

 private:
  struct Progress {
    uint64_t touches = 0;
    double brought = 0, mostPasses = 0, linesWithPasses = 0;
  };

  CachedLine& entryOf(uint64_t line) {
    size_t slot = line * spreadingFactor >> (std::countl_zero(uint64_t{table_.size()}) + 1);
    while (table_[slot].line != line && table_[slot].line != UINT64_MAX) slot = (slot + 1) & (table_.size() - 1);
    table_[slot].line = line;
    return table_[slot];
  }

  void visit(const Touch& touch) {
    const AccessStream& stream = trace_.streams[touch.stream];
    L1Outcome& outcome = outcomes_[touch.stream];
    Progress& progress = progress_[touch.stream];
    CachedLine& entry = entryOf(touch.line);
    const uint32_t sectors = sectorsAmong(touch.words);
    if (entry.seen == 0) entry.number = linesSeen_++;
    const double distance = clock_ - entry.lastUse;
    if (entry.seen == 0 || distance > capacity_ * luckOf(entry.number)) {
      entry.held = 0;
      ++clock_;
      ++progress.brought;
    }
    outcome.lowestLine = std::min(outcome.lowestLine, touch.line);
    outcome.highestLine = std::max(outcome.highestLine, touch.line);
    outcome.firstLines += entry.seen == 0 ? 1 : 0;
    outcome.firstSectors += std::popcount(sectors & ~uint32_t{entry.seen});
    if (touch.startsRequest != 0) requestMissed_ = false;
    outcome.backSteps += std::exchange(lastLine_, touch.line) > touch.line && touch.startsRequest == 0 ? 1 : 0;
    if (stream.kind != AccessKind::store)
      read(stream.bypassesL1 ? sectors : sectors & ~uint32_t{entry.held}, distance, entry, outcome);
    if (stream.kind != AccessKind::load) write(touch.words, entry, outcome);
    if (stream.kind == AccessKind::atomic) {
      progress.linesWithPasses += entry.passes == 0 ? 1 : 0;
      progress.mostPasses = std::max<double>(progress.mostPasses, entry.passes += touch.passes);
    }
    entry.held |= sectors;
    entry.seen |= sectors;
    entry.lastUse = static_cast<float>(clock_);
    // What was not traced would have brought lines in at the same pace.
    if (++progress.touches == stream.totals.lines) {
      clock_ +=
          progress.brought * static_cast<double>(stream.skippedRequests) / static_cast<double>(stream.totals.requests);
    }
  }

  void read(uint32_t missed, double distance, CachedLine& entry, L1Outcome& outcome) {
    if (missed == 0) return;
    outcome.missedSectors += std::popcount(missed);
    ++outcome.missedLines;
    outcome.missedRequests += std::exchange(requestMissed_, true) ? 0 : 1;
    const int evicted = std::popcount(missed & entry.seen);
    outcome.evictedSectors += evicted;
    outcome.evictedDistance += evicted * distance;
    const uint32_t fetched = withPartners(missed & ~uint32_t{entry.seen}) & ~uint32_t{entry.fetched};
    outcome.fetchedSectors += std::popcount(fetched);
    entry.fetched |= fetched;
  }

  static void write(uint32_t words, CachedLine& entry, L1Outcome& outcome) {
    outcome.writtenSectors += std::popcount(sectorsAmong(words) & ~sectorsAmong(entry.writtenWords));
    // A sector that has been read needs nothing more from DRAM, however little of it is written.
    for (const uint32_t sector : exec::SetBits(sectorsAmong(words) & entry.fetched)) words |= 0xFFU << 8 * sector;
    outcome.writtenWords += std::popcount(words & ~entry.writtenWords);
    entry.writtenWords |= words;
  }

  const WorkgroupTrace& trace_;
  double capacity_;
  std::vector<CachedLine> table_;
  std::vector<L1Outcome> outcomes_;
  std::vector<Progress> progress_;
  double clock_ = 0;  ///< The lines that have come in.
  uint32_t linesSeen_ = 0;
  uint64_t lastLine_ = 0;
  bool requestMissed_ = false;
};

}  // namespace

std::vector<L1Outcome> replay(const WorkgroupTrace& trace, double capacityLines) {
  return L1Replay(trace, capacityLines).run();
}

}  // namespace wc::counts
