#include "emulator/checks/shape.hpp"

#include <algorithm>
#include <bit>

#include "emulator/checks/accessor.hpp"

namespace wc::checks {
namespace {

/// The first lane from `lane` on that is in the set, or with `flip` the first that is not.
uint32_t nextLane(const exec::LaneMask& lanes, uint32_t lane, uint32_t flip) {
  for (; lane < exec::maxLanes; lane = (lane / lanesPerWarp + 1) * lanesPerWarp) {
    const uint32_t word = (lanes.warp(lane / lanesPerWarp) ^ flip) >> lane % lanesPerWarp;
    if (word != 0) return lane + std::countr_zero(word);
  }
  return exec::maxLanes;
}

uint32_t leastStepOf(const std::vector<Shape::Run>& runs) {
  int64_t step = UINT32_MAX, previous = -step;
  for (const Shape::Run& run : runs) {
    step = std::min({step, run.offset - previous, run.count > 1 ? run.stride : step});
    if (step <= 0) return 0;
    previous = run.offset + int64_t{run.stride} * (run.count - 1);
  }
  return static_cast<uint32_t>(step);
}

}  // namespace

Shape::Shape(const exec::Access& access) {
  // Random addresses make a run of every two lanes, so this loop is hot, and keeps to locals.
  std::array<Run, exec::maxLanes / 2> found;
  Run* next = found.data();
  uint32_t least = UINT32_MAX, greatest = 0;
  const uint32_t* offsets = access.offsets;
  for (uint32_t lane = nextLane(*access.lanes, 0, 0); lane < exec::maxLanes; lane = nextLane(*access.lanes, lane, 0)) {
    for (const uint32_t end = nextLane(*access.lanes, lane, exec::wholeWarp); lane < end;) {
      const uint32_t first = lane++, stride = lane < end ? offsets[lane++] - offsets[first] : 0;
      while (lane < end && offsets[lane] - offsets[lane - 1] == stride) ++lane;
      *next++ = {offsets[first], static_cast<int32_t>(stride), static_cast<uint16_t>(first),
                 static_cast<uint16_t>(lane - first)};
      least = std::min(least, std::min(offsets[first], offsets[lane - 1]));
      greatest = std::max(greatest, std::max(offsets[first], offsets[lane - 1]));
    }
  }
  // A sum, so that no run's hash waits for the last one's.
  uint64_t sum = 0;
  for (Run* run = found.data(); run != next; ++run) {
    run->offset -= least;
    sum += foldIn((run->lane | run->count << 16) * 0xA0761D6478BD642F,
                  uint64_t{run->offset} << 32 | static_cast<uint32_t>(run->stride));
  }
  hash = sum;
  lowest = least;
  span = greatest - least;
  runs.assign(found.data(), next);
  leastStep = leastStepOf(runs);
}

const Shape& Shapes::find(const exec::Access& access) {
  const auto [entry, isNew] = shapes_.try_emplace(access.footprint, access);
  if (isNew) bytes_ += entry->second.memoryBytes();
  return entry->second;
}

void Shapes::trim() {
  constexpr size_t mostBytes = 1 << 20;
  if (bytes_ > mostBytes) *this = {};
}

}  // namespace wc::checks
