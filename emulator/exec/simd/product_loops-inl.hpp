// Multiply-adds whose factors come straight from memory. Highway includes this file once for each CPU level.
#if defined(WARPCOUNT_PRODUCT_LOOPS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef WARPCOUNT_PRODUCT_LOOPS_INL
#undef WARPCOUNT_PRODUCT_LOOPS_INL
#else
#define WARPCOUNT_PRODUCT_LOOPS_INL
#endif

#include <hwy/highway.h>

#include "emulator/exec/simd/lane_loops.hpp"
#include "emulator/exec/simd/vectorize.hpp"
#include "emulator/isa/floating.hpp"

HWY_BEFORE_NAMESPACE();
namespace wc::exec::HWY_NAMESPACE {

/// One group's words in memory.
template <GroupShape shape>
struct GroupOfFloats {
  const uint32_t* words;
  uint32_t first;

  HWY_INLINE explicit GroupOfFloats(const std::byte* memory)
      : words(reinterpret_cast<const uint32_t*>(memory)), first(*words) {}
  HWY_INLINE float operator[](size_t lane) const {
    return isa::fromBits<float>(shape == GroupShape::broadcast ? first : words[lane]);
  }
};

template <auto meaning, GroupShape shapeA, GroupShape shapeB>
HWY_FLATTEN void productLoop(uint32_t* result, const uint32_t* addend, const std::byte* memoryA, const Footprint& a,
                             const std::byte* memoryB, const Footprint& b) {
  const uint32_t *offsetsA = a.groupOffsets.data(), *offsetsB = b.groupOffsets.data();
  for (const size_t warp : SetBits(a.lanes.warps())) {
    HWY_UNROLL(4)
    for (size_t inWarp = 0; inWarp < groupsPerWarp; ++inWarp) {
      const size_t group = warp * groupsPerWarp + inWarp, first = group * lanesPerGroup;
      const GroupOfFloats<shapeA> x(memoryA + offsetsA[group]);
      const GroupOfFloats<shapeB> y(memoryB + offsetsB[group]);
      WARPCOUNT_ONE_VECTOR
      for (size_t lane = 0; lane < lanesPerGroup; ++lane) {
        result[first + lane] =
            std::bit_cast<uint32_t>(meaning(x[lane], y[lane], isa::fromBits<float>(addend[first + lane])));
      }
    }
  }
}

template <auto meaning>
ProductLoop productLoopOf(GroupShape a, GroupShape b) {
  constexpr GroupShape same = GroupShape::broadcast, run = GroupShape::contiguous;
  if (a == GroupShape::scattered || b == GroupShape::scattered) return nullptr;
  if (a == same) return b == same ? productLoop<meaning, same, same> : productLoop<meaning, same, run>;
  return b == same ? productLoop<meaning, run, same> : productLoop<meaning, run, run>;
}

inline ProductLoop productLoopFor(isa::Scalar multiplyAdd, const Footprint& a, const Footprint& b) {
  return multiplyAdd == isa::scalar<isa::multiplyThenAdd>
             ? productLoopOf<isa::multiplyThenAdd>(a.commonShape, b.commonShape)
             : productLoopOf<isa::fusedMultiplyAdd<float>>(a.commonShape, b.commonShape);
}

}  // namespace wc::exec::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
