// One workgroup's shared memory: its races, and which of its bytes have values.
//
// While a phase follows the cache, its accesses are only logged. At the first one that the cache lacks, the log is
// played into the cells, and the rest of the phase is checked as it comes. A full barrier orders everything but copies
// in flight, so it empties the cells.
#pragma once

#include <algorithm>

#include "emulator/checks/happens_before.hpp"
#include "emulator/checks/phase_cache.hpp"
#include "emulator/checks/race_detector.hpp"

namespace wc::checks {

class SharedShadow {
 public:
  /// What the workgroups of one worker have in common.
  struct Tools {
    explicit Tools(const exec::LaunchView& launch)
        : detector(launch, Space::shared),
          cache((32 << 20) / std::max(2U, launch.workers)),
          pages((launch.sharedBytes >> pageShift) + 1, PageState::expanded) {}

    RaceDetector detector;
    PhaseCache cache;
    const std::vector<PageState> pages;
  };

  SharedShadow(const exec::LaunchView& launch, Tools& tools, const HappensBefore& order, const AsyncCopies& copies)
      : launch_(launch), tools_(tools), order_(order), copies_(copies) {}

  void beginWorkgroup();
  /// After a full barrier at which no copy was in flight. Unless the use is `mixed`, nothing in the phase can race.
  void beginPhase(passes::SharedUse use);
  /// Whether the phase holds no race and no undefined byte, so that its accesses need not come here at all.
  bool isSafe() const { return !canRace_ && (isCaughtUp_ ? defined_ : *tools_.cache[root_].defined).missing == 0; }
  /// Grows with each access that races.
  uint64_t races() const { return races_; }

  /// After one that leaves some in flight, and so does not end the walk through the cache.
  void passBarrier(uint64_t signature) { earlierPhases_ = mixHash(earlierPhases_ + 1, signature); }

  /// Returns whether the cache has the access, which then reads nothing undefined and needs no more checking.
  bool recall(const exec::Access& event, ChangedLanes& changed) {
    if (isCaughtUp_ || event.footprint == 0 || log_.size() == mostLogged) return false;
    PhaseCache& cache = tools_.cache;
    PhaseCache::NodeId next = cache.follow(node_, keyOf(event));
    if (next != PhaseCache::none && cache[next].asksValue) next = cache.follow(next, keyOf(changed.get()));
    if (next == PhaseCache::none) return false;
    if (const auto& charges = cache[next].charges) charge(*charges);
    if (moments_.empty() || moments_.back().moment.time != order_.now().time)
      moments_.push_back({log_.size(), order_.now()});
    log_.push_back(node_ = next);
    return true;
  }

  /// Finds the access's races, and the undefined bytes that it reads.
  void check(const ShadowAccess& access, const exec::Access& event, ChangedLanes& changed, UndefinedBytes& read);
  /// Leaves the record of an access that was made at an earlier time of this phase, and found nothing.
  void recordLate(ShadowAccess access, uint32_t time, const exec::Access& event);
  /// After `check`, for an access that leaves new values.
  void write(const ShadowAccess& access, const UndefinedBytes& undefined);
  /// For bytes that a bulk copy or another block writes. `event` says where that happens.
  void define(const exec::Access& event, uint64_t offset, uint32_t bytes);
  /// Where the undefined value in this byte came from, if one was stored there.
  std::optional<OriginId> originAt(uint64_t offset) const;

  bool isLogging() const { return !isCaughtUp_; }
  bool hasOverflowed() const { return histories_ && histories_->hasOverflowed(); }

 private:
  static constexpr size_t mostLogged = 1 << 16;

  struct LoggedMoment {
    size_t first;  ///< Into `log_`.
    Moment moment;
  };

  uint64_t keyOf(const exec::Access& event) const {
    const uint64_t place = uint64_t{event.site.blame} << 32 ^ uint64_t { event.site.instruction } << 1 ^
                           static_cast<uint64_t>(order_.hasFenced());
    return (order_.signature() + earlierPhases_ + place * 0x9E3779B97F4A7C15 + event.footprint * 0xD6E8FEB86659FD93 +
            event.base * 0xBF58476D1CE4E5B9)
               << 1 |
           1;
  }
  static uint64_t keyOf(const exec::LaneMask& changed) { return changed.mixedInto(0) | 1; }
  void charge(const Charges& charges) {
    apply(charges);
    races_ += charges.size();
  }
  void catchUp(const exec::Access& event);
  const Charges& findRaces(const ShadowAccess& access, const Moment& moment, ChangedLanes& changed);
  bool isAllDefined(const ShadowAccess& access) const;
  void findUndefined(const ShadowAccess& access, UndefinedBytes& read) const;
  void emptyCells();

  const exec::LaunchView& launch_;
  Tools& tools_;
  const HappensBefore& order_;
  const AsyncCopies& copies_;

  PhaseCache::NodeId root_ = PhaseCache::none, node_ = PhaseCache::none;
  uint64_t earlierPhases_ = 0;  ///< A hash of their synchronization since the root.
  bool canRace_ = true;
  uint64_t races_ = 0;
  bool isCaughtUp_ = false;  ///< If not, the cells are empty, `defined_` is the root's, and the rest is in the log.
  std::vector<PhaseCache::NodeId> log_;
  std::vector<LoggedMoment> moments_;

  PhaseCache::Bitmap defined_;
  bool definedIsRoots_ = false;
  std::vector<OriginId> origins_;  ///< For each word, counted from 1. Empty until an undefined value is stored.

  std::vector<Cell> cells_;
  uint32_t shift_ = 0;
  bool cellsAreEmpty_ = true;
  std::unique_ptr<HistoryStore> histories_;
  HistoryStore::Cursor cursor_;
  size_t collectAt_ = 0;
};

}  // namespace wc::checks
