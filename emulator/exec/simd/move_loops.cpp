// Vector loops that move values between rows and memory.
#include "emulator/exec/simd/levels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "emulator/exec/simd/move_loops.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "emulator/exec/local_memory.hpp"
#include "emulator/exec/simd/eights-inl.hpp"
#include "emulator/exec/simd/vectorize.hpp"
#include "emulator/isa/transpose.hpp"

HWY_BEFORE_NAMESPACE();
namespace wc::exec::HWY_NAMESPACE {
namespace {

template <class Lane>
void expandRow(Lane* row, Lane base, const uint32_t* offsets, uint32_t warps) {
  for (const size_t warp : SetBits(warps)) {
    const size_t first = warp * lanesPerWarp;
    if (offsets == nullptr) {
      WARPCOUNT_EACH_LANE(lane) row[first + lane] = base;
    } else {
      WARPCOUNT_EACH_LANE(lane) row[first + lane] = base + offsets[first + lane];
    }
  }
}

template <class Lane>
void extract(uint32_t* elements, const Lane* vectors, uint32_t shift, uint32_t mask, uint32_t warps) {
  for (const size_t warp : SetBits(warps)) {
    const size_t first = warp * lanesPerWarp;
    WARPCOUNT_EACH_LANE(lane) elements[first + lane] = static_cast<uint32_t>(vectors[first + lane] >> shift) & mask;
  }
}

/// The element that has no shift must come first.
template <class Lane>
void insert(Lane* vectors, const uint32_t* elements, uint32_t shift, uint32_t mask, uint32_t warps) {
  for (const size_t warp : SetBits(warps)) {
    const size_t first = warp * lanesPerWarp;
    if (shift == 0) {
      WARPCOUNT_EACH_LANE(lane) vectors[first + lane] = elements[first + lane] & mask;
    } else {
      WARPCOUNT_EACH_LANE(lane) vectors[first + lane] |= Lane{elements[first + lane] & mask} << shift;
    }
  }
}

/// All ones in the lanes of `word`.
template <class Lane>
HWY_INLINE Lane onesIfActive(uint32_t word, size_t lane) {
  return Lane{0} - static_cast<Lane>((Lane{word} & laneBits<Lane>[lane]) == laneBits<Lane>[lane]);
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

#if WARPCOUNT_WIDE_LEVEL
HWY_INLINE uint32_t allBitsOf(Words words) {
  words = words | hn::SwapAdjacentBlocks(words);
  words = words | hn::Shuffle1032(words);
  return hn::GetLane(words | hn::Shuffle2301(words));
}

IndexBounds scaleIndices(uint32_t* offsets, const uint32_t* indices, uint32_t mask, uint32_t factor,
                         const LaneMask& lanes) {
  const Words masks = hn::Set(wordTag, mask), factors = hn::Set(wordTag, factor);
  Words highest = hn::Zero(wordTag), bits = highest;
  for (const size_t warp : SetBits(lanes.warps())) {
    const Words word = hn::Set(wordTag, lanes.warp(warp));
    HWY_UNROLL(4)
    for (size_t inWarp = 0; inWarp < lanesPerWarp; inWarp += lanesPerGroup) {
      const size_t first = warp * lanesPerWarp + inWarp;
      const auto active = hn::TestBit(word, hn::Load(wordTag, &bitOfLane[inWarp]));
      const Words index = hn::IfThenElseZero(active, hn::Load(wordTag, indices + first) & masks);
      highest = hn::Max(highest, index);
      bits = bits | index;
      hn::Store(index * factors, wordTag, offsets + first);
    }
  }
  return {hn::GetLane(hn::MaxOfLanes(wordTag, highest)), allBitsOf(bits)};
}

/// The lower words of eight displaced addresses. The upper ones, if there are any, go to `beyond`.
template <class Lane>
HWY_INLINE Words displaced(const Lane* addresses, Lane displacement, Words& beyond) {
  if constexpr (sizeof(Lane) == 4) {
    return hn::Load(wordTag, addresses) + hn::Set(wordTag, displacement);
  } else {
    const hn::FixedTag<uint64_t, 4> tag;
    const Words low = hn::BitCast(wordTag, hn::Load(tag, addresses) + hn::Set(tag, displacement));
    const Words high = hn::BitCast(wordTag, hn::Load(tag, addresses + 4) + hn::Set(tag, displacement));
    beyond = hn::ConcatOdd(wordTag, high, low);
    return hn::ConcatEven(wordTag, high, low);
  }
}

template <class Lane>
bool toOffsets(uint32_t* offsets, const Lane* addresses, Lane displacement, OffsetRule rule, const LaneMask& lanes) {
  Words highest = hn::Zero(wordTag), lowBits = highest, highBits = highest;
  for (const size_t warp : SetBits(lanes.warps())) {
    const Words word = hn::Set(wordTag, lanes.warp(warp));
    HWY_UNROLL(4)
    for (size_t inWarp = 0; inWarp < lanesPerWarp; inWarp += lanesPerGroup) {
      const size_t first = warp * lanesPerWarp + inWarp;
      const auto active = hn::TestBit(word, hn::Load(wordTag, &bitOfLane[inWarp]));
      Words beyond = hn::Zero(wordTag);
      const Words offset = hn::IfThenElseZero(active, displaced(addresses + first, displacement, beyond));
      highest = hn::Max(highest, offset);
      lowBits = lowBits | offset;
      highBits = highBits | hn::IfThenElseZero(active, beyond);
      hn::Store(offset, wordTag, offsets + first);
    }
  }
  const Words last = hn::Set(wordTag, rule.last);
  const Words stray = highBits | (lowBits & hn::Set(wordTag, rule.misalignment)) | (hn::Max(highest, last) ^ last);
  return hn::AllTrue(wordTag, stray == hn::Zero(wordTag));
}
#else
IndexBounds scaleIndices(uint32_t* offsets, const uint32_t* indices, uint32_t mask, uint32_t factor,
                         const LaneMask& lanes) {
  uint32_t highest = 0, bits = 0;
  for (const size_t warp : SetBits(lanes.warps())) {
    const size_t first = warp * lanesPerWarp;
    const uint32_t word = lanes.warp(warp);
    WARPCOUNT_EACH_LANE(lane) {
      const uint32_t index = indices[first + lane] & mask & onesIfActive<uint32_t>(word, lane);
      highest = index > highest ? index : highest;
      bits |= index;
      offsets[first + lane] = index * factor;
    }
  }
  return {highest, bits};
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
#endif

void toStackOffsets(uint32_t* offsets, const uint32_t* addresses, uint32_t base, uint32_t rowLanes, uint32_t warps) {
  for (const size_t warp : SetBits(warps)) {
    const size_t first = warp * lanesPerWarp;
    WARPCOUNT_EACH_LANE(lane) {
      offsets[first + lane] =
          LocalMemory::offsetOf(0, base + addresses[first + lane], rowLanes) + LocalMemory::laneOffsets[first + lane];
    }
  }
}

/// A warp with no more active lanes than this is quicker to visit lane by lane than as a whole.
constexpr int fewLanes = 10;

template <class Element>
HWY_INLINE Element elementAt(const std::byte* memory) {
  Element element;
  std::memcpy(&element, memory, sizeof element);
  return element;
}

template <class Element>
HWY_INLINE void storeElement(std::byte* memory, LaneOf<Element> value) {
  const auto element = static_cast<Element>(value);
  std::memcpy(memory, &element, sizeof element);
}

/// Plain loads, since on many CPUs the gather instruction is slower than they are.
template <class Element, size_t count>
HWY_INLINE void gatherLanes(LaneOf<Element>* row, const std::byte* memory, const uint32_t* offsets) {
  HWY_UNROLL(32)
  for (size_t lane = 0; lane < count; ++lane) row[lane] = elementAt<Element>(memory + offsets[lane]);
}

template <class Element>
HWY_INLINE void scatterLanes(std::byte* memory, const LaneOf<Element>* row, const uint32_t* offsets, uint32_t lanes) {
  for (const uint32_t lane : SetBits(lanes)) storeElement<Element>(memory + offsets[lane], row[lane]);
}

template <class Element>
HWY_INLINE void scatterWarp(std::byte* memory, const LaneOf<Element>* row, const uint32_t* offsets) {
  HWY_UNROLL(32)
  for (size_t lane = 0; lane < lanesPerWarp; ++lane) storeElement<Element>(memory + offsets[lane], row[lane]);
}

template <class Element>
void gather(void* result, const std::byte* memory, const uint32_t* offsets, const LaneMask& lanes) {
  auto* row = static_cast<LaneOf<Element>*>(result);
  for (const uint32_t warp : SetBits(lanes.warps())) {
    const size_t first = warp * lanesPerWarp;
    if (std::popcount(lanes.warp(warp)) > fewLanes) {
      gatherLanes<Element, lanesPerWarp>(row + first, memory, offsets + first);
    } else {
      for (const uint32_t lane : SetBits(lanes.warp(warp)))
        row[first + lane] = elementAt<Element>(memory + offsets[first + lane]);
    }
  }
}

template <class Element>
void scatter(std::byte* memory, const void* values, const uint32_t* offsets, const LaneMask& lanes) {
  const auto* row = static_cast<const LaneOf<Element>*>(values);
  for (const uint32_t warp : SetBits(lanes.warps())) {
    const size_t first = warp * lanesPerWarp;
    const uint32_t word = lanes.warp(warp);
    if (word == wholeWarp) {
      scatterWarp<Element>(memory, row + first, offsets + first);
    } else if (std::popcount(word) <= fewLanes) {
      scatterLanes<Element>(memory, row + first, offsets + first, word);
    } else {
      // Inactive lanes repeat the store of the highest active one, which wins anyway.
      const size_t highest = first + std::bit_width(word) - 1;
      const LaneOf<Element> lastValue = row[highest];
      const uint32_t lastOffset = offsets[highest];
      alignas(64) LaneOf<Element> filled[lanesPerWarp];
      alignas(64) uint32_t places[lanesPerWarp];
      WARPCOUNT_EACH_LANE(lane)
      filled[lane] = lastValue ^ ((lastValue ^ row[first + lane]) & onesIfActive<LaneOf<Element>>(word, lane));
      WARPCOUNT_EACH_LANE(lane)
      places[lane] = lastOffset ^ ((lastOffset ^ offsets[first + lane]) & onesIfActive<uint32_t>(word, lane));
      asm("" : "+m"(filled), "+m"(places));  // Or each is taken out of its vector, which costs more than a load.
      scatterWarp<Element>(memory, filled, places);
    }
  }
}

/// A CPU overlaps the misses of loads by itself, but stores wait for each other.
template <class Element>
void scatterFar(std::byte* memory, const void* values, const uint32_t* offsets, const LaneMask& lanes) {
  const auto* row = static_cast<const LaneOf<Element>*>(values);
  const uint32_t first = lanes.first(), last = lanes.last();
  if (last - first + 1 != lanes.count()) {
    lanes.forEach([&](uint32_t lane) { __builtin_prefetch(memory + offsets[lane], 0, 2); });
    return scatter<Element>(memory, values, offsets, lanes);
  }
  constexpr size_t ahead = 16;
  size_t lane = first;
  for (size_t early = first; early < first + ahead && early <= last; ++early)
    __builtin_prefetch(memory + offsets[early]);
  HWY_UNROLL(4)
  for (; lane + ahead <= last; ++lane) {
    __builtin_prefetch(memory + offsets[lane + ahead]);
    storeElement<Element>(memory + offsets[lane], row[lane]);
  }
  for (; lane <= last; ++lane) storeElement<Element>(memory + offsets[lane], row[lane]);
}

template <class Element>
using GroupTag = hn::CappedTag<LaneOf<Element>, lanesPerGroup>;

template <class Element, GroupShape shape>
HWY_INLINE void loadGroup(LaneOf<Element>* row, const std::byte* memory) {
  const GroupTag<Element> tag;
  const hn::Rebind<Element, GroupTag<Element>> elementTag;
  const auto* elements = reinterpret_cast<const Element*>(memory);
  for (size_t lane = 0; lane < lanesPerGroup; lane += hn::Lanes(tag)) {
    if constexpr (shape == GroupShape::broadcast) {
      hn::Store(hn::Set(tag, elementAt<Element>(memory)), tag, row + lane);
    } else if constexpr (sizeof(Element) < 4) {
      hn::Store(hn::PromoteTo(tag, hn::LoadU(elementTag, elements + lane)), tag, row + lane);
    } else {
      hn::Store(hn::LoadU(elementTag, elements + lane), tag, row + lane);
    }
  }
}

template <class Element>
HWY_INLINE void storeGroup(std::byte* memory, const LaneOf<Element>* row) {
  const GroupTag<Element> tag;
  const hn::Rebind<Element, GroupTag<Element>> elementTag;
  auto* elements = reinterpret_cast<Element*>(memory);
  for (size_t lane = 0; lane < lanesPerGroup; lane += hn::Lanes(tag)) {
    if constexpr (sizeof(Element) < 4) {
      hn::StoreU(hn::TruncateTo(elementTag, hn::Load(tag, row + lane)), elementTag, elements + lane);
    } else {
      hn::StoreU(hn::Load(tag, row + lane), elementTag, elements + lane);
    }
  }
}

template <class Element, GroupShape shape>
void loadAlike(void* result, const std::byte* memory, const Footprint& footprint) {
  const uint32_t* groupOffsets = footprint.groupOffsets.data();
  for (const size_t warp : SetBits(footprint.lanes.warps())) {
    HWY_UNROLL(4)
    for (size_t group = 0; group < groupsPerWarp; ++group) {
      loadGroup<Element, shape>(static_cast<LaneOf<Element>*>(result) + warp * lanesPerWarp + group * lanesPerGroup,
                                memory + groupOffsets[warp * groupsPerWarp + group]);
    }
  }
}

template <class Element>
void loadMixed(void* result, const std::byte* memory, const Footprint& footprint) {
  for (const size_t warp : SetBits(footprint.lanes.warps())) {
    for (size_t group = warp * groupsPerWarp; group < (warp + 1) * groupsPerWarp; ++group) {
      LaneOf<Element>* row = static_cast<LaneOf<Element>*>(result) + group * lanesPerGroup;
      const uint32_t* offsets = &footprint.offsets[group * lanesPerGroup];
      switch (footprint.groupShapes[group]) {
        case GroupShape::broadcast: loadGroup<Element, GroupShape::broadcast>(row, memory + *offsets); break;
        case GroupShape::contiguous: loadGroup<Element, GroupShape::contiguous>(row, memory + *offsets); break;
        case GroupShape::scattered: gatherLanes<Element, lanesPerGroup>(row, memory, offsets); break;
      }
    }
  }
}

template <class Element>
void loadScattered(void* result, const std::byte* memory, const Footprint& footprint) {
  gather<Element>(result, memory, footprint.offsets.data(), footprint.lanes);
}

/// Stores go up through the lanes, so going down meets first what the cache still has of them.
template <class Element>
void loadCrowded(void* result, const std::byte* memory, const Footprint& footprint) {
  auto* row = static_cast<LaneOf<Element>*>(result);
  const uint32_t* offsets = footprint.offsets.data();
  for (uint32_t warps = footprint.lanes.warps(); warps != 0; warps -= std::bit_floor(warps)) {
    const size_t last = std::bit_width(warps) * lanesPerWarp - 1;
    HWY_UNROLL(8)
    for (size_t back = 0; back < lanesPerWarp; ++back)
      row[last - back] = elementAt<Element>(memory + offsets[last - back]);
  }
}

#if WARPCOUNT_WIDE_LEVEL
void loadFromWindows(void* result, const std::byte* memory, const Footprint& footprint) {
  const uint32_t *offsets = footprint.offsets.data(), *windows = footprint.windows.data();
  for (const size_t warp : SetBits(footprint.lanes.warps())) {
    HWY_UNROLL(4)
    for (size_t inWarp = 0; inWarp < groupsPerWarp; ++inWarp) {
      const size_t group = warp * groupsPerWarp + inWarp;
      const Words words = hn::LoadU(wordTag, reinterpret_cast<const uint32_t*>(memory + windows[group]));
      const Words places =
          hn::ShiftRight<2>(hn::Load(wordTag, offsets + group * lanesPerGroup) - hn::Set(wordTag, windows[group]));
      hn::Store(hn::TableLookupLanes(words, hn::IndicesFromVec(wordTag, places)), wordTag,
                static_cast<uint32_t*>(result) + group * lanesPerGroup);
    }
  }
}
#endif

void loadRunsOfFour(void* result, const std::byte* memory, const Footprint& footprint) {
  const uint32_t* offsets = footprint.offsets.data();
  for (const size_t warp : SetBits(footprint.lanes.warps())) {
    HWY_UNROLL(8)
    for (size_t inWarp = 0; inWarp < lanesPerWarp; inWarp += 4) {
      const size_t lane = warp * lanesPerWarp + inWarp;
      isa::storeQuad(static_cast<uint32_t*>(result) + lane, isa::loadQuad(memory + offsets[lane]));
    }
  }
}

template <class Element>
LoadLoop loadLoopFor(const Footprint& footprint) {
  if (footprint.commonShape == GroupShape::broadcast) return loadAlike<Element, GroupShape::broadcast>;
  if (footprint.commonShape == GroupShape::contiguous) return loadAlike<Element, GroupShape::contiguous>;
  if (sizeof(Element) == 4 && footprint.inRunsOfFour) return loadRunsOfFour;
#if WARPCOUNT_WIDE_LEVEL
  if (!footprint.windows.empty()) return loadFromWindows;
#endif
  if (footprint.crowdsCache) return loadCrowded<Element>;
  return footprint.allScattered ? loadScattered<Element> : loadMixed<Element>;
}

template <class Element>
void store(std::byte* memory, const void* values, const Footprint& footprint) {
  const uint32_t* offsets = footprint.offsets.data();
  if (footprint.crowdsCache) return scatterFar<Element>(memory, values, offsets, footprint.lanes);
  if (footprint.allScattered) return scatter<Element>(memory, values, offsets, footprint.lanes);
  const auto* row = static_cast<const LaneOf<Element>*>(values);
  const uint32_t* groupOffsets = footprint.groupOffsets.data();
  if (footprint.commonShape == GroupShape::contiguous && footprint.threads == footprint.warps * lanesPerWarp) {
    for (const size_t warp : SetBits(footprint.lanes.warps())) {
      HWY_UNROLL(4)
      for (size_t group = 0; group < groupsPerWarp; ++group) {
        storeGroup<Element>(memory + groupOffsets[warp * groupsPerWarp + group],
                            row + warp * lanesPerWarp + group * lanesPerGroup);
      }
    }
    return;
  }
  for (const uint32_t warp : SetBits(footprint.lanes.warps())) {
    for (uint32_t group = warp * groupsPerWarp; group < (warp + 1) * groupsPerWarp; ++group) {
      const uint32_t first = group * lanesPerGroup, active = footprint.lanes.group(group);
      if (active == 0xFF && footprint.groupShapes[group] == GroupShape::contiguous) {
        storeGroup<Element>(memory + offsets[first], row + first);
      } else {
        scatterLanes<Element>(memory, row + first, offsets + first, active);
      }
    }
  }
}

#if WARPCOUNT_WIDE_LEVEL
/// Transposes each half of the vectors, as a square of lanes.
HWY_INLINE std::array<hn::Vec256<uint64_t>, 2> transposed(const std::array<hn::Vec256<uint64_t>, 2>& rows) {
  const hn::FixedTag<uint64_t, 4> tag;
  return {hn::InterleaveLower(tag, rows[0], rows[1]), hn::InterleaveUpper(tag, rows[0], rows[1])};
}

HWY_INLINE std::array<Words, 4> transposed(const std::array<Words, 4>& rows) {
  const hn::FixedTag<uint64_t, 4> tag;
  const auto low = transposed(std::array{hn::BitCast(tag, hn::InterleaveLower(wordTag, rows[0], rows[1])),
                                         hn::BitCast(tag, hn::InterleaveLower(wordTag, rows[2], rows[3]))});
  const auto high = transposed(std::array{hn::BitCast(tag, hn::InterleaveUpper(wordTag, rows[0], rows[1])),
                                          hn::BitCast(tag, hn::InterleaveUpper(wordTag, rows[2], rows[3]))});
  return {hn::BitCast(wordTag, low[0]), hn::BitCast(wordTag, low[1]), hn::BitCast(wordTag, high[0]),
          hn::BitCast(wordTag, high[1])};
}

template <class Lane>
HWY_INLINE void gatherWarpOfQuads(const std::array<void*, 4>& rows, const std::byte* memory, const uint32_t* offsets,
                                  size_t firstLane) {
  constexpr size_t side = 16 / sizeof(Lane);
  const hn::FixedTag<Lane, 2 * side> tag;
  const auto quadOf = [&](size_t lane) HWY_ATTR {
    return hn::LoadU(hn::FixedTag<Lane, side>(), reinterpret_cast<const Lane*>(memory + offsets[lane]));
  };
  HWY_UNROLL(4)
  for (size_t inWarp = 0; inWarp < lanesPerWarp; inWarp += 2 * side) {
    const size_t first = firstLane + inWarp;
    std::array<hn::Vec256<Lane>, side> quads;
    HWY_UNROLL(4)
    for (size_t i = 0; i < side; ++i) quads[i] = hn::Combine(tag, quadOf(first + side + i), quadOf(first + i));
    const auto elements = transposed(quads);
    HWY_UNROLL(4)
    for (size_t i = 0; i < side; ++i) hn::Store(elements[i], tag, static_cast<Lane*>(rows[i]) + first);
  }
}

template <class Lane>
HWY_INLINE void scatterWarpOfQuads(std::byte* memory, const std::array<const void*, 4>& rows, const uint32_t* offsets,
                                   size_t firstLane, uint32_t active) {
  constexpr size_t side = 16 / sizeof(Lane);
  const hn::FixedTag<Lane, 2 * side> tag;
  const hn::FixedTag<Lane, side> quadTag;
  for (size_t first = firstLane; active != 0; active >>= 2 * side, first += 2 * side) {
    std::array<hn::Vec256<Lane>, side> elements;
    HWY_UNROLL(4)
    for (size_t i = 0; i < side; ++i) elements[i] = hn::Load(tag, static_cast<const Lane*>(rows[i]) + first);
    const auto quads = transposed(elements);
    HWY_UNROLL(8)
    for (size_t i = 0; i < 2 * side; ++i) {
      if ((active >> i & 1) == 0) continue;
      hn::StoreU(i < side ? hn::LowerHalf(quads[i % side]) : hn::UpperHalf(quadTag, quads[i % side]), quadTag,
                 reinterpret_cast<Lane*>(memory + offsets[first + i]));
    }
  }
}
#else
template <class Lane>
void gatherWarpOfQuads(const std::array<void*, 4>& rows, const std::byte* memory, const uint32_t* offsets,
                       size_t firstLane) {
  for (size_t lane = firstLane; lane < firstLane + lanesPerWarp; ++lane) {
    for (size_t i = 0; i < 16 / sizeof(Lane); ++i)
      static_cast<Lane*>(rows[i])[lane] = elementAt<Lane>(memory + offsets[lane] + i * sizeof(Lane));
  }
}

template <class Lane>
void scatterWarpOfQuads(std::byte* memory, const std::array<const void*, 4>& rows, const uint32_t* offsets,
                        size_t firstLane, uint32_t active) {
  for (const size_t bit : SetBits(active)) {
    const size_t lane = firstLane + bit;
    for (size_t i = 0; i < 16 / sizeof(Lane); ++i)
      storeElement<Lane>(memory + offsets[lane] + i * sizeof(Lane), static_cast<const Lane*>(rows[i])[lane]);
  }
}
#endif

template <class Lane>
void gatherQuads(const std::array<void*, 4>& results, const std::byte* memory, const uint32_t* offsets,
                 const LaneMask& lanes) {
  const std::array<void*, 4> rows = results;
  for (const size_t warp : SetBits(lanes.warps())) gatherWarpOfQuads<Lane>(rows, memory, offsets, warp * lanesPerWarp);
}

template <class Lane>
void scatterQuads(std::byte* memory, const std::array<const void*, 4>& values, const uint32_t* offsets,
                  const LaneMask& lanes) {
  const std::array<const void*, 4> rows = values;
  for (const size_t warp : SetBits(lanes.warps()))
    scatterWarpOfQuads<Lane>(memory, rows, offsets, warp * lanesPerWarp, lanes.warp(warp));
}

template <class Lane>
constexpr RowLoops<Lane> rowLoops = {expandRow<Lane>, mergeRow<Lane>, toOffsets<Lane>, extract<Lane>, insert<Lane>};

template <class Element>
constexpr ElementLoops elementLoops = {loadLoopFor<Element>, store<Element>, gather<Element>, scatter<Element>,
                                       scatterFar<Element>};

constexpr MoveLoops moveLoops = {
    rowLoops<uint32_t>,
    rowLoops<uint64_t>,
    toStackOffsets,
    scaleIndices,
    {elementLoops<uint8_t>, elementLoops<uint16_t>, elementLoops<uint32_t>, elementLoops<uint64_t>},
    {gatherQuads<uint32_t>, scatterQuads<uint32_t>},
    {gatherQuads<uint64_t>, scatterQuads<uint64_t>}};

}  // namespace
}  // namespace wc::exec::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace wc::exec {
const AtEachLevel<MoveLoops> moveLoopsAt = WARPCOUNT_AT_EACH_LEVEL(moveLoops);
}
#endif
