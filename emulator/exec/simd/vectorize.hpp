// What a plain loop over a warp needs in order to become vector code under both compilers.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "emulator/launch/launch.hpp"

// Rows overlap exactly or not at all, so no lane depends on another. A loop that is unrolled too early stays scalar.
#ifdef __clang__
#define WARPCOUNT_INDEPENDENT_LANES _Pragma("clang loop vectorize(assume_safety) interleave_count(4) unroll(disable)")
#define WARPCOUNT_ONE_VECTOR _Pragma("clang loop vectorize(assume_safety) vectorize_width(8) unroll(disable)")
#else
#define WARPCOUNT_INDEPENDENT_LANES _Pragma("GCC ivdep")
#define WARPCOUNT_ONE_VECTOR _Pragma("GCC ivdep") _Pragma("GCC unroll 1")
#endif

// NOLINTNEXTLINE(bugprone-macro-parentheses): it declares its argument.
#define WARPCOUNT_EACH_LANE(lane) WARPCOUNT_INDEPENDENT_LANES for (size_t lane = 0; lane < ::wc::lanesPerWarp; ++lane)

namespace wc::exec {

/// `1 << lane`, as a table because not every level can shift each lane by its own count.
template <class Lane>
alignas(64) inline constexpr std::array<Lane, lanesPerWarp> laneBits = [] {
  std::array<Lane, lanesPerWarp> bits{};
  for (uint32_t lane = 0; lane < lanesPerWarp; ++lane) bits[lane] = 1U << lane;
  return bits;
}();
inline constexpr const std::array<uint32_t, lanesPerWarp>& bitOfLane = laneBits<uint32_t>;

}  // namespace wc::exec
