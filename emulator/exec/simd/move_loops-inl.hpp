// Vector loops that move values between rows and memory. Highway includes this file once for each CPU level.
#if defined(WARPCOUNT_MOVE_LOOPS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef WARPCOUNT_MOVE_LOOPS_INL
#undef WARPCOUNT_MOVE_LOOPS_INL
#else
#define WARPCOUNT_MOVE_LOOPS_INL
#endif

#include <cstring>

#include <hwy/highway.h>

#include "emulator/exec/simd/lane_loops.hpp"
#include "emulator/exec/simd/vectorize.hpp"

HWY_BEFORE_NAMESPACE();
namespace wc::exec::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

template <class Lane>
void expandRow(Lane* row, Regular value, uint32_t warps) {
  const auto base = static_cast<Lane>(value.base);
  const uint32_t* offsets = value.pattern->offsets.data();
  for (const size_t warp : SetBits(warps)) {
    const size_t first = warp * lanesPerWarp;
    if (value.isUniform()) {
      WARPCOUNT_EACH_LANE(lane) row[first + lane] = base;
    } else {
      WARPCOUNT_EACH_LANE(lane) row[first + lane] = base + offsets[first + lane];
    }
  }
}

/// All ones in the lanes of `word`.
template <class Lane>
HWY_INLINE Lane onesIfActive(uint32_t word, size_t lane) {
  return Lane{0} - static_cast<Lane>((word & bitOfLane[lane]) != 0);
}

template <class Lane>
void mergeRow(Lane* row, const Lane* from, const LaneMask& lanes) {
  for (const uint32_t warp : SetBits(lanes.warps())) {
    const size_t first = warp * lanesPerWarp;
    const uint32_t word = lanes.warp(warp);
    WARPCOUNT_EACH_LANE(lane) {
      row[first + lane] ^= (row[first + lane] ^ from[first + lane]) & onesIfActive<Lane>(word, lane);
    }
  }
}

template <class Lane>
bool toOffsets(uint32_t* offsets, const Lane* addresses, Lane displacement, OffsetRule rule, const LaneMask& lanes) {
  uint32_t stray = 0;
  for (const uint32_t warp : SetBits(lanes.warps())) {
    const size_t first = warp * lanesPerWarp;
    const uint32_t word = lanes.warp(warp);
    WARPCOUNT_EACH_LANE(lane) {
      const Lane offset = addresses[first + lane] + displacement;
      const auto active = onesIfActive<uint32_t>(word, lane);
      const uint32_t low = static_cast<uint32_t>(offset) & active;
      const uint32_t high = static_cast<uint32_t>(uint64_t{offset} >> 32) & active;
      // `last` is below 2^31, so an offset beyond it sets the top bit of one of the two.
      stray |= high | (low & rule.misalignment) | (low | (rule.last - low)) >> 31;
      offsets[first + lane] = low;
    }
  }
  return stray == 0;
}

using GroupTag = hn::CappedTag<uint32_t, lanesPerGroup>;

template <GroupShape shape>
HWY_INLINE void loadGroup(uint32_t* result, const std::byte* memory) {
  const GroupTag tag;
  const auto* words = reinterpret_cast<const uint32_t*>(memory);
  for (size_t lane = 0; lane < lanesPerGroup; lane += hn::Lanes(tag)) {
    hn::Store(shape == GroupShape::broadcast ? hn::Set(tag, *words) : hn::LoadU(tag, words + lane), tag, result + lane);
  }
}

HWY_INLINE void gatherGroup(uint32_t* result, const std::byte* memory, const uint32_t* offsets) {
  const GroupTag tag;
  const hn::RebindToSigned<GroupTag> offsetTag;
  for (size_t lane = 0; lane < lanesPerGroup; lane += hn::Lanes(tag)) {
    const auto where = hn::BitCast(offsetTag, hn::Load(tag, offsets + lane));
    hn::Store(hn::GatherOffset(tag, reinterpret_cast<const uint32_t*>(memory), where), tag, result + lane);
  }
}

