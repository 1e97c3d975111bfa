#include "emulator/checks/changed_lanes.hpp"

#include <cstring>

#include "emulator/exec/steps/addressing.hpp"

namespace wc::checks {
namespace {

/// The latest lane at each offset.
class Collisions {
 public:
  explicit Collisions(const exec::Access& store) : offsets_(store.offsets), bits_(std::bit_width(store.threads) + 1) {
    std::fill_n(lanes_.begin(), size_t{1} << bits_, none);
  }

  /// The lane before this one at its offset, or `none`.
  uint16_t exchange(uint32_t lane) {
    uint32_t slot = offsets_[lane] * 0x9E3779B1 >> (32 - bits_);
    while (lanes_[slot] != none && offsets_[lanes_[slot]] != offsets_[lane]) slot = (slot + 1) % (1U << bits_);
    return std::exchange(lanes_[slot], lane);
  }

  static constexpr uint16_t none = UINT16_MAX;

 private:
  const uint32_t* offsets_;
  uint32_t bits_;
  std::array<uint16_t, 4 * exec::maxLanes> lanes_;
};

bool ascends(const exec::Access& store) {
  int64_t last = -1;
  uint32_t descents = 0;
  for (const uint32_t warp : exec::SetBits(store.lanes->warps())) {
    const uint32_t* offsets = store.offsets + warp * lanesPerWarp;
    if (store.lanes->warp(warp) != exec::wholeWarp) {
      for (const uint32_t lane : exec::SetBits(store.lanes->warp(warp)))
        descents |= std::exchange(last, offsets[lane]) >= offsets[lane];
      continue;
    }
    // Offsets are below 2^31.
    for (size_t lane = 0; lane < lanesPerWarp / 2; ++lane)
      descents |= ((offsets[lane + 1] - offsets[lane] - 1) | (offsets[lane + 16] - offsets[lane + 15] - 1)) >> 31;
    descents |= std::exchange(last, offsets[lanesPerWarp - 1]) >= offsets[0];
  }
  return descents == 0;
}

/// Whether the store is of single words by whole warps, each lane's right after the last.
bool fillsOneRange(const exec::Access& store) {
  constexpr uint32_t wordBytes = 4;
  const uint32_t warps = store.lanes->warps();
  if (store.bytes != wordBytes || store.elements != 1 || store.threads != std::popcount(warps) * lanesPerWarp)
    return false;
  uint32_t stray = 0;
  const uint32_t origin = store.offsets[store.lanes->first()] - store.lanes->first() * wordBytes;
  for (const uint32_t warp : exec::SetBits(warps)) {
    const uint32_t* offsets = store.offsets + warp * lanesPerWarp;
    const uint32_t start = origin + warp * lanesPerWarp * wordBytes;
    for (uint32_t lane = 0; lane < lanesPerWarp; ++lane) stray |= offsets[lane] ^ (start + lane * wordBytes);
    if (stray != 0) return false;
  }
  return true;
}

uint32_t differingWords(const std::byte* memory, const std::byte* row) {
  uint32_t differing = 0;
  for (size_t lane = 0; lane < lanesPerWarp; ++lane) {
    uint32_t old = 0, word = 0;
    std::memcpy(&old, memory + lane * sizeof old, sizeof old);
    std::memcpy(&word, row + lane * sizeof word, sizeof word);
    differing |= exec::bitOfLane[lane] & (0U - static_cast<uint32_t>(old != word));
  }
  return differing;
}

}  // namespace

const exec::LaneMask& ChangedLanes::get() {
  if (lanes_) return *lanes_;
  const exec::Access& store = *store_;
  if (store.asynchronous) return lanes_.emplace(*store.lanes);
  const exec::StoredValues values = store.storedValues();
  if (store.threads == 1 && store.elements == 1) {
    const uint32_t lane = store.lanes->first();
    lanes_.emplace();
    if (std::memcmp(values.memory + store.offsets[lane], values.rows[0] + lane * values.laneBytes, store.bytes) != 0)
      lanes_->add(lane);
    return *lanes_;
  }
  if (fillsOneRange(store)) {
    return lanes_.emplace(store.lanes->filtered([&](uint32_t warp) {
      const uint32_t first = warp * lanesPerWarp;
      return differingWords(values.memory + store.offsets[first], values.rows[0] + first * values.laneBytes);
    }));
  }
  const bool mayCollide = !ascends(store);
  // Of lanes that store one value to one place, only the first can change it.
  const bool storesOneValue = store.elements == 1 && store.valueSlots[0] != isa::none &&
                              store.context->registers[store.valueSlots[0]].regular.isUniform();
  std::optional<Collisions> collisions;
  if (mayCollide) collisions.emplace(store);

  exec::withElementType(values.elementBytes, [&]<class Element>(Element) {
    const auto read = [](const std::byte* from) {
      Element element{};
      std::memcpy(&element, from, sizeof element);
      return element;
    };
    lanes_ = store.lanes->filtered([&](uint32_t warp) {
      uint32_t changed = 0;
      if ((!collisions || storesOneValue) && store.elements == 1) {
        const uint32_t* offsets = store.offsets + warp * lanesPerWarp;
        const auto* row = reinterpret_cast<const exec::LaneOf<Element>*>(values.rows[0]) + warp * lanesPerWarp;
        for (const uint32_t bit : exec::SetBits(store.lanes->warp(warp))) {
          changed |= static_cast<uint32_t>(read(values.memory + offsets[bit]) != static_cast<Element>(row[bit])) << bit;
        }
        for (const uint32_t bit : exec::SetBits(collisions ? changed : 0)) {
          if (collisions->exchange(warp * lanesPerWarp + bit) != Collisions::none) changed -= 1U << bit;
        }
        return changed;
      }
      for (const uint32_t bit : exec::SetBits(store.lanes->warp(warp))) {
        const uint32_t lane = warp * lanesPerWarp + bit;
        const uint32_t before = collisions ? collisions->exchange(lane) : Collisions::none;
        for (uint32_t index = 0; index < store.elements; ++index) {
          const std::byte* old = before != Collisions::none
                                     ? values.rows[index] + before * values.laneBytes
                                     : values.memory + store.offsets[lane] + index * sizeof(Element);
          changed |= static_cast<uint32_t>(read(old) != read(values.rows[index] + lane * values.laneBytes)) << bit;
        }
      }
      return changed;
    });
  });
  return *lanes_;
}

}  // namespace wc::checks
