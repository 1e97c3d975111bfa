// A gather comes here on every execution, so lanes are compared all against all, in vectors and without a branch.
// The rules are written once, with the compilers' generic vectors, and inlined into a plain and an AVX2 function.
#include "counts/warp_cost.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "emulator/exec/lane_mask.hpp"
#include "emulator/exec/simd/vectorize.hpp"

namespace wc::counts {
namespace {

using Lanes4 = uint32_t __attribute__((vector_size(16)));
using Lanes8 = uint32_t __attribute__((vector_size(32)));

template <class Vector>
class CostRules {
 public:
  [[gnu::always_inline]] static uint32_t sectors(const WarpAccess& access) {
    return std::popcount(firstOfEach(unitsOf(access, std::countr_zero(sectorBytes), access.lanes)));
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
      const Keys units = unitsOf(access, shift, group);
      const uint32_t wavefronts = longestQueue(units, firstOfEach(units), wideBanks);
      cost.wavefronts += wavefronts;
      cost.conflicts += wavefronts - 1;
    }
    return cost;
  }

 private:
  static constexpr uint32_t width = sizeof(Vector) / sizeof(uint32_t), vectors = lanesPerWarp / width;

  /// A value for each lane.
  struct Keys {
    Vector parts[vectors];
  };

  [[gnu::always_inline]] static Keys keysFrom(const uint32_t* values) {
    Keys keys;
#pragma GCC unroll 8
    for (uint32_t part = 0; part < vectors; ++part)
      std::memcpy(&keys.parts[part], values + part * width, sizeof(Vector));
    return keys;
  }

  /// Which aligned unit of 2^shift bytes each lane touches, counted from the sector of the base. Lanes outside `lanes`
  /// take the unit of one inside, and so add none of their own.
  [[gnu::always_inline]] static Keys unitsOf(const WarpAccess& access, uint32_t shift, uint32_t lanes) {
    const uint32_t skew = access.base % sectorBytes, remainder = (1U << shift) - 1;
    const uint32_t filler = access.offsets[std::countr_zero(lanes)];
    const Keys bits = keysFrom(exec::bitOfLane.data());
    Keys units = keysFrom(access.offsets);
#pragma GCC unroll 8
    for (uint32_t part = 0; part < vectors; ++part) {
      const Vector offsets = (bits.parts[part] & lanes) != 0 ? units.parts[part] : Vector{} + filler;
      // Whole units and remainders are added apart, since base plus offset may not fit 32 bits.
      units.parts[part] = (offsets >> shift) + (((offsets & remainder) + skew) >> shift);
    }
    return units;
  }

  /// The lanes whose key no lower lane has.
  [[gnu::always_inline]] static uint32_t firstOfEach(const Keys& keys) {
    const Keys bits = keysFrom(exec::bitOfLane.data());
    // Each vector meets the row at every shift to its left. Zeros pad the row, so keys, all below 2^31, are made odd.
    std::array<uint32_t, width + lanesPerWarp> row{};
#pragma GCC unroll 8
    for (uint32_t part = 0; part < vectors; ++part) {
      const Vector odd = keys.parts[part] * 2 + 1;
      std::memcpy(&row[width + part * width], &odd, sizeof odd);
    }
    asm("" : "+m"(row));  // Or clang turns the loads below into shuffles, which take half as long again.
    Keys own = keysFrom(&row[width]), repeats{};
#pragma GCC unroll 32
    for (uint32_t start = 1; start < lanesPerWarp; ++start) {
      Vector earlier;
      std::memcpy(&earlier, &row[start], sizeof earlier);
#pragma GCC unroll 8
      for (uint32_t part = start / width; part < vectors; ++part) repeats.parts[part] |= own.parts[part] == earlier;
    }
    Vector firsts{};
#pragma GCC unroll 8
    for (uint32_t part = 0; part < vectors; ++part) firsts |= ~repeats.parts[part] & bits.parts[part];
    uint32_t lanes = 0;
#pragma GCC unroll 8
    for (uint32_t lane = 0; lane < width; ++lane) lanes |= firsts[lane];
    return lanes;
  }

  /// The most of these lanes that meet in one of so many banks.
  [[gnu::always_inline]] static uint32_t longestQueue(const Keys& units, uint32_t lanes, uint32_t wideBanks) {
    std::array<uint32_t, lanesPerWarp> row;
    std::memcpy(row.data(), &units, sizeof row);
    std::array<uint32_t, bankCount> queues{};
    uint32_t longest = 0;
#pragma GCC unroll 32
    for (uint32_t lane = 0; lane < lanesPerWarp; ++lane) {
      longest = std::max(longest, queues[row[lane] & (wideBanks - 1)] += lanes >> lane & 1);
    }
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

}  // namespace

uint32_t portableSectorsOf(const WarpAccess& access) { return CostRules<Lanes4>::sectors(access); }
BankCost portableBankCostOf(const WarpAccess& access) { return CostRules<Lanes4>::banks(access); }

#ifdef __x86_64__
namespace {

[[gnu::target("avx2,bmi,bmi2,popcnt")]] uint32_t avx2SectorsOf(const WarpAccess& access) {
  return CostRules<Lanes8>::sectors(access);
}
[[gnu::target("avx2,bmi,bmi2,popcnt")]] BankCost avx2BankCostOf(const WarpAccess& access) {
  return CostRules<Lanes8>::banks(access);
}
bool runsAvx2() { return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2"); }

}  // namespace

uint32_t sectorsOf(const WarpAccess& access) { return runsAvx2() ? avx2SectorsOf(access) : portableSectorsOf(access); }
BankCost bankCostOf(const WarpAccess& access) {
  return runsAvx2() ? avx2BankCostOf(access) : portableBankCostOf(access);
}
#else
uint32_t sectorsOf(const WarpAccess& access) { return portableSectorsOf(access); }
BankCost bankCostOf(const WarpAccess& access) { return portableBankCostOf(access); }
#endif

}  // namespace wc::counts
