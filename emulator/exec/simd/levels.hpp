// Sets Highway up for the files that it compiles once for each CPU level, and declares what each of them yields.
// Highway is used through its headers alone, so the program needs no libhwy at run time.
#pragma once

#include <array>

#include "emulator/exec/simd/lane_loops.hpp"

#define HWY_IS_DEBUG_BUILD 0
#if defined(__x86_64__)
#define HWY_DISABLED_TARGETS (~(HWY_SCALAR | HWY_EMU128 | HWY_AVX2 | HWY_AVX3))
#else
#define HWY_COMPILE_ONLY_SCALAR
#endif

/// Whether the level being compiled has vectors of eight words, fused multiply-adds and conversions of halves.
#define WARPCOUNT_WIDE_LEVEL (HWY_TARGET == HWY_AVX2 || HWY_TARGET == HWY_AVX3)

// NOLINTNEXTLINE(bugprone-macro-parentheses): the name is qualified.
#define WARPCOUNT_AT_EACH_LEVEL(name) \
  { &HWY_STATIC_DISPATCH(name), HWY_CHOOSE_AVX2(name), HWY_CHOOSE_AVX3(name) }

namespace wc::exec {

/// By SimdLevel. Null for one that this build lacks.
template <class T>
using AtEachLevel = std::array<const T*, 3>;

struct LoopOfMeaning {
  isa::Scalar meaning;
  ComputeLoop loop;
  isa::Scalar atLevel = nullptr;  ///< The meaning again, where it gains by this level's instructions.
  ComputeLoop withUniformSecond = nullptr;
};

extern const AtEachLevel<std::span<const LoopOfMeaning>> integerLoopsAt, floatLoopsAt;
extern const AtEachLevel<MoveLoops> moveLoopsAt;
extern const AtEachLevel<ProductLoops> productLoopsAt;
extern const AtEachLevel<WarpLoops> warpLoopsAt;

}  // namespace wc::exec
