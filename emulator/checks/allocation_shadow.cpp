#include "emulator/checks/allocation_shadow.hpp"

#include <algorithm>
#include <cstring>

#include "emulator/exec/bit_ranges.hpp"
#include "emulator/exec/program/layout.hpp"

namespace wc::checks {
namespace {

constexpr uint64_t pageBytes = 1 << pageShift;
/// From so many pages on, or so many threads, a shadow is taken to be used throughout.
constexpr uint64_t densePages = 48, denseThreads = 1 << 14;

/// Calls `visit(from, to)` for each run of numbers below `end` that `holds` accepts.
template <class Holds, class Visit>
void forEachRun(uint64_t end, Holds&& holds, Visit&& visit) {
  for (uint64_t from = 0, to = 0; from < end; from = to + 1) {
    for (to = from; to < end && holds(to);) ++to;
    if (to != from) visit(from, to);
  }
}

}  // namespace

AllocationShadow::AllocationShadow(const exec::Region& allocation, const exec::LaunchView& launch)
    : region(allocation),
      wasWritten(allocation.isWritten(0, allocation.bytes)),
      // Without cells an undo puts back whole pages, and the host may be using the rest of one of its own.
      cannotRace(wasWritten && !launch.plainAccesses.has(allocation) &&
                 (!launch.canRestart || allocation.storage != allocation.address)),
      isStoreTarget_(launch.writes.has(allocation)),
      inParallel_(launch.workers > 1),
      saves_(launch.canRestart),
      wasBlank_(!wasWritten && allocation.writtenSince->isBlank()),
      isLargeLaunch_(launch.workgroupCount * launch.geometry.block.volume() >= denseThreads),
      defined_(launch.workers) {}

std::pair<uint64_t, uint64_t> AllocationShadow::extentOf(uint64_t page) const {
  return {page * pageBytes, std::min(pageBytes, region.bytes - std::min(region.bytes, page * pageBytes))};
}

uint64_t AllocationShadow::cellBytes() const {
  return cells_ ? ((touchedBytes() / runLength + expandedCount_ * pageBytes) >> shift_) * sizeof(Cell) : 0;
}

void AllocationShadow::setState(uint64_t page, PageState state) {
  __atomic_store_n(reinterpret_cast<uint8_t*>(&pages_[page]), static_cast<uint8_t>(state), __ATOMIC_RELEASE);
}

void AllocationShadow::save(uint64_t page) {
  static constexpr std::array<std::byte, pageBytes> zeros{};
  if (std::exchange(locks_[page].isSaved, true) || wasBlank_) return;
  const auto [first, bytes] = extentOf(page);
  const std::byte* data = reinterpret_cast<const std::byte*>(region.storage) + first;
  locks_[page].hasCopy = std::memcmp(data, zeros.data(), bytes) != 0;
  if (locks_[page].hasCopy) std::memcpy(&saved_[first], data, bytes);
}

void AllocationShadow::touch(uint64_t page) {
  const auto [first, bytes] = extentOf(page);
  const uint32_t shift = shift_ + runShift;
  std::fill_n(&runCells_[first >> shift], (bytes + (1U << shift) - 1) >> shift, 0);
  setState(page, PageState::compact);
  const uint32_t before = touchedCount_++;
  touched_[before] = page;
  if (before != (isLargeLaunch_ ? 1 : densePages)) return;
  runCells_.expectDenseUse();
  saved_.expectDenseUse();
}

void AllocationShadow::expand(uint64_t page) {
  if (hasAllCells(pages_[page])) return;
  if (expandedCount_++ == (isLargeLaunch_ ? 1 : densePages)) cells_.expectDenseUse();
  const auto [first, bytes] = extentOf(page);
  for (uint64_t index = first >> shift_; index << shift_ < first + bytes; index += runLength) {
    const Cell run = runCells_[index / runLength];
    for (uint32_t lane = 0; lane < runLength; ++lane) cells_[index + lane] = run != 0 ? run + lane : 0;
  }
  setState(page, PageState::expanded);
}

void AllocationShadow::Guard::expand(uint64_t page) {
  enter(page);
  shadow_.expand(page);
}

void AllocationShadow::Guard::savePages(const ShadowAccess& access) {
  access.lanes->forEach([&](uint32_t lane) {
    const uint64_t offset = access.base + access.offsets[lane];
    if (stateAt(shadow_.pages_.data(), offset) == PageState::untouched) enter(offset >> pageShift);
  });
}

template <class Visit>
void AllocationShadow::forEachPage(Visit&& visit) const {
  for (uint32_t index = 0; index < touchedCount_; ++index) {
    const auto [first, bytes] = extentOf(touched_[index]);
    const bool isExpanded = hasAllCells(pages_[touched_[index]]);
    const uint32_t shift = isExpanded ? shift_ : shift_ + runShift;
    visit(first,
          std::span(&(isExpanded ? cells_ : runCells_)[first >> shift],
                    (exec::alignUp(bytes, 4) + (1U << shift) - 1) >> shift),
          shift);
  }
}

bool AllocationShadow::Guard::move(uint64_t page) {
  if (shadow_.inParallel_) {
    unlock();
    held_ = &shadow_.locks_[page].lock;
    held_->lock();
    movesLeft_ -= movesLeft_ != 0 ? 1 : 0;
    const bool scatters = movesLeft_ == 0 && shadow_.pages_[page] == PageState::expanded;
    if (writes_ || scatters) shadow_.save(page);
    if (scatters) shadow_.setState(page, PageState::scattered);
  }
  if (shadow_.pages_[page] == PageState::untouched) {
    // A lone worker does not come here again to write.
    if (shadow_.saves_ && !shadow_.inParallel_) shadow_.save(page);
    shadow_.touch(page);
  }
  return shadow_.inParallel_;
}

void AllocationShadow::refine(uint32_t shift) {
  shift = std::min<uint32_t>(shift, std::countr_zero(region.address));
  if (!needsRefining(shift)) return;
  // The toolkit's narrow atomics reach to the end of the last word.
  const uint64_t bytes = exec::alignUp(region.bytes + 1, 16 * runLength), pages = bytes / pageBytes + 1;
  Cells finer(bytes >> shift);
  if (!cells_) {
    pages_ = LargeArray<PageState>(pages);
    touched_ = LargeArray<uint32_t>(pages);
    if (saves_) {
      lockBytes_ = LargeArray<std::byte>((pages + 1) * sizeof(PageLock));
      locks_ =
          reinterpret_cast<PageLock*>(exec::alignUp(reinterpret_cast<uint64_t>(lockBytes_.data()), sizeof(PageLock)));
      if (!wasBlank_) saved_ = decltype(saved_)(bytes);
    }
  }
  if (touchedCount_ > densePages) finer.expectDenseUse();
  for (uint32_t index = 0; index < touchedCount_; ++index) expand(touched_[index]);
  forEachPage([&](uint64_t first, std::span<Cell> cells, uint32_t coarser) {
    Cell* to = &finer[first >> shift];
    for (const Cell cell : cells) to = std::fill_n(to, 1U << (coarser - shift), cell);
  });
  cells_ = std::move(finer);
  runCells_ = Cells(bytes >> shift >> runShift);
  shift_ = shift;
}

void AllocationShadow::forEachSpan(const HistoryStore::Keep& visit) const {
  forEachPage([&](uint64_t /*first*/, std::span<Cell> cells, uint32_t /*shift*/) { visit(cells); });
}

void AllocationShadow::undo() const {
  auto* const data = reinterpret_cast<std::byte*>(region.storage);
  forEachPage([&](uint64_t first, std::span<Cell> cells, uint32_t shift) {
    if (!locks_[first / pageBytes].isSaved) return;
    // Only what the kernel touched, since the host may be using the rest of a page of managed memory.
    forEachRun(
        cells.size(), [&](uint64_t index) { return cannotRace || cells[index] != 0; },
        [&](uint64_t from, uint64_t to) {
          const uint64_t at = first + (from << shift),
                         bytes = std::min(first + (to << shift), region.bytes) - std::min(at, region.bytes);
          locks_[first / pageBytes].hasCopy ? std::memcpy(data + at, &saved_[at], bytes)
                                            : std::memset(data + at, 0, bytes);
        });
  });
}

void AllocationShadow::commit(const std::function<bool(HistoryId)>& defines) const {
  uint64_t definedBytes = 0;
  for (const WorkersCount& count : defined_) definedBytes += count.bytes;
  if (definedBytes == region.bytes) region.markWritten(0, region.bytes);
  const bool isWritten = wasWritten || definedBytes == region.bytes;
  if (isWritten && !holdsUndefined()) return;
  const bool onlyStores = onlyStores_;
  HistoryId last = 0;
  bool lastDefines = false;
  forEachPage([&](uint64_t first, std::span<Cell> cells, uint32_t shift) {
    const auto isDefined = [&](uint64_t index) {
      if (onlyStores) return cells[index] != 0;
      if (historyIn(cells[index]) != last) lastDefines = defines(last = historyIn(cells[index]));
      return lastDefines;
    };
    forEachRun(isWritten ? 0 : cells.size(), isDefined, [&](uint64_t from, uint64_t to) {
      const uint64_t at = std::min(first + (from << shift), region.bytes);
      region.markWritten(at, std::min(first + (to << shift), region.bytes) - at);
    });
    if (!holdsUndefined()) return;
    forEachRun(
        extentOf(first / pageBytes).second, [&](uint64_t byte) { return undefinedAt(first + byte, 1) != 0; },
        [&](uint64_t from, uint64_t to) { region.writtenSince->remove(first + from, to - from, &origin_); });
  });
}

uint32_t AllocationShadow::undefinedAt(uint64_t offset, uint32_t bytes) const {
  return __atomic_load_n(&undefined_[offset / 64], __ATOMIC_RELAXED) >> offset % 64 & ((1U << bytes) - 1);
}

void AllocationShadow::setUndefined(uint64_t offset, uint32_t bytes, uint32_t mask) {
  if (const uint64_t flips = undefinedAt(offset, bytes) ^ mask; flips != 0) {
    __atomic_fetch_xor(&undefined_[offset / 64], flips << offset % 64, __ATOMIC_RELAXED);
  }
}

void AllocationShadow::noteOrigin(const UndefinedOrigin& origin, uint32_t workgroup) {
  const std::lock_guard lock(originMutex_);
  if (!undefined_) undefined_ = LargeArray<uint64_t>(exec::wordsForBits(region.bytes) + 1);
  if (workgroup < originWorkgroup_) {
    origin_ = origin;
    originWorkgroup_ = workgroup;
  }
  holdsUndefined_.store(true, std::memory_order_release);
}

UndefinedOrigin AllocationShadow::origin() {
  const std::lock_guard lock(originMutex_);
  return origin_;
}

}  // namespace wc::checks
