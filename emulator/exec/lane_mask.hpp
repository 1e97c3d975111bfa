// A set of a workgroup's threads. A lane is a thread's index in its workgroup, x running fastest.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <initializer_list>

#include "base/hash.hpp"
#include "emulator/exec/simd/vectorize.hpp"
#include "emulator/launch/launch.hpp"

namespace wc::exec {

inline constexpr uint32_t maxWarps = 32;
inline constexpr uint32_t maxLanes = maxWarps * lanesPerWarp;
inline constexpr uint32_t wholeWarp = ~uint32_t{0};

/// The positions of a word's set bits, ascending: `for (uint32_t warp : SetBits(mask.warps()))`.
class SetBits {
 public:
  explicit SetBits(uint32_t word) : word_(word) {}
  SetBits begin() const { return *this; }
  static SetBits end() { return SetBits(0); }
  uint32_t operator*() const { return static_cast<uint32_t>(std::countr_zero(word_)); }
  void operator++() { word_ &= word_ - 1; }
  bool operator==(const SetBits&) const = default;

 private:
  uint32_t word_;
};

class LaneMask {
 public:
  /// Lanes 0 to count - 1.
  static LaneMask firstLanes(uint32_t count) {
    LaneMask mask;
    for (uint32_t warp = 0; warp < count / lanesPerWarp; ++warp) mask.setWarp(warp, wholeWarp);
    if (count % lanesPerWarp != 0) mask.setWarp(count / lanesPerWarp, (1U << count % lanesPerWarp) - 1);
    return mask;
  }

  bool empty() const { return warps_ == 0; }
  /// One bit for each warp that has a lane in the set.
  uint32_t warps() const { return warps_; }
  uint32_t warp(uint32_t index) const { return words_[index]; }
  /// Lanes 8 * index to 8 * index + 7.
  uint32_t group(uint32_t index) const { return words_[index / 4] >> index % 4 * 8 & 0xFF; }
  const uint32_t* words() const { return words_.data(); }
  bool has(uint32_t lane) const { return (words_[lane / lanesPerWarp] >> lane % lanesPerWarp & 1) != 0; }

  uint32_t count() const {
    uint32_t lanes = 0;
    forEachRun(warps_, [&](uint32_t first) {
      std::array<uint64_t, run / 2> pairs;
      std::memcpy(pairs.data(), &words_[first], sizeof pairs);
      lanes += std::popcount(pairs[0]) + std::popcount(pairs[1]) + std::popcount(pairs[2]) + std::popcount(pairs[3]);
    });
    return lanes;
  }

  /// The lowest lane of a set that is not empty.
  uint32_t first() const {
    const uint32_t index = *SetBits(warps_);
    return index * lanesPerWarp + *SetBits(words_[index]);
  }

  /// The highest, likewise.
  uint32_t last() const {
    const uint32_t index = std::bit_width(warps_) - 1;
    return index * lanesPerWarp + std::bit_width(words_[index]) - 1;
  }

  template <class Visit>
  void forEach(Visit&& visit) const {
    for (const uint32_t index : SetBits(warps_)) {
      for (const uint32_t bit : SetBits(words_[index])) visit(index * lanesPerWarp + bit);
    }
  }

  uint64_t mixedInto(uint64_t hash) const {
    uint64_t folded = warps_;
    for (const uint32_t index : SetBits(warps_)) folded = std::rotl(folded * 0x9E3779B97F4A7C15, 32) + words_[index];
    return mixHash(hash, folded);
  }

  void setWarp(uint32_t index, uint32_t word) {
    words_[index] = word;
    warps_ = (warps_ & ~(1U << index)) | static_cast<uint32_t>(word != 0) << index;
  }
  void add(uint32_t lane) { setWarp(lane / lanesPerWarp, words_[lane / lanesPerWarp] | 1U << lane % lanesPerWarp); }

  /// The lanes for which `keep(warp)`, a word, has a bit.
  template <class Keep>
  LaneMask filtered(Keep&& keep) const {
    LaneMask kept;
    uint32_t keptWarps = 0;
    for (const uint32_t index : SetBits(warps_)) {
      const uint32_t word = words_[index] & keep(index);
      kept.words_[index] = word;
      keptWarps |= static_cast<uint32_t>(word != 0) << index;
    }
    kept.warps_ = keptWarps;
    return kept;
  }

  /// The lanes for which a predicate's row, which is padded to whole runs, has a bit.
  LaneMask where(const uint32_t* row) const {
    LaneMask kept;
    kept.combine(*this, row, [](Words own, Words theirs) { return own & theirs; });
    return kept;
  }

  void operator|=(const LaneMask& other) {
    forEachRun(other.warps_, [&](uint32_t first) {
      for (const uint32_t at : {first, first + 4}) store(at, load(&words_[at]) | load(&other.words_[at]));
    });
    warps_ |= other.warps_;
  }
  void operator&=(const LaneMask& other) {
    combine(*this, other.words(), [](Words own, Words theirs) { return own & theirs; });
  }
  void operator-=(const LaneMask& other) {
    combine(*this, other.words(), [](Words own, Words theirs) { return own & ~theirs; });
  }

  bool operator==(const LaneMask& other) const {
    if (warps_ != other.warps_) return false;
    Words difference{};
    forEachRun(warps_, [&](uint32_t first) {
      for (const uint32_t at : {first, first + 4}) difference |= load(&words_[at]) ^ load(&other.words_[at]);
    });
    return nonZero(difference) == 0;
  }

 private:
  // Whole sets are handled a run of eight warps at a time, which for most workgroups leaves nothing to branch on.
  static constexpr uint32_t run = 8;
  using Words = uint32_t __attribute__((vector_size(16)));

  template <class Visit>
  [[gnu::always_inline]] static void forEachRun(uint32_t warps, Visit&& visit) {
    visit(0);
    for (uint32_t first = run; (warps >>= run) != 0; first += run) visit(first);
  }

  static Words load(const uint32_t* from) {
    Words words;
    std::memcpy(&words, from, sizeof words);
    return words;
  }
  void store(uint32_t first, Words words) { std::memcpy(&words_[first], &words, sizeof words); }

  /// A bit for each word that is not zero.
  static uint32_t nonZero(Words words) {
#ifdef __SSE__
    using Signs = float __attribute__((vector_size(16)));
    return __builtin_ia32_movmskps(Signs(words == 0)) ^ 0xF;
#else
    const Words bits = Words(words != 0) & Words{1, 2, 4, 8};
    return bits[0] | bits[1] | bits[2] | bits[3];
#endif
  }

  /// Becomes a part of `whole`. It must be that set or empty to begin with.
  template <class Keep>
  void combine(const LaneMask& whole, const uint32_t* others, Keep keep) {
    uint32_t warps = 0;
    forEachRun(whole.warps_, [&](uint32_t first) {
      for (const uint32_t at : {first, first + 4}) {
        const Words kept = keep(load(&whole.words_[at]), load(others + at));
        store(at, kept);
        warps |= nonZero(kept) << at;
      }
    });
    warps_ = warps;
  }

  std::array<uint32_t, maxWarps> words_{};
  uint32_t warps_ = 0;
};

/// Those of a warp's `lanes` whose word is that of the lowest.
inline uint32_t lanesLikeFirst(const uint32_t* words, uint32_t lanes) {
  const uint32_t first = words[*SetBits(lanes)];
  uint32_t alike = 0;
  for (size_t lane = 0; lane < lanesPerWarp; ++lane) alike |= bitOfLane[lane] & (words[lane] == first ? wholeWarp : 0);
  return alike & lanes;
}

}  // namespace wc::exec