template <GroupShape shape>
void loadAlike(uint32_t* result, const std::byte* memory, const Footprint& footprint) {
  const uint32_t* groupOffsets = footprint.groupOffsets.data();
  for (const size_t warp : SetBits(footprint.lanes.warps())) {
    HWY_UNROLL(4)
    for (size_t group = 0; group < groupsPerWarp; ++group) {
      loadGroup<shape>(result + warp * lanesPerWarp + group * lanesPerGroup,
                       memory + groupOffsets[warp * groupsPerWarp + group]);
    }
  }
}

inline void loadMixed(uint32_t* result, const std::byte* memory, const Footprint& footprint) {
  const uint32_t* offsets = footprint.offsets.data();
  for (const size_t warp : SetBits(footprint.lanes.warps())) {
    for (size_t group = warp * groupsPerWarp; group < (warp + 1) * groupsPerWarp; ++group) {
      const size_t first = group * lanesPerGroup;
      switch (footprint.groupShapes[group]) {
        case GroupShape::broadcast: loadGroup<GroupShape::broadcast>(result + first, memory + offsets[first]); break;
        case GroupShape::contiguous: loadGroup<GroupShape::contiguous>(result + first, memory + offsets[first]); break;
        case GroupShape::scattered: gatherGroup(result + first, memory, offsets + first); break;
      }
    }
  }
}

inline LoadLoop loadLoopFor(const Footprint& footprint) {
  if (footprint.commonShape == GroupShape::broadcast) return loadAlike<GroupShape::broadcast>;
  if (footprint.commonShape == GroupShape::contiguous) return loadAlike<GroupShape::contiguous>;
  return loadMixed;
}

inline void gatherWords(uint32_t* result, const std::byte* memory, const uint32_t* offsets, const LaneMask& lanes) {
  for (const uint32_t warp : SetBits(lanes.warps())) {
    for (size_t first = warp * lanesPerWarp; first < (warp + 1) * lanesPerWarp; first += lanesPerGroup) {
      gatherGroup(result + first, memory, offsets + first);
    }
  }
}

HWY_INLINE void storeGroup(std::byte* memory, const uint32_t* values) {
  const GroupTag tag;
  for (size_t lane = 0; lane < lanesPerGroup; lane += hn::Lanes(tag)) {
    hn::StoreU(hn::Load(tag, values + lane), tag, reinterpret_cast<uint32_t*>(memory) + lane);
  }
}

inline void storeWords(std::byte* memory, const uint32_t* values, const Footprint& footprint) {
  const uint32_t* offsets = footprint.offsets.data();
  const uint32_t* groupOffsets = footprint.groupOffsets.data();
  const bool allContiguous = footprint.commonShape == GroupShape::contiguous;
  for (const uint32_t warp : SetBits(footprint.lanes.warps())) {
    if (allContiguous && footprint.lanes.warp(warp) == wholeWarp) {
      HWY_UNROLL(4)
      for (size_t group = 0; group < groupsPerWarp; ++group) {
        storeGroup(memory + groupOffsets[warp * groupsPerWarp + group],
                   values + warp * lanesPerWarp + group * lanesPerGroup);
      }
      continue;
    }
    for (uint32_t group = warp * groupsPerWarp; group < (warp + 1) * groupsPerWarp; ++group) {
      const uint32_t first = group * lanesPerGroup, active = footprint.lanes.group(group);
      if (active == 0xFF && footprint.groupShapes[group] == GroupShape::contiguous) {
        storeGroup(memory + offsets[first], values + first);
      } else {
        for (const uint32_t lane : SetBits(active))
          std::memcpy(memory + offsets[first + lane], values + first + lane, 4);
      }
    }
  }
}

}  // namespace wc::exec::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
