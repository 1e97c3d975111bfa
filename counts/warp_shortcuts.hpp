// The costs of the commonest irregular accesses, in AVX2, at a fraction of the work that warp_cost.cpp does for any.
// Each gives 0 where it cannot tell.
#pragma once

#ifdef __x86_64__
#include <array>
#include <bit>

#include <immintrin.h>

#include "counts/warp_cost.hpp"
#include "emulator/exec/simd/vectorize.hpp"

#define WARPCOUNT_AVX2 gnu::target("avx2,bmi,bmi2,popcnt")

namespace wc::counts::shortcuts {

using Eight = uint32_t __attribute__((vector_size(32)));
using Sixteen = uint16_t __attribute__((vector_size(32)));
using Warp = std::array<Eight, 4>;

[[WARPCOUNT_AVX2]] inline Eight loadEight(const void* from) {
  return Eight(_mm256_loadu_si256(static_cast<const __m256i*>(from)));
}

[[WARPCOUNT_AVX2]] inline uint32_t signsOf(Eight words) { return _mm256_movemask_ps(__m256(words)); }
[[WARPCOUNT_AVX2]] inline bool isZero(Eight words) { return _mm256_testz_si256(__m256i(words), __m256i(words)) != 0; }
[[WARPCOUNT_AVX2]] inline Eight bitAt(Eight places) {
  return Eight(_mm256_sllv_epi32(_mm256_set1_epi32(1), __m256i(places)));
}

/// Leaves the combination of all eight in each.
template <bool least>
[[WARPCOUNT_AVX2]] inline Eight combined(Eight a, Eight b) {
  return least ? Eight(_mm256_min_epu32(__m256i(a), __m256i(b))) : a | b;
}
template <bool least>
[[WARPCOUNT_AVX2]] inline Eight acrossLanes(Eight words) {
  words = combined<least>(words, __builtin_shufflevector(words, words, 4, 5, 6, 7, 0, 1, 2, 3));
  words = combined<least>(words, __builtin_shufflevector(words, words, 2, 3, 0, 1, 6, 7, 4, 5));
  return combined<least>(words, __builtin_shufflevector(words, words, 1, 0, 3, 2, 5, 4, 7, 6));
}

/// The inactive lanes take `filler`, plus `step` for each lane.
[[WARPCOUNT_AVX2]] inline void fillGaps(Warp& units, uint32_t lanes, uint32_t filler, uint32_t step) {
  if (lanes == ~0U) return;
  Eight fillers = filler + Eight{0, 1, 2, 3, 4, 5, 6, 7} * step;
#pragma GCC unroll 4
  for (size_t i = 0; i < units.size(); ++i, fillers += 8 * step)
    units[i] = (loadEight(&exec::bitOfLane[8 * i]) & lanes) == 0 ? fillers : units[i];
}

/// All 32 lanes go up through memory, as a regular access does under any mask. The units are below 2^31.
[[WARPCOUNT_AVX2]] inline uint32_t countAscending(const Warp& units, uint32_t lanes) {
  const __m256i rotation = _mm256_setr_epi32(7, 0, 1, 2, 3, 4, 5, 6);
  Eight before = Eight{} + units[0][0], falls{};
  uint32_t rises = 1;
#pragma GCC unroll 4
  for (size_t i = 0; i < units.size(); ++i) {
    const __m256i rotated = _mm256_permutevar8x32_epi32(__m256i(units[i]), rotation);
    const auto previous = Eight(_mm256_blend_epi32(rotated, __m256i(before), 1));
    before = Eight(rotated);
    falls |= units[i] - previous;
    rises |= signsOf(previous - units[i]) << 8 * i;
    if (i % 2 == 1 && signsOf(falls) != 0) return 0;
  }
  // The carry takes a rise through inactive lanes to the next active one.
  return std::popcount(lanes & (rises | (~lanes + (rises & ~lanes))));
}

/// The units lie within 64 of each other, so a bit can stand for each.
[[WARPCOUNT_AVX2]] inline uint32_t countCompact(Warp units, uint32_t lanes, uint32_t first) {
  fillGaps(units, lanes, first, 0);
  Eight lower{}, upper{}, fromFirst{}, aroundFirst{};
#pragma GCC unroll 4
  for (const Eight& each : units) {
    lower |= bitAt(each & 63);
    upper |= bitAt((each & 63) ^ 32);
    fromFirst |= each ^ first;
    aroundFirst |= each - (first - 32);
  }
  if (!isZero(fromFirst >> 6) && !isZero(aroundFirst >> 6)) return 0;
  return std::popcount(acrossLanes<false>(lower)[0]) + std::popcount(acrossLanes<false>(upper)[0]);
}

/// Compares the keys in each half of two vectors with all others, which takes only rotations within a half.
template <int turn = 0>
[[WARPCOUNT_AVX2]] inline Sixteen findTwins(Sixteen a, Sixteen b, Sixteen swappedA, Sixteen swappedB) {
  const auto turnedA = turn == 0 ? a : Sixteen(_mm256_alignr_epi8(__m256i(a), __m256i(a), 2 * turn));
  const auto turnedB = turn == 0 ? b : Sixteen(_mm256_alignr_epi8(__m256i(b), __m256i(b), 2 * turn));
  auto twins = Sixteen((turnedB == a) | (turnedB == swappedA));
  if constexpr (turn <= 4) twins |= Sixteen((turnedA == swappedA) | (turnedB == swappedB));
  if constexpr (turn <= 4 && turn != 0) twins |= Sixteen((turnedA == a) | (turnedB == b));
  if constexpr (turn < 7) twins |= findTwins<turn + 1>(a, b, swappedA, swappedB);
  return twins;
}

/// No two units are alike, even in their lower 16 bits.
[[WARPCOUNT_AVX2]] inline uint32_t countScattered(Warp units, uint32_t lanes) {
  fillGaps(units, lanes, 0xFFE0, 1);
  const __m256i a = _mm256_blend_epi16(__m256i(units[0]), __m256i(units[1] << 16), 0xAA);
  const __m256i b = _mm256_blend_epi16(__m256i(units[2]), __m256i(units[3] << 16), 0xAA);
  const Sixteen twins = findTwins(Sixteen(a), Sixteen(b), Sixteen(_mm256_permute4x64_epi64(a, 0x4E)),
                                  Sixteen(_mm256_permute4x64_epi64(b, 0x4E)));
  return isZero(Eight(twins)) ? std::popcount(lanes) : 0;
}

/// The warps of an access are mostly alike, so once one does not ascend the others need not try.
[[WARPCOUNT_AVX2]] inline uint32_t sectorsOf(const WarpAccess& access, bool& mayAscend) {
  const uint32_t lanes = access.lanes, skew = access.base % sectorBytes;
  if ((lanes & (lanes - 1)) == 0) return 1;
  Warp units;
#pragma GCC unroll 4
  for (size_t i = 0; i < units.size(); ++i) {
    const Eight offsets = loadEight(access.offsets + 8 * i);
    units[i] = offsets / sectorBytes;
    if (skew != 0) units[i] += (offsets % sectorBytes + skew) / sectorBytes;
  }
  if (const uint32_t ascending = mayAscend ? countAscending(units, lanes) : 0) return ascending;
  mayAscend = false;
  const uint32_t first = access.offsets[std::countr_zero(lanes)], last = access.offsets[31 - std::countl_zero(lanes)];
  if (last - first + 64 * sectorBytes < 128 * sectorBytes) {
    const auto firstUnit = static_cast<uint32_t>((uint64_t{first} + skew) / sectorBytes);
    if (const uint32_t compact = countCompact(units, lanes, firstUnit)) return compact;
  }
  return countScattered(units, lanes);
}

/// The words lie within eight rows of the banks, as a table of 256 does. So a bank can be a byte, with a bit for each.
[[WARPCOUNT_AVX2]] inline uint32_t fullestOfFewRows(const Warp& words) {
  // 32 bytes from the right place of these have the bit of one row in the byte of one bank.
  alignas(64) static constexpr auto marks = [] {
    std::array<uint8_t, 8 * 2 * bankCount> rows{};
    for (size_t row = 0; row < 8; ++row) rows[(2 * row + 1) * bankCount - 1] = 1 << row;
    return rows;
  }();
  alignas(32) std::array<uint32_t, lanesPerWarp> places;
#pragma GCC unroll 4
  for (size_t i = 0; i < words.size(); ++i)
    _mm256_store_si256(reinterpret_cast<__m256i*>(&places[8 * i]), __m256i(words[i] + (words[i] & -bankCount)));
  asm("" : "+m"(places));  // Or each is taken out of its vector, which costs more than a load.
  Eight banks{};
#pragma GCC unroll 32
  for (const uint32_t place : places) banks |= loadEight(&marks[place]);

  const __m256i ones = _mm256_broadcastsi128_si256(_mm_setr_epi8(0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4));
  const __m256i lengths = _mm256_add_epi8(_mm256_shuffle_epi8(ones, __m256i(banks & 0x0F0F0F0F)),
                                          _mm256_shuffle_epi8(ones, __m256i(banks >> 4 & 0x0F0F0F0F)));
  __m128i longest = _mm_max_epu8(_mm256_castsi256_si128(lengths), _mm256_extracti128_si256(lengths, 1));
  longest = _mm_max_epu8(longest, _mm_slli_epi16(longest, 8));
  return 0xFF - _mm_extract_epi8(_mm_minpos_epu16(~longest), 1);
}

[[WARPCOUNT_AVX2]] inline uint32_t wavefrontsOf(const WarpAccess& access) {
  if (access.bytes > bankBytes) return 0;
  const uint32_t skew = access.base % bankBytes;
  Warp words;
#pragma GCC unroll 4
  for (size_t i = 0; i < words.size(); ++i) {
    const Eight offsets = loadEight(access.offsets + 8 * i);
    words[i] = offsets / bankBytes;
    if (skew != 0) words[i] += (offsets % bankBytes + skew) / bankBytes;
  }
  fillGaps(words, access.lanes, (uint64_t{access.offsets[std::countr_zero(access.lanes)]} + skew) / bankBytes, 0);
  Eight banks{}, least = words[0], reach{};
#pragma GCC unroll 4
  for (const Eight& each : words) {
    banks |= bitAt(each % bankCount);
    least = combined<true>(least, each);
  }
  if (std::popcount(acrossLanes<false>(banks)[0]) == std::popcount(access.lanes)) return 1;
  least = acrossLanes<true>(least);
#pragma GCC unroll 4
  for (Eight& each : words) reach |= each -= least;
  return isZero(reach / (8 * bankCount)) ? fullestOfFewRows(words) : 0;
}

struct Sectors {
  [[WARPCOUNT_AVX2]] uint32_t operator()(const WarpAccess& access) { return sectorsOf(access, mayAscend); }
  bool mayAscend = true;
};

struct Wavefronts {
  [[WARPCOUNT_AVX2]] uint32_t operator()(const WarpAccess& access) const { return wavefrontsOf(access); }
};

}  // namespace wc::counts::shortcuts
#endif
