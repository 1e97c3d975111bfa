// The shadow of one allocation for one launch: a cell for each element, as narrow as the narrowest access so far.
//
// While workgroups run in parallel, a page is locked to change its cells, and its data is saved before the first write,
// so that the launch can be undone and run again in order.
#pragma once

#include <atomic>
#include <mutex>

#include "emulator/checks/large_array.hpp"
#include "emulator/checks/shadow.hpp"
#include "emulator/checks/spin_lock.hpp"
#include "emulator/exec/written_bytes.hpp"

namespace wc::checks {

class AllocationShadow {
 public:
  AllocationShadow(const exec::Region& allocation, const exec::LaunchView& launch);

  /// One worker's hold on a page, for the length of one access.
  class Guard final : public PageGuard {
   public:
    Guard(AllocationShadow& shadow, const ShadowAccess& access)
        : shadow_(shadow),
          writes_(access.accessor.writes() || shadow.cannotRace),
          movesLeft_(std::max(4U, access.threads / 4)) {
      if (!access.accessor.defines() && shadow.onlyStores_.load(std::memory_order_relaxed)) shadow.onlyStores_ = false;
    }
    ~Guard() { unlock(); }
    Guard(const Guard&) = delete;
    Guard& operator=(const Guard&) = delete;

    void expand(uint64_t page) override;
    /// All that an access which needs no cells does.
    void savePages(const ShadowAccess& access);

   private:
    bool move(uint64_t page) override;
    void unlock() {
      if (held_ != nullptr) held_->unlock();
    }

    AllocationShadow& shadow_;
    bool writes_;
    uint32_t movesLeft_;  ///< Before the access counts as scattered.
    SpinLock* held_ = nullptr;
  };

  /// A copy, since a kernel may free the allocation.
  const exec::Region region;
  const bool wasWritten;  ///< Wholly, before the launch.
  /// It holds values, and the launch reaches it only by atomics and the like. So it needs no cells.
  const bool cannotRace;

  /// A load needs no cell unless the launch may write here.
  bool tracksLoads() const { return isStoreTarget_ || cells_; }
  bool needsRefining(uint32_t shift) const { return shift < shift_; }
  /// Without its histories.
  Shadow view(Guard& guard) const {
    return {.cells = cells_.data(),
            .shift = shift_,
            .pages = pages_.data(),
            .region = &region,
            .runCells = runCells_.data(),
            .guard = &guard,
            .isShared = inParallel_};
  }
  /// Returns `change(cell)`, or false if the access takes more than one cell of a page that is ready for it.
  template <class Change>
  bool withCell(uint64_t offset, const exec::Access& access, Change&& change) {
    const auto isReady = [&] { return stateAt(pages_.data(), offset) == PageState::expanded; };
    if (access.bytes != 1U << shift_ || !isReady()) return false;
    if (!inParallel_) return change(cells_[offset >> shift_]);
    PageLock& page = locks_[offset >> pageShift];
    const std::lock_guard lock(page.lock);
    return isReady() && (page.isSaved || access.kind == AccessKind::load) && change(cells_[offset >> shift_]);
  }
  uint64_t touchedBytes() const { return std::min(region.bytes, uint64_t{touchedCount_} << pageShift); }
  uint64_t cellBytes() const;
  /// Of one that cannot race: whether a write must first go to a guard.
  bool needsSaving() const { return saves_ && touchedBytes() < region.bytes; }
  /// A worker has stored to so many cells for the first time.
  void noteDefined(uint32_t worker, uint64_t cells) { defined_[worker].bytes += cells << shift_; }

  // These need the other workers to stand still.
  void refine(uint32_t shift);
  void forEachSpan(const HistoryStore::Keep& visit) const;
  /// Puts back what the launch has written.
  void undo() const;
  /// Tells the allocation which of its bytes now have values.
  void commit(const std::function<bool(HistoryId)>& defines) const;

  /// Whether this launch has stored an undefined value here.
  bool holdsUndefined() const { return holdsUndefined_.load(std::memory_order_acquire); }
  /// A bit for each of the bytes that holds one.
  uint32_t undefinedAt(uint64_t offset, uint32_t bytes) const;
  void setUndefined(uint64_t offset, uint32_t bytes, uint32_t mask);
  /// Call it before the first undefined byte is set. The lowest workgroup's origin is kept.
  void noteOrigin(const UndefinedOrigin& origin, uint32_t workgroup);
  UndefinedOrigin origin();

 private:
  using Cells = LargeArray<Cell, Start::anything>;

  struct alignas(64) PageLock {
    SpinLock lock;
    bool isSaved;
    bool hasCopy;  ///< If not, it held zeros.
  };

  struct alignas(64) WorkersCount {
    uint64_t bytes = 0;
  };

  /// The page's first byte and its length.
  std::pair<uint64_t, uint64_t> extentOf(uint64_t page) const;
  void save(uint64_t page);
  void touch(uint64_t page);
  void setState(uint64_t page, PageState state);
  void expand(uint64_t page);
  /// Calls `visit(first byte, cells, shift)` for each page that was touched.
  template <class Visit>
  void forEachPage(Visit&& visit) const;

  const bool isStoreTarget_, inParallel_, saves_;
  const bool wasBlank_;  ///< It held only the zeros that it was made with, which need no saving.
  const bool isLargeLaunch_;
  uint32_t shift_ = UINT32_MAX;
  Cells cells_, runCells_;  ///< Those of a page mean nothing until its state says so.
  LargeArray<PageState> pages_;
  LargeArray<uint32_t> touched_;
  std::vector<WorkersCount> defined_;
  std::atomic<bool> onlyStores_ = true;
  LargeArray<std::byte> lockBytes_;
  LargeArray<std::byte, Start::anything> saved_;
  PageLock* locks_ = nullptr;

  std::atomic<bool> holdsUndefined_ = false;
  LargeArray<uint64_t> undefined_;

  // All workers write these, so they stay out of the cache lines that every access reads.
  alignas(64) std::atomic<uint32_t> touchedCount_ = 0;
  std::atomic<uint32_t> expandedCount_ = 0;
  std::mutex originMutex_;
  UndefinedOrigin origin_;
  uint32_t originWorkgroup_ = UINT32_MAX;
};

}  // namespace wc::checks
