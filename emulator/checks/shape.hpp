// Where the lanes of one access go, as runs with a constant stride. A row of a tile is one run, so most checks take a
// step for each run and not for each lane.
#pragma once

#include <array>
#include <cstdint>
#include <cstdlib>
#include <unordered_map>
#include <vector>

#include "emulator/exec/observer.hpp"

namespace wc::checks {

inline constexpr uint32_t checkedPageBytes = 4096;

/// Lanes `lane` to `lane + count - 1`, inside one page. Accesses are aligned, so none straddles two.
struct Piece {
  uint16_t offset = 0;
  int16_t stride = 0;
  uint16_t lane = 0, count = 0;

  uint32_t offsetOf(uint32_t index) const { return offset + stride * static_cast<int32_t>(index); }
  uint32_t lowest() const { return stride < 0 ? offsetOf(count - 1) : offset; }
  uint32_t extent(uint32_t bytes) const { return std::abs(stride) * (count - 1U) + bytes; }

  /// Calls `visit(offset, length)` for the bytes that it touches, as one range if they have no gaps.
  template <class Visit>
  void forEachRange(uint32_t bytes, Visit&& visit) const {
    if (static_cast<uint32_t>(std::abs(stride)) <= bytes) return visit(lowest(), extent(bytes));
    for (uint32_t index = 0; index < count; ++index) visit(offsetOf(index), bytes);
  }

  bool operator==(const Piece&) const = default;
};

struct Shape {
  struct Run {
    uint32_t offset;  ///< Counted from the lowest address of the access.
    int32_t stride;
    uint16_t lane, count;
  };

  explicit Shape(const exec::Access& access);

  /// Calls `visit(page, piece)` in the order of the lanes, for an access whose lowest address is `base`.
  template <class Visit>
  void forEachPiece(uint64_t base, Visit&& visit) const {
    for (const Run& run : runs) {
      uint64_t address = base + run.offset;
      for (uint32_t done = 0, count = 0; done < run.count; done += count, address += int64_t{run.stride} * count) {
        const auto offset = static_cast<uint32_t>(address % checkedPageBytes);
        const uint32_t step = std::abs(run.stride), room = run.stride < 0 ? offset : checkedPageBytes - 1 - offset;
        count = run.count - done;
        if (uint64_t{step} * (count - 1) > room) count = step > room ? 1 : room / step + 1;
        visit(address / checkedPageBytes,
              Piece{static_cast<uint16_t>(offset), static_cast<int16_t>(count == 1 ? 0 : run.stride),
                    static_cast<uint16_t>(run.lane + done), static_cast<uint16_t>(count)});
      }
    }
  }

  size_t memoryBytes() const { return sizeof(Shape) + runs.capacity() * sizeof(Run); }

  uint64_t hash = 0;       ///< Of the runs, so that equal shapes have one name however they came about.
  uint32_t lowest = 0;     ///< The least of the access's own offsets.
  uint32_t span = 0;       ///< From there to the greatest.
  uint32_t leastStep = 0;  ///< Between neighbouring lanes, if addresses only ever rise; otherwise 0.
  std::vector<Run> runs;
};

/// The shapes of one worker's footprints.
class Shapes {
 public:
  /// For an access that has a footprint.
  const Shape& of(const exec::Access& access) {
    Recent& recent = recent_[access.footprint % recent_.size()];
    if (recent.footprint != access.footprint) recent = {access.footprint, &find(access)};
    return *recent.shape;
  }

  /// Forgets them all if they have grown large. Nobody may still hold one.
  void trim();

 private:
  struct Recent {
    uint64_t footprint = 0;
    const Shape* shape = nullptr;
  };

  const Shape& find(const exec::Access& access);

  std::array<Recent, 256> recent_{};
  std::unordered_map<uint64_t, Shape> shapes_;
  size_t bytes_ = 0;
};

}  // namespace wc::checks
