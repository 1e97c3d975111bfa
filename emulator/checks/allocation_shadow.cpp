#include "emulator/checks/allocation_shadow.hpp"

#include <algorithm>
#include <cstring>
#include <thread>

#include "emulator/exec/bit_ranges.hpp"
#include "emulator/exec/program/layout.hpp"

namespace wc::checks {
namespace {

constexpr uint64_t pageBytes = 1 << PageGuard::pageShift;

}  // namespace

AllocationShadow::AllocationShadow(const exec::Region& allocation, bool isStoreTarget, bool inParallel)
    : region(allocation),
      wasWritten(allocation.isWritten(0, allocation.bytes)),
      isStoreTarget_(isStoreTarget),
      inParallel_(inParallel),
      wasBlank_(!wasWritten && allocation.writtenSince->isBlank()) {}

std::pair<uint64_t, uint64_t> AllocationShadow::extentOf(uint64_t page) const {
  return {page * pageBytes, std::min(pageBytes, region.bytes - std::min(region.bytes, page * pageBytes))};
}

void AllocationShadow::touch(uint64_t page) {
  constexpr uint32_t densePages = 48;
  isTouched_[page] = 1;
  const uint32_t before = touchedCount_++;
  touched_[before] = page;
  if (before != densePages) return;
  cells_.expectDenseUse();
  saved_.expectDenseUse();
}

bool AllocationShadow::Guard::move(uint64_t page) {
  if (shadow_.inParallel_) {
    unlock();
    PageLock& lock = shadow_.locks_[page];
    for (uint32_t tries = 1; lock.isHeld.exchange(true, std::memory_order_acquire); ++tries) {
      if (tries % 64 == 0) std::this_thread::yield();
    }
    held_ = &lock.isHeld;
    if (writes_ && !std::exchange(lock.isSaved, true) && !shadow_.wasBlank_) {
      const auto [first, bytes] = shadow_.extentOf(page);
      std::memcpy(&shadow_.saved_[first], reinterpret_cast<const std::byte*>(shadow_.region.storage) + first, bytes);
    }
  }
  if (shadow_.isTouched_[page] == 0) shadow_.touch(page);
  return shadow_.inParallel_;
}

void AllocationShadow::Guard::unlock() {
  if (held_ != nullptr) held_->store(false, std::memory_order_release);
}

void AllocationShadow::refine(uint32_t shift) {
  shift = std::min<uint32_t>(shift, std::countr_zero(region.address));
  if (!needsRefining(shift)) return;
  // The toolkit's narrow atomics reach to the end of the last word.
  const uint64_t bytes = exec::alignUp(region.bytes + 1, 64), pages = bytes / pageBytes + 1;
  ZeroedArray<Cell> finer(bytes >> shift);
  if (!cells_) {
    isTouched_ = ZeroedArray<uint8_t>(pages);
    touched_ = ZeroedArray<uint32_t>(pages);
    if (inParallel_) {
      lockBytes_ = ZeroedArray<std::byte>((pages + 1) * sizeof(PageLock));
      locks_ =
          reinterpret_cast<PageLock*>(exec::alignUp(reinterpret_cast<uint64_t>(lockBytes_.data()), sizeof(PageLock)));
      if (!wasBlank_) saved_ = ZeroedArray<std::byte>(bytes);
    }
  }
  const uint32_t split = shift_ - shift;
  if (touchedCount_ > 0) finer.expectDenseUse();
  forEachSpan([&](std::span<Cell> cells) {
    Cell* to = &finer[(cells.data() - cells_.data()) << split];
    for (const Cell cell : cells) to = std::fill_n(to, 1U << split, cell);
  });
  cells_ = std::move(finer);
  shift_ = shift;
}

void AllocationShadow::forEachSpan(const HistoryStore::Keep& visit) const {
  for (uint32_t index = 0; index < touchedCount_; ++index) {
    const auto [first, bytes] = extentOf(touched_[index]);
    visit({&cells_[first >> shift_], exec::alignUp(bytes, 16) >> shift_});
  }
}

void AllocationShadow::undo() const {
  auto* const data = reinterpret_cast<std::byte*>(region.storage);
  forEachSpan([&](std::span<Cell> cells) {
    const uint64_t first = (cells.data() - cells_.data()) << shift_;
    if (!locks_[first / pageBytes].isSaved) return;
    // Only what the kernel touched, since the host may be using the rest of a page of managed memory.
    for (uint64_t index = 0; index < cells.size(); ++index) {
      const uint64_t at = first + (index << shift_);
      if (cells[index] == 0 || at >= region.bytes) continue;
      const uint64_t bytes = std::min(uint64_t{1} << shift_, region.bytes - at);
      wasBlank_ ? std::memset(data + at, 0, bytes) : std::memcpy(data + at, &saved_[at], bytes);
    }
  });
}

void AllocationShadow::commit(const HistoryStore& histories) const {
  const auto forEachRun = [&](uint64_t first, uint64_t end, uint32_t shift, auto&& endOfRun, auto&& visit) {
    for (uint64_t at = first; at < end;) {
      const auto [next, holds] = endOfRun(at);
      const uint64_t from = std::min(at << shift, region.bytes);
      if (holds) visit(from, std::min(next << shift, region.bytes) - from);
      at = next;
    }
  };
  forEachSpan([&](std::span<Cell> cells) {
    const uint64_t first = cells.data() - cells_.data(), end = first + cells.size();
    const auto defines = [&](uint64_t index) {
      const std::span<const AccessRecord> records = histories[historyIn(cells_[index])];
      return std::any_of(records.begin(), records.end(), [](const AccessRecord& record) { return record.defines(); });
    };
    const auto endOfDefined = [&](uint64_t at) {
      const bool holds = defines(at);
      for (++at; at < end && (historyIn(cells_[at] ^ cells_[at - 1]) == 0 || defines(at) == holds); ++at) {
        constexpr uint64_t stride = 32;
        for (Cell differences = 0; at + stride < end; at += stride) {
          for (uint64_t ahead = 1; ahead <= stride; ++ahead) differences |= cells_[at + ahead] ^ cells_[at];
          if (historyIn(differences) != 0) break;
        }
      }
      return std::pair(at, holds);
    };
    if (!wasWritten)
      forEachRun(first, end, shift_, endOfDefined,
                 [&](uint64_t from, uint64_t bytes) { region.markWritten(from, bytes); });
  });
  if (!holdsUndefined()) return;
  forEachSpan([&](std::span<Cell> cells) {
    const auto [first, bytes] = extentOf(((cells.data() - cells_.data()) << shift_) / pageBytes);
    const auto endOfUndefined = [&, end = first + bytes](uint64_t at) {
      const uint32_t mask = undefinedAt(at, 1);
      while (at < end && undefinedAt(at, 1) == mask) ++at;
      return std::pair(at, mask != 0);
    };
    forEachRun(first, first + bytes, 0, endOfUndefined,
               [&](uint64_t from, uint64_t count) { region.writtenSince->remove(from, count, origin_); });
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
  if (!undefined_) undefined_ = ZeroedArray<uint64_t>(exec::wordsForBits(region.bytes) + 1);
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
