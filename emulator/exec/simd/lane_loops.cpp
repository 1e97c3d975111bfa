// Compiles the lane loops for each CPU level and picks among them. Highway is used through its headers alone, so the
// program needs no libhwy at run time.
#include "emulator/exec/simd/lane_loops.hpp"

#include <algorithm>
#include <array>
#include <string>

#include "base/errors.hpp"

#define HWY_IS_DEBUG_BUILD 0
#if defined(__x86_64__)
#define HWY_DISABLED_TARGETS (~(HWY_SCALAR | HWY_EMU128 | HWY_AVX2 | HWY_AVX3))
#else
#define HWY_COMPILE_ONLY_SCALAR
#endif
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "emulator/exec/simd/lane_loops.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "emulator/exec/simd/compute_loops-inl.hpp"
#include "emulator/exec/simd/move_loops-inl.hpp"
#include "emulator/exec/simd/product_loops-inl.hpp"

namespace wc::exec::HWY_NAMESPACE {

constexpr LaneLoops laneLoops = {
    .computeLoopFor = computeLoopFor,
    .narrow = {expandRow<uint32_t>, mergeRow<uint32_t>, toOffsets<uint32_t>},
    .wide = {expandRow<uint64_t>, mergeRow<uint64_t>, toOffsets<uint64_t>},
    .loadLoopFor = loadLoopFor,
    .productLoopFor = productLoopFor,
    .gather = gatherWords,
    .store = storeWords,
};

}  // namespace wc::exec::HWY_NAMESPACE

#if HWY_ONCE
namespace wc::exec {
namespace {

/// Null if this build or this CPU lacks the level.
const LaneLoops* loopsIfSupported(SimdLevel level) {
  if (level == SimdLevel::portable) return &HWY_STATIC_DISPATCH(laneLoops);
#if defined(__x86_64__)
  const bool hasAvx2 =
      __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi2");
  const bool hasAvx512 = hasAvx2 && __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq") &&
                         __builtin_cpu_supports("avx512bw");
  if (level == SimdLevel::avx2 && hasAvx2) return HWY_CHOOSE_AVX2(laneLoops);
  if (level == SimdLevel::avx512 && hasAvx512) return HWY_CHOOSE_AVX3(laneLoops);
#endif
  return nullptr;
}

}  // namespace

std::vector<SimdLevel> supportedSimdLevels() {
  std::vector<SimdLevel> levels = {SimdLevel::portable, SimdLevel::avx2, SimdLevel::avx512};
  std::erase_if(levels, [](SimdLevel level) { return loopsIfSupported(level) == nullptr; });
  return levels;
}

std::string_view nameOf(SimdLevel level) {
  constexpr std::array<std::string_view, 3> names = {"portable", "AVX2", "AVX-512"};
  return names.at(static_cast<size_t>(level));
}

const LaneLoops& laneLoopsFor(SimdLevel level) {
  const LaneLoops* loops = loopsIfSupported(level);
  if (loops == nullptr) throw InputError("this CPU does not run " + std::string(nameOf(level)));
  return *loops;
}

}  // namespace wc::exec
#endif
