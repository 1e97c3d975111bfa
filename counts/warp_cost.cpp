// A gather comes here on every execution, so lanes are compared all against all, in vectors and without a branch.
// The rules are written once, with the compilers' generic vectors, and inlined into a plain and an AVX2 function.
#include "counts/warp_cost.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <utility>

#include "emulator/exec/lane_mask.hpp"
#include "emulator/exec/simd/vectorize.hpp"

namespace wc::counts {
namespace {

template <size_t vectorBytes>
class VectorRules {
 public:
  [[gnu::always_inline]] static uint32_t sectors(const WarpAccess& access) {
    Row<uint32_t> units = unitsOf(access, std::countr_zero(sectorBytes), access.lanes);
    const uint32_t differences = differingBits(units);
    if (differences == 0) return 1;
    const int common = std::countr_zero(differences);
    WARPCOUNT_EACH_LANE(lane) units[lane] >>= common;
    // Half-width keys take half the time. If even they all differ, it does not matter what was cut off.
    const uint32_t distinct = countDistinct(narrowed(units));
    return int(distinct) == std::popcount(access.lanes) || differences >> common >> 16 == 0 ? distinct
                                                                                            : countDistinct(units);
  }

  [[gnu::always_inline]] static BankCost banks(const WarpAccess& access) {
    // A wide access takes neighbouring banks as one, so there are as many such banks as a group has lanes.
    const uint32_t shift = std::countr_zero(std::max<uint32_t>(access.bytes, bankBytes));
    const uint32_t wideBanks = bankCount * bankBytes >> shift;
    const bool paired = access.isLoad && access.bytes > bankBytes && (pairsUp(access, 1) || pairsUp(access, 2));
    const uint32_t groupLanes = paired ? 2 * wideBanks : wideBanks;

    BankCost cost;
    for (uint32_t first = 0; first < lanesPerWarp; first += groupLanes) {
      const uint32_t group = access.lanes & exec::wholeWarp >> (lanesPerWarp - groupLanes) << first;
      if (group == 0) continue;
      const Row<uint32_t> units = unitsOf(access, shift, group);
      const uint32_t wavefronts = vectorBytes == 32 && std::popcount(banksOf(units, wideBanks)) == std::popcount(group)
                                      ? 1
                                  : narrowsExactly(units) ? longestQueue(narrowed(units), wideBanks)
                                                          : longestQueue(units, wideBanks);
      cost.wavefronts += wavefronts;
      cost.conflicts += wavefronts - 1;
    }
    return cost;
  }

 private:
  template <class T>
  using Row = std::array<T, lanesPerWarp>;

  template <class T>
  struct VectorOf {
    // NOLINTNEXTLINE(modernize-use-using): g++ drops the attribute from an alias that depends on a parameter.
    typedef T Type __attribute__((vector_size(vectorBytes)));
  };

  /// Which aligned unit of 2^shift bytes each lane touches, counted from the sector of the base. Lanes outside `lanes`
  /// take the unit of one inside, and so add none of their own.
  [[gnu::always_inline]] static Row<uint32_t> unitsOf(const WarpAccess& access, uint32_t shift, uint32_t lanes) {
    const uint32_t skew = access.base % sectorBytes, remainder = (1U << shift) - 1;
    const uint32_t filler = access.offsets[std::countr_zero(lanes)];
    Row<uint32_t> units;
    WARPCOUNT_EACH_LANE(lane) {
      const uint32_t own = access.offsets[lane], offset = (lanes & exec::bitOfLane[lane]) == 0 ? filler : own;
      // Whole units and remainders are added apart, since base plus offset may not fit 32 bits.
      units[lane] = (offset >> shift) + (((offset & remainder) + skew) >> shift);
    }
    return units;
  }

  [[gnu::always_inline]] static Row<uint16_t> narrowed(const Row<uint32_t>& units) {
    Row<uint16_t> keys;
    WARPCOUNT_EACH_LANE(lane) keys[lane] = static_cast<uint16_t>(units[lane]);
    return keys;
  }

  [[gnu::always_inline]] static uint32_t differingBits(const Row<uint32_t>& units) {
    uint32_t differences = 0;
    WARPCOUNT_EACH_LANE(lane) differences |= units[lane] ^ units[0];
    return differences;
  }

  [[gnu::always_inline]] static bool narrowsExactly(const Row<uint32_t>& units) {
    return differingBits(units) >> 16 == 0;
  }

  [[gnu::always_inline]] static uint32_t banksOf(const Row<uint32_t>& units, uint32_t wideBanks) {
    uint32_t banks = 0;
    WARPCOUNT_EACH_LANE(lane) banks |= 1U << (units[lane] & (wideBanks - 1));
    return banks;
  }

  /// The comparisons of `findRepeats` for a row of two vectors, shifted in registers.
  template <class Vector, size_t... shift>
  [[gnu::always_inline]] static void meetShifts(const Vector (&row)[3], Vector (&repeats)[2],
                                                std::index_sequence<shift...> lanes) {
    (meetShift<shift>(row, repeats, lanes), ...);
  }

