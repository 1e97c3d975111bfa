// The shadow of one allocation for one launch: a cell for each element, as narrow as the narrowest access so far.
//
// While workgroups run in parallel, a page is locked to change its cells, and its data is saved before the first write,
// so that the launch can be undone and run again in order.
#pragma once

#include <atomic>
#include <mutex>

#include "emulator/checks/race_detector.hpp"
#include "emulator/checks/zeroed_memory.hpp"
#include "emulator/exec/written_bytes.hpp"

namespace wc::checks {

class AllocationShadow {
 public:
  AllocationShadow(const exec::Region& allocation, bool isStoreTarget, bool inParallel);

  /// One worker's hold on a page, for the length of one access.
  class Guard final : public PageGuard {
   public:
    Guard(AllocationShadow& shadow, bool writes) : shadow_(shadow), writes_(writes) {}
    ~Guard() { unlock(); }
    Guard(const Guard&) = delete;
    Guard& operator=(const Guard&) = delete;

   private:
    bool move(uint64_t page) override;
    void unlock();

    AllocationShadow& shadow_;
    bool writes_;
    std::atomic<bool>* held_ = nullptr;
  };

  /// A copy, since a kernel may free the allocation.
  const exec::Region region;
  const bool wasWritten;  ///< Wholly, before the launch.

  /// A load needs no cell unless the launch may write here.
  bool tracksLoads() const { return isStoreTarget_ || cells_; }
  bool needsRefining(uint32_t shift) const { return shift < shift_; }
  Cell* cells() const { return cells_.data(); }
  uint32_t shift() const { return shift_; }
  uint64_t touchedBytes() const { return std::min(region.bytes, uint64_t{touchedCount_} << PageGuard::pageShift); }
  uint64_t cellBytes() const { return cells_ ? (touchedBytes() >> shift_) * sizeof(Cell) : 0; }

  // These need the other workers to stand still.
  void refine(uint32_t shift);
  void forEachSpan(const HistoryStore::Keep& visit) const;
  /// Puts back what the launch has written.
  void undo() const;
  /// Tells the allocation which of its bytes now have values.
  void commit(const HistoryStore& histories) const;

  /// Whether this launch has stored an undefined value here.
  bool holdsUndefined() const { return holdsUndefined_.load(std::memory_order_acquire); }
  /// A bit for each of the bytes that holds one.
  uint32_t undefinedAt(uint64_t offset, uint32_t bytes) const;
  void setUndefined(uint64_t offset, uint32_t bytes, uint32_t mask);
  /// Call it before the first undefined byte is set. The lowest workgroup's origin is kept.
  void noteOrigin(const UndefinedOrigin& origin, uint32_t workgroup);
  UndefinedOrigin origin();

 private:
  struct alignas(64) PageLock {
    std::atomic<bool> isHeld;
    bool isSaved;
  };

  /// The page's first byte and its length.
  std::pair<uint64_t, uint64_t> extentOf(uint64_t page) const;
  void touch(uint64_t page);

  const bool isStoreTarget_, inParallel_;
  const bool wasBlank_;  ///< It held only the zeros that it was made with, which need no saving.
  uint32_t shift_ = UINT32_MAX;
  ZeroedArray<Cell> cells_;
  ZeroedArray<uint8_t> isTouched_;
  ZeroedArray<uint32_t> touched_;
  std::atomic<uint32_t> touchedCount_ = 0;
  ZeroedArray<std::byte> lockBytes_, saved_;
  PageLock* locks_ = nullptr;

  std::mutex originMutex_;
  std::atomic<bool> holdsUndefined_ = false;
  ZeroedArray<uint64_t> undefined_;
  UndefinedOrigin origin_;
  uint32_t originWorkgroup_ = UINT32_MAX;
};

}  // namespace wc::checks
