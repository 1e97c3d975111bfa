// What shadow memory knows of one location.
//
// Its cell is 32 bits: the number of a history, and an anchor, which is the low byte of the lane that touched it first.
// A history is an immutable list of access records, which name lanes by their xor with the anchor. So when each of 256
// threads stores to its own element, all 256 cells share one history of one record: "the anchor's lane stored this".
// Where workgroups are small, the anchor's spare bits are the low ones of the workgroup, which records name likewise.
// So a *pack* of neighbouring workgroups, 256 threads in all, shares its histories too.
#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "emulator/checks/accessor.hpp"

namespace wc::checks {

using Cell = uint32_t;
/// 0 is the empty history.
using HistoryId = uint32_t;

inline constexpr uint32_t anchorBits = 8, anchorMask = (1U << anchorBits) - 1;
constexpr HistoryId historyIn(Cell cell) { return cell >> anchorBits; }

struct AccessRecord {
  enum Form : uint8_t {
    threads,    ///< Some lanes of one warp made this access at one time.
    anonymous,  ///< Threads of other workgroups did, and which is no longer known.
    link,       ///< Older records of this accessor are in the history whose number is `time`.
    moved,      ///< During a collection: the history's new number is `time`.
  };

  uint32_t workgroup = 0, time = 0, lanes = 0;
  uint32_t accessorBits : Accessor::bitCount = 0;
  uint32_t warp : 5 = 0;
  uint32_t form : 2 = threads;
  uint32_t overwritten : 1 = 0;  ///< Of a store: the location's value has changed since.
  uint32_t wasDefined : 1 = 0;   ///< Of an atomic: a store came before it, whose record may be gone.
  uint32_t isLast : 1 = 0;

  Accessor accessor() const { return Accessor(accessorBits); }
  bool defines() const { return wasDefined != 0 || accessor().defines(); }
  bool operator==(const AccessRecord&) const = default;
};

/// Holds the histories of a shadow. They are never freed singly: a collection copies those that cells still name.
class HistoryStore {
 public:
  static constexpr uint32_t chunkRecords = 4096, chunkBytes = chunkRecords * sizeof(AccessRecord);
  static constexpr uint32_t mostChunks = (1U << (32 - anchorBits)) / chunkRecords;

  /// One worker's place in the store, so that it adds without a lock. It must be reset with the store.
  struct Cursor {
    HistoryId next = 0, end = 0;
  };

  /// Rewrites a history that is being kept.
  using Simplify = std::function<void(std::vector<AccessRecord>& records)>;
  /// Gives each cell of a span its new number.
  using Keep = std::function<void(std::span<Cell> cells)>;

  HistoryStore();
  ~HistoryStore();
  HistoryStore(const HistoryStore&) = delete;
  HistoryStore& operator=(const HistoryStore&) = delete;

  /// Oldest first.
  std::span<const AccessRecord> operator[](HistoryId id) const {
    if (id == 0) return {};
    const AccessRecord *first = &at(id), *last = first;
    while (last->isLast == 0) ++last;
    return {first, last + 1};
  }

  /// Gives 0, and remembers that it did, if there is no room.
  HistoryId add(std::span<const AccessRecord> records, Cursor& cursor);
  /// Drops all histories, and leaves the cursor at the start.
  void clear(Cursor& cursor);
  /// `forEachSpan` must pass every cell in use to the function that it is given. Simplified histories that come out
  /// wholly anonymous are shared.
  void collect(const std::function<void(const Keep&)>& forEachSpan, const Simplify& simplify = {});

  size_t bytes() const {
    return size_t{std::min(chunkCount_.load(std::memory_order_relaxed), mostChunks)} * chunkBytes;
  }
  bool hasOverflowed() const { return hasOverflowed_; }

 private:
  AccessRecord& at(HistoryId id) const { return chunks_[id / chunkRecords][id % chunkRecords]; }
  void freeChunksFrom(uint32_t first);

  std::unique_ptr<AccessRecord*[]> chunks_;
  std::atomic<uint32_t> chunkCount_ = 0;
  std::atomic<bool> hasOverflowed_ = false;
};

}  // namespace wc::checks
