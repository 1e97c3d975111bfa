// Spares shared memory's shadow the arrivals at an mbarrier, and the tests of it, that repeat earlier ones of the
// phase.
//
// They can race only with a plain access to the barrier's word. What came before the first of them comes before the
// rest too. So only the time of the latest is kept, in case a plain access follows.
#pragma once

#include <algorithm>
#include <vector>

#include "emulator/checks/shadow.hpp"

namespace wc::checks {

class MbarrierTraffic {
 public:
  static bool includes(const exec::Access& access) {
    const bool arrives = access.kind == AccessKind::atomic && access.atomic == isa::AtomicKind::arrive;
    return (arrives || access.testsMbarrier) && access.footprint != 0 && access.span == 0;
  }

  bool empty() const { return entries_.empty(); }
  void clear() { entries_.clear(); }

  bool skips(const ShadowAccess& access, uint32_t time) {
    for (Entry& entry : entries_) {
      if (entry.access.base != access.base || entry.access.footprint != access.footprint ||
          entry.access.accessor != access.accessor)
        continue;
      entry.skippedAt = time;
      return true;
    }
    return false;
  }

  /// For one that was checked, and found nothing.
  void add(const ShadowAccess& access) {
    if (entries_.size() == mostEntries) return;
    lowest_ = empty() ? access.base : std::min(lowest_, access.base);
    end_ = std::max(empty() ? 0 : end_, access.base + access.bytes);
    entries_.push_back({access});
  }

  /// Before a plain access. If that touches a barrier, `record(access, time)` takes those that were skipped.
  template <class Record>
  void yieldTo(const exec::Access& other, Record&& record) {
    if (other.base >= end_ || (other.footprint != 0 && other.base + other.span + other.bytes <= lowest_)) return;
    bool touches = false;
    other.lanes->forEach([&](uint32_t lane) {
      const uint64_t offset = other.base + other.offsets[lane];
      if (offset >= end_ || offset + other.bytes <= lowest_) return;
      for (const Entry& entry : entries_)
        touches |= offset < entry.access.base + entry.access.bytes && offset + other.bytes > entry.access.base;
    });
    if (!touches) return;
    std::ranges::stable_sort(entries_, {}, &Entry::skippedAt);
    for (const Entry& entry : entries_) {
      if (entry.skippedAt != never) record(entry.access, entry.skippedAt);
    }
    clear();
  }

 private:
  static constexpr uint32_t never = UINT32_MAX, mostEntries = 64;

  struct Entry {
    ShadowAccess access;
    uint32_t skippedAt = never;
  };

  std::vector<Entry> entries_;
  uint64_t lowest_ = 0, end_ = 0;  ///< All their words lie between.
};

}  // namespace wc::checks
