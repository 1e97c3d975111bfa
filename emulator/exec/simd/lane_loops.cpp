// Picks among the CPU levels.
#include <algorithm>
#include <string>

#include "base/errors.hpp"
#include "emulator/exec/simd/levels.hpp"

namespace wc::exec {
namespace {

bool isSupported(SimdLevel level) {
  if (moveLoopsAt[static_cast<size_t>(level)] == nullptr) return false;
#if defined(__x86_64__)
  const bool hasAvx2 =
      __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi2");
  const bool hasAvx512 = hasAvx2 && __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq") &&
                         __builtin_cpu_supports("avx512bw");
  if (level != SimdLevel::portable) return level == SimdLevel::avx2 ? hasAvx2 : hasAvx512;
#endif
  return true;
}

template <SimdLevel level>
const LaneLoops& loopsAt() {
  static const LaneLoops loops = [] {
    constexpr auto index = static_cast<size_t>(level);
    LaneLoops made{*moveLoopsAt[index], *productLoopsAt[index], *warpLoopsAt[index], level};
    for (const std::span<const LoopOfMeaning> family : {*integerLoopsAt[index], *floatLoopsAt[index]}) {
      for (const auto& [meaning, loop, atLevel, withUniformSecond] : family)
        made.computeLoops.emplace(meaning,
                                  NumberedLoop{loop, atLevel != nullptr ? atLevel : meaning,
                                               static_cast<uint32_t>(made.computeLoops.size()), withUniformSecond});
    }
    return made;
  }();
  return loops;
}

}  // namespace

Permutation::Permutation(const std::array<uint32_t, lanesPerWarp>& sources) : from(sources) {
  const auto groupOf = [&](size_t lane) { return from[lane] / lanesPerGroup * lanesPerGroup; };
  for (size_t lane = 0; lane < lanesPerWarp; ++lane) {
    const size_t group = lane / lanesPerGroup;
    first[group] = groupOf(group * lanesPerGroup);
    last[group] = groupOf((group + 1) * lanesPerGroup - 1);
    drawsOnOne &= groupOf(lane) == first[group];
    drawsOnTwo &= groupOf(lane) == first[group] || groupOf(lane) == last[group];
  }
}

NumberedLoop LaneLoops::computeLoopFor(isa::Scalar meaning) const {
  const auto found = computeLoops.find(meaning);
  return found == computeLoops.end() ? NumberedLoop{nullptr, meaning} : found->second;
}

std::vector<SimdLevel> supportedSimdLevels() {
  std::vector<SimdLevel> levels = {SimdLevel::portable, SimdLevel::avx2, SimdLevel::avx512};
  std::erase_if(levels, [](SimdLevel level) { return !isSupported(level); });
  return levels;
}

std::string_view nameOf(SimdLevel level) {
  constexpr std::array<std::string_view, 3> names = {"portable", "AVX2", "AVX-512"};
  return names.at(static_cast<size_t>(level));
}

const LaneLoops& laneLoopsFor(SimdLevel level) {
  if (!isSupported(level)) throw InputError("this CPU does not run " + std::string(nameOf(level)));
  if (level == SimdLevel::portable) return loopsAt<SimdLevel::portable>();
  return level == SimdLevel::avx2 ? loopsAt<SimdLevel::avx2>() : loopsAt<SimdLevel::avx512>();
}

}  // namespace wc::exec