  template <size_t shift, class Vector, size_t... lane>
  [[gnu::always_inline]] static void meetShift(const Vector (&row)[3], Vector (&repeats)[2],
                                               std::index_sequence<lane...> /*lanes*/) {
    const Vector low = __builtin_shufflevector(row[0], row[1], (shift + lane)...);
    const Vector high = __builtin_shufflevector(row[1], row[2], (shift + lane)...);
    repeats[0] |= Vector(row[1] == low);
    repeats[1] |= Vector(row[2] == low) | Vector(row[2] == high);
  }

  /// All ones for each lane whose key a lower lane has, and for lane 0.
  template <class Key>
  [[gnu::always_inline]] static Row<Key> findRepeats(const Row<Key>& keys) {
    using Vector = typename VectorOf<Key>::Type;
    constexpr uint32_t width = vectorBytes / sizeof(Key), parts = lanesPerWarp / width;
    // Each vector meets the row at every shift to its left, where lane 0's key pads it.
    Vector row[1 + parts], own[parts], repeats[parts] = {};
    row[0] = Vector{} + keys[0];
#pragma GCC unroll 8
    for (uint32_t part = 0; part < parts; ++part) {
      std::memcpy(&own[part], &keys[part * width], vectorBytes);
      row[1 + part] = own[part];
    }
    if constexpr (width == 16) {
      meetShifts(row, repeats, std::make_index_sequence<width>());
    } else {
      asm("" : "+m"(row));  // Or clang turns the loads below into shuffles, which at this width take longer.
#pragma GCC unroll 32
      for (uint32_t start = 1; start < lanesPerWarp; ++start) {
        Vector earlier;
        std::memcpy(&earlier, reinterpret_cast<const Key*>(row) + start, vectorBytes);
#pragma GCC unroll 8
        for (uint32_t part = start / width; part < parts; ++part) repeats[part] |= Vector(own[part] == earlier);
      }
    }
    Row<Key> found;
#pragma GCC unroll 8
    for (uint32_t part = 0; part < parts; ++part) std::memcpy(&found[part * width], &repeats[part], vectorBytes);
    return found;
  }

  template <class Key>
  [[gnu::always_inline]] static uint32_t countDistinct(const Row<Key>& keys) {
    const Row<Key> repeats = findRepeats(keys);
    Key distinct = lanesPerWarp + 1;
    WARPCOUNT_EACH_LANE(lane) distinct += repeats[lane];
    return distinct;
  }

  /// The most distinct units that meet in one of so many banks.
  template <class Key>
  [[gnu::always_inline]] static uint32_t longestQueue(const Row<Key>& units, uint32_t wideBanks) {
    using Vector = typename VectorOf<uint8_t>::Type;
    const Row<Key> repeats = findRepeats(units);
    const auto bankBits = static_cast<Key>(wideBanks - 1);
    Row<uint8_t> banks, queues;
    WARPCOUNT_EACH_LANE(lane) {
      banks[lane] = static_cast<uint8_t>((units[lane] & bankBits) | repeats[lane]);
      queues[lane] = static_cast<uint8_t>(lane);
    }
    asm("" : "+m"(banks));  // Broadcasts are cheapest from memory.
    for (uint32_t first = 0; first < bankCount; first += vectorBytes) {
      Vector numbers;
      std::memcpy(&numbers, &queues[first], vectorBytes);
      Vector lengths = -Vector(numbers == static_cast<uint8_t>(units[0] & bankBits));
#pragma GCC unroll 32
      for (uint32_t lane = 1; lane < lanesPerWarp; ++lane) lengths -= Vector(numbers == banks[lane]);
      std::memcpy(&queues[first], &lengths, vectorBytes);
    }
    uint8_t longest = 0;
    WARPCOUNT_EACH_LANE(bank) longest = queues[bank] > longest ? queues[bank] : longest;
    return longest;
  }

  /// Whether every active lane has the address of lane `i ^ distance`, where that one is active too.
  static bool pairsUp(const WarpAccess& access, uint32_t distance) {
    for (const uint32_t lane : exec::SetBits(access.lanes)) {
      const uint32_t partner = lane ^ distance;
      if ((access.lanes >> partner & 1) != 0 && access.offsets[lane] != access.offsets[partner]) return false;
    }
    return true;
  }
};

uint32_t portableSectorsOf(const WarpAccess& access) { return VectorRules<16>::sectors(access); }
BankCost portableBankCostOf(const WarpAccess& access) { return VectorRules<16>::banks(access); }

#ifdef __x86_64__
[[gnu::target("avx2,bmi,bmi2,popcnt")]] uint32_t avx2SectorsOf(const WarpAccess& access) {
  return VectorRules<32>::sectors(access);
}
[[gnu::target("avx2,bmi,bmi2,popcnt")]] BankCost avx2BankCostOf(const WarpAccess& access) {
  return VectorRules<32>::banks(access);
}
#endif

}  // namespace

CostRules costRulesFor([[maybe_unused]] exec::SimdLevel level) {
#ifdef __x86_64__
  // A warp's half-width keys fill only two vectors of AVX2, so AVX-512 has nothing to add.
  if (level != exec::SimdLevel::portable) return {avx2SectorsOf, avx2BankCostOf};
#endif
  return {portableSectorsOf, portableBankCostOf};
}

}  // namespace wc::counts
