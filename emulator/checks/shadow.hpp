// Shadow memory as the race detector sees it, whether it stands for an allocation or for shared memory.
#pragma once

#include "emulator/checks/history.hpp"
#include "emulator/checks/lane_bytes.hpp"

namespace wc::checks {

/// An instruction's accesses to one shadow: lane i touches `bytes` bytes at `base + offsets[i]`, counted from its
/// start.
struct ShadowAccess {
  uint64_t base = 0;
  const uint32_t* offsets = nullptr;
  const exec::LaneMask* lanes = nullptr;
  uint64_t footprint = 0;
  Accessor accessor;
  uint8_t bytes = 0, elements = 1;
  bool observes = false;
  uint32_t span = 0;  ///< The greatest offset, if there is a footprint.
  uint32_t threads = 1;
  bool isJudged = true;  ///< If not, it only leaves its record.

  bool isAtOneAddress() const { return footprint != 0 && span == 0; }
  /// The largest cell that it does not split, as a power of two. Accesses are aligned, but a cp.async may stop short.
  uint32_t cellShift() const { return std::countr_zero(bytes); }
};

inline constexpr uint32_t pageShift = 12;
inline constexpr uint32_t runShift = 4, runLength = 1 << runShift;

/// A page stays `compact` while it is only touched by aligned runs of lanes. One cell then stands for a whole run: they
/// all have its history, and their anchors count up from its own. Workers change the cells of a `scattered` page by
/// compare-and-swap, and those of any other under its lock.
enum class PageState : uint8_t { untouched, compact, expanded, scattered };

constexpr bool hasAllCells(PageState state) { return state >= PageState::expanded; }

inline PageState stateAt(const PageState* pages, uint64_t offset) {
  return static_cast<PageState>(
      __atomic_load_n(reinterpret_cast<const uint8_t*>(pages) + (offset >> pageShift), __ATOMIC_ACQUIRE));
}

/// Stands between the detector and the pages of a shadow that must know of a change before it happens.
class PageGuard {
 public:
  /// Returns whether another worker may have changed the page since the caller looked.
  bool enter(uint64_t page) { return page != page_ && move(page_ = page); }
  virtual void expand(uint64_t page) = 0;

 protected:
  ~PageGuard() = default;
  virtual bool move(uint64_t page) = 0;

 private:
  uint64_t page_ = UINT64_MAX;
};

struct Shadow {
  Cell* cells = nullptr;
  uint32_t shift = 0;  ///< A cell stands for 2^shift bytes.
  HistoryStore* histories = nullptr;
  HistoryStore::Cursor* cursor = nullptr;
  const PageState* pages = nullptr;

  // For an allocation.
  const exec::Region* region = nullptr;
  Cell* runCells = nullptr;
  PageGuard* guard = nullptr;
  bool isShared = false;                ///< With other workers, so the guard must hear of every change.
  UndefinedBytes* unwritten = nullptr;  ///< If set, takes the bytes that no history shows a store to.

  PageState stateOf(uint64_t offset) const { return stateAt(pages, offset); }
};

}  // namespace wc::checks
