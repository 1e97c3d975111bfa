#include "engine/device/stream_races.hpp"

#include <algorithm>
#include <utility>

#include <sys/mman.h>
#include <unistd.h>

namespace wc::engine {
namespace {

// Past these limits races are missed, and none is made up.
constexpr size_t mostRecordsOfAllocation = 256, mostGuardsOfTouch = 16;
constexpr uint64_t mostBytesOfGuard = 4 << 20;

bool mayConflict(const Touch& a, const Touch& b) {
  using Manner = Touch::Manner;
  return (a.writes() || b.writes()) && a.manner != Manner::poll && b.manner != Manner::poll &&
         (a.manner == Manner::plain || b.manner == Manner::plain);
}

bool mayCarrySignal(const Touch& write, const Touch& read) {
  return write.action == Touch::Action::writes && read.observes &&
         (read.manner == Touch::Manner::poll || write.manner == Touch::Manner::atomic);
}

/// Whatever races with `earlier` then races with `later` too, if that is ordered after it.
bool supersedes(const Touch& later, const Touch& earlier) {
  return later.manner == earlier.manner && (later.writes() || !earlier.writes()) && later.bytes.holds(earlier.bytes);
}

cause::StreamRace::Side sideOf(const Actor& actor, const Touch& touch) {
  return {std::string(actor.name), touch.action, actor.position.stream, actor.inGraph};
}

std::vector<FindingSite> sitesOf(const Actor& actor, const Touch& touch) {
  if (touch.site) return {*touch.site};
  return actor.caller ? actor.caller() : std::vector<FindingSite>();
}

void protect(ByteSet::Range pages, int protection) {
  mprotect(reinterpret_cast<void*>(pages.first), pages.count, protection);
}

}  // namespace

VectorClock StreamRaces::signalled(const Actor& actor, const std::vector<Touch>& touches) const {
  VectorClock known;
  for (const Touch& touch : touches) {
    const auto found = records_.find(touch.allocation);
    if (found == records_.end()) continue;
    for (const Record& record : found->second) {
      const Position& writer = record.actor->position;
      if (mayCarrySignal(record.touch, touch) && !writer.isBefore(actor.position.clock) &&
          touch.bytes.firstInCommon(record.touch.bytes)) {
        known.join(writer.clock);
      }
    }
  }
  return known;
}

void StreamRaces::add(const Actor& actor, std::vector<Touch> touches) {
  if (touches.empty()) return;
  const auto kept = std::make_shared<const Actor>(actor);
  const auto isOrdered = [&](const Record& record) { return record.actor->position.isBefore(actor.position.clock); };
  for (Touch& touch : touches) {
    if (allocations_.regionAt(touch.allocation) == nullptr) continue;  // The kernel has freed it.
    std::vector<Record>& records = records_[touch.allocation];
    for (auto record = records.rbegin(); record != records.rend(); ++record) {
      if (isOrdered(*record) || !mayConflict(record->touch, touch)) continue;
      const std::optional<uint64_t> offset = touch.bytes.firstInCommon(record->touch.bytes);
      if (!offset) continue;
      report(*record,
             {.later = sideOf(actor, touch), .offset = *offset, .waitedForNothing = actor.position.waitedForNothing},
             sitesOf(actor, touch));
      break;
    }
    std::erase_if(records, [&](const Record& record) { return isOrdered(record) && supersedes(touch, record.touch); });
    if (records.size() == mostRecordsOfAllocation) records.erase(records.begin());
    std::vector<ByteSet::Range> pages = pagesToGuard(touch);
    records.push_back({kept, std::move(touch), std::move(pages)});
  }
}

void StreamRaces::report(const Record& earlier, cause::StreamRace race, std::vector<FindingSite> sites) const {
  race.earlier = sideOf(*earlier.actor, earlier.touch);
  race.allocation = allocations_.describe(*allocations_.regionAt(earlier.touch.allocation));
  for (FindingSite& site : sitesOf(*earlier.actor, earlier.touch)) sites.push_back(std::move(site));
  sink_(Finding{.kind = FindingKind::streamRace, .cause = std::move(race), .sites = std::move(sites)});
}

void StreamRaces::retire(const VectorClock& host) {
  for (auto& [allocation, records] : records_)
    std::erase_if(records, [&](const Record& record) { return record.actor->position.isBefore(host); });
  std::erase_if(records_, [](const auto& entry) { return entry.second.empty(); });
}

void StreamRaces::forget(uint64_t allocation) { records_.erase(allocation); }

std::vector<ByteSet::Range> StreamRaces::pagesToGuard(const Touch& touch) const {
  const auto found = allocations_.live().find(touch.allocation);
  if (found == allocations_.live().end() || !isMappedByUs(found->second.kind) || touch.manner == Touch::Manner::poll)
    return {};
  std::vector<ByteSet::Range> pages = touch.bytes.wholePages(getpagesize(), found->second.bytes);
  pages.resize(std::min(pages.size(), mostGuardsOfTouch));
  for (ByteSet::Range& run : pages) run = {touch.allocation + run.first, std::min(run.count, mostBytesOfGuard)};
  return pages;
}

bool StreamRaces::needsGuards() const {
  const auto isGuarded = [](const Record& record) { return !record.guardedPages.empty(); };
  return raised_.empty() &&
         std::ranges::any_of(records_, [&](const auto& entry) { return std::ranges::any_of(entry.second, isGuarded); });
}

void StreamRaces::raiseGuards() {
  for (const bool writes : {false, true}) {
    for (const auto& [allocation, records] : records_) {
      for (const Record& record : records) {
        if (record.touch.writes() != writes) continue;
        for (const ByteSet::Range pages : record.guardedPages)
          protect(raised_.emplace_back(pages), writes ? PROT_NONE : PROT_READ);
      }
    }
  }
}

void StreamRaces::lowerGuards() {
  for (const ByteSet::Range pages : raised_) protect(pages, PROT_READ | PROT_WRITE);
  raised_.clear();
}

bool StreamRaces::excuseFault(uint64_t address, const CallSite& caller) {
  const exec::Region* region = allocations_.regionAt(address / getpagesize() * getpagesize());
  if (region == nullptr || !allocations_.live().contains(region->address) ||
      !isMappedByUs(allocations_.live().at(region->address).kind)) {
    return false;
  }
  // With no culprit, another thread has lowered the guard since the fault.
  const Record* culprit = nullptr;
  std::vector<Record>& records = records_[region->address];
  for (Record& record : records) {
    const auto holdsIt = [&](ByteSet::Range pages) { return address - pages.first < pages.count; };
    const bool guards = std::ranges::any_of(std::exchange(record.guardedPages, {}), holdsIt);
    if (guards && (culprit == nullptr || record.touch.writes())) culprit = &record;
  }
  lowerGuards();
  protect({region->address, region->bytes}, PROT_READ | PROT_WRITE);
  if (culprit != nullptr && caller) {
    const Touch::Action action = culprit->touch.writes() ? Touch::Action::touches : Touch::Action::writes;
    report(*culprit, {.later = {.action = action}, .offset = address - region->address}, caller());
  }
  return true;
}

}  // namespace wc::engine
