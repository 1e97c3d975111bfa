// A pattern of addresses under one mask, analysed once for all the accesses that have that shape.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "emulator/exec/registers/value.hpp"

namespace wc::exec {

/// Shapes are judged for 8 lanes on every CPU, so that the rows of an 8 x 8 tile stay regular.
inline constexpr uint32_t lanesPerGroup = 8;
inline constexpr uint32_t groupsPerWarp = lanesPerWarp / lanesPerGroup;

/// How the accesses of a group's lanes lie in memory.
enum class GroupShape : uint8_t { broadcast, contiguous, scattered };

struct Footprint {
  static constexpr uint32_t lineBytes = 64;

  Footprint(uint64_t serial, const Pattern& shape, const LaneMask& mask, uint32_t accessBytes);

  uint64_t id;
  const Pattern* pattern;
  LaneMask lanes;
  uint32_t threads, warps;
  uint32_t bytes;  ///< That each lane touches.

  uint32_t lowest = 0;  ///< The least offset that the pattern has in an active lane.
  /// The pattern's offsets less `lowest`. An inactive lane has one that is safe to load from.
  AlignedVector<uint32_t> offsets;
  uint32_t span = 0, offsetBits = 0;

  AlignedVector<uint32_t> groupOffsets;  ///< Of each group's first lane, side by side.
  std::array<GroupShape, maxLanes / lanesPerGroup> groupShapes{};
  GroupShape commonShape = GroupShape::scattered;  ///< `scattered` unless all groups of the active warps agree.
  bool allScattered = true;
  bool inRunsOfFour = true;  ///< Each four lanes are contiguous, as in the fragments of a matrix.
  /// For words: where each group's eight neighbours begin, if all groups lie within such, in whatever order.
  std::vector<uint32_t> windows;
  bool crowdsCache = false;  ///< More of its lines fall into one set of a CPU's cache than that can hold.

  std::vector<uint32_t> lines;  ///< An offset in each of its cache lines, or none if they are too many to prefetch.
};

}  // namespace wc::exec
