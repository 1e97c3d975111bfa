#include "emulator/exec/steps/atomic_loops.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

#include "emulator/isa/atomic.hpp"
#include "emulator/isa/floating.hpp"
#include "emulator/isa/integer.hpp"
#include "emulator/isa/logic.hpp"

namespace wc::exec {
namespace {

/// `known` is the update, or null for any. One that `settles`, such as a maximum, mostly leaves memory as it is.
template <class T, auto known = nullptr, bool settles = false>
class AtomicLanes {
 public:
  [[gnu::flatten]] static bool run(const AtomicOperands& operands) {
    const AtomicLanes lanes(operands);
    if (operands.part.oneAddress) return lanes.atOneAddress(operands.part, operands.contended);
    return operands.contended ? lanes.atEachAddress<true>(operands.part) : lanes.atEachAddress<false>(operands.part);
  }

 private:
  using Lane = LaneOf<T>;

  explicit AtomicLanes(const AtomicOperands& operands)
      : olds_(static_cast<Lane*>(operands.olds)),
        b_(static_cast<const Lane*>(operands.b)),
        c_(static_cast<const Lane*>(operands.c)),
        update_(operands.update) {}

  T updated(T old, size_t lane) const {
    if constexpr (std::is_null_pointer_v<decltype(known)>) {
      return static_cast<T>(update_(old, b_[lane], c_[lane], 0, {}));
    } else {
      return static_cast<T>(known(old, b_[lane], c_[lane], 0, {}));
    }
  }

  static bool replace(T* cell, T& old, T value) {
    return __atomic_compare_exchange_n(cell, &old, value, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
  }

  template <bool contended>
  bool atEachAddress(const AccessPart& part) const {
    std::byte* const memory = part.memory;
    const uint32_t* const offsets = part.offsets;
    if (part.missesCache) fetch(part);
    T changedBits = 0;
    const auto update = [&](size_t lane) {
      auto* cell = reinterpret_cast<T*>(memory + offsets[lane]);
      T old = contended ? __atomic_load_n(cell, __ATOMIC_RELAXED) : *cell, value = updated(old, lane);
      if constexpr (contended) {
        while (value != old && !replace(cell, old, value)) value = updated(old, lane);
      } else {
        *cell = value;
      }
      changedBits |= old ^ value;
      olds_[lane] = old;
    };
    for (const size_t warp : SetBits(part.lanes->warps())) {
      if (contended || part.lanes->warp(warp) != wholeWarp) {
        for (const size_t bit : SetBits(part.lanes->warp(warp))) update(warp * lanesPerWarp + bit);
        continue;
      }
#pragma GCC unroll 8
      for (size_t bit = 0; bit < lanesPerWarp; ++bit) update(warp * lanesPerWarp + bit);
    }
    return changedBits != 0;
  }

  /// An update is too long for a CPU to overlap the misses of many.
  static void fetch(const AccessPart& part) {
    part.lanes->forEach([memory = part.memory, offsets = part.offsets](size_t lane) {
      __builtin_prefetch(memory + offsets[lane]);
      asm volatile("");  // Or g++ drops a loop that does nothing else.
    });
  }

  /// All lanes take their turns in a register, and so count as one against other workers.
  bool atOneAddress(const AccessPart& part, bool contended) const {
    auto* cell = reinterpret_cast<T*>(part.memory);
    for (T first = __atomic_load_n(cell, __ATOMIC_RELAXED);;) {
      T value = first, changedBits = 0;
      for (const uint32_t warp : SetBits(part.lanes->warps())) {
        uint32_t left = part.lanes->warp(warp);
        if (settles && std::popcount(left) > 8) left = skipUnchanging(value, warp * lanesPerWarp, left, changedBits);
        for (const uint32_t bit : SetBits(left)) {
          const T old = std::exchange(value, updated(value, warp * lanesPerWarp + bit));
          changedBits |= old ^ value;
          olds_[warp * lanesPerWarp + bit] = old;
        }
      }
      if (!contended) *cell = value;
      if (!contended || value == first || replace(cell, first, value)) return changedBits != 0;
    }
  }

  /// Tries a whole warp at once, as if at most one of its lanes changed the value. Returns the lanes that are left.
  uint32_t skipUnchanging(T& value, size_t first, uint32_t lanes, T& changedBits) const {
    std::fill_n(olds_ + first, lanesPerWarp, value);
    const uint32_t changers = lanesThatChange(value, first) & lanes;
    if (changers == 0) return 0;
    const uint32_t bit = *SetBits(changers), later = lanes & ~1U << bit;
    const T old = std::exchange(value, updated(value, first + bit));
    changedBits |= old ^ value;
    if ((lanesThatChange(value, first) & later) != 0) return later;
    std::fill(olds_ + first + bit + 1, olds_ + first + lanesPerWarp, value);
    return 0;
  }

  uint32_t lanesThatChange(T value, size_t first) const {
    std::array<Lane, lanesPerWarp> changes;
    WARPCOUNT_EACH_LANE(lane) changes[lane] = updated(value, first + lane) ^ value;
    asm("" : "+m"(changes));  // Or g++ makes a branch of it.
    uint32_t changers = 0;
    WARPCOUNT_EACH_LANE(lane) changers |= bitOfLane[lane] & (changes[lane] != 0 ? wholeWarp : 0);
    return changers;
  }

  Lane* olds_;
  const Lane *b_, *c_;
  isa::Scalar update_;
};

struct KnownUpdate {
  isa::Scalar update;
  AtomicLoop loop;
};

template <auto meaning, bool settles = false>
constexpr KnownUpdate knownUpdate = {
    isa::scalar<meaning>, AtomicLanes<isa::UnsignedOfSize<sizeof(typename isa::Signature<decltype(meaning)>::Result)>,
                                      isa::scalar<meaning>, settles>::run};

constexpr KnownUpdate knownUpdates[] = {
    knownUpdate<isa::add<uint32_t>>,
    knownUpdate<isa::add<uint64_t>>,
    knownUpdate<isa::floatAdd<float>>,
    knownUpdate<isa::addFlushing>,
    knownUpdate<isa::floatAdd<double>>,
    knownUpdate<isa::exchange<uint32_t>>,
    knownUpdate<isa::compareAndSwap<uint32_t>, true>,
    knownUpdate<isa::compareAndSwap<uint64_t>>,
    knownUpdate<isa::bitOr<uint32_t>, true>,
    knownUpdate<isa::minimum<uint32_t>, true>,
    knownUpdate<isa::minimum<int32_t>, true>,
    knownUpdate<isa::maximum<uint32_t>, true>,
    knownUpdate<isa::maximum<int32_t>, true>,
};

}  // namespace

AtomicLoop atomicLoopFor(isa::Scalar update, uint32_t bytes, bool plain) {
  for (const KnownUpdate& known : knownUpdates) {
    if (known.update == update && !plain) return known.loop;
  }
  return bytes == 2 ? AtomicLanes<uint16_t>::run : bytes == 4 ? AtomicLanes<uint32_t>::run : AtomicLanes<uint64_t>::run;
}

}  // namespace wc::exec
