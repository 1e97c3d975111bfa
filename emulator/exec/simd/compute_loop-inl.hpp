// The vector loop of a meaning. Highway includes this file once for each CPU level.
//
// A loop is the meaning itself, inlined and left to the compiler's vectorizer: there is no second definition to keep
// in step. To speed up an instruction, list its meaning in integer_loops.cpp or float_loops.cpp.
#if defined(WARPCOUNT_COMPUTE_LOOP_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef WARPCOUNT_COMPUTE_LOOP_INL
#undef WARPCOUNT_COMPUTE_LOOP_INL
#else
#define WARPCOUNT_COMPUTE_LOOP_INL
#endif

#include <hwy/highway.h>

#include "emulator/exec/simd/levels.hpp"
#include "emulator/exec/simd/vectorize.hpp"

HWY_BEFORE_NAMESPACE();
namespace wc::exec::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// One warp of a row, read as the type that a meaning wants. `Lane` is how the meaning's first source is stored.
template <class T, class Lane>
struct WarpRow {
  const LaneOf<T>* lanes;

  HWY_INLINE WarpRow(const void* row, size_t warp) : lanes(static_cast<const LaneOf<T>*>(row) + warp * lanesPerWarp) {}
  HWY_INLINE T operator[](size_t lane) const { return isa::fromBits<T>(lanes[lane]); }
};

template <class Lane>
struct WarpRow<bool, Lane> {
  Lane word;

  HWY_INLINE WarpRow(const void* row, size_t warp) : word(static_cast<const uint32_t*>(row)[warp]) {}
  HWY_INLINE bool operator[](size_t lane) const { return (word & laneBits<Lane>[lane]) == laneBits<Lane>[lane]; }
};

template <class T>
struct InEveryLane {
  T value;

  HWY_INLINE explicit InEveryLane(T same) : value(same) {}
  HWY_INLINE T operator[](size_t /*lane*/) const { return value; }
};

template <auto meaning>
using FirstLane = LaneOf<typename isa::Signature<decltype(meaning)>::template Parameter<0>>;

template <auto meaning, class... Rows>
HWY_INLINE uint32_t testWarp(const Rows... sources) {
  uint32_t word = 0;
#if WARPCOUNT_WIDE_LEVEL
  using Lane = FirstLane<meaning>;
  const hn::CappedTag<Lane, lanesPerGroup> tag;
  alignas(64) Lane answers[lanesPerWarp];
  WARPCOUNT_EACH_LANE(lane) answers[lane] = meaning(sources[lane]...) ? ~Lane{0} : 0;
#if HWY_TARGET == HWY_AVX2
  // One instruction takes the signs of 32 bytes.
  const auto eight = [&](size_t first) HWY_ATTR {
    const hn::FixedTag<uint32_t, lanesPerGroup> words;
    const auto lower = hn::BitCast(words, hn::Load(tag, answers + first));
    if constexpr (sizeof(Lane) == 4) {
      return lower.raw;
    } else {
      return hn::ConcatEven(words, hn::BitCast(words, hn::Load(tag, answers + first + 4)), lower).raw;
    }
  };
  const __m256i bytes =
      _mm256_packs_epi16(_mm256_packs_epi32(eight(0), eight(8)), _mm256_packs_epi32(eight(16), eight(24)));
  word = _mm256_movemask_epi8(_mm256_permutevar8x32_epi32(bytes, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7)));
#else
  HWY_UNROLL(8)
  for (size_t lane = 0; lane < lanesPerWarp; lane += hn::Lanes(tag)) {
    std::array<uint8_t, 8> bits{};
    hn::StoreMaskBits(tag, hn::MaskFromVec(hn::Load(tag, answers + lane)), bits.data());
    word |= uint32_t{bits[0]} << lane;
  }
#endif
#else
  WARPCOUNT_EACH_LANE(lane) word |= bitOfLane[lane] & (0U - static_cast<uint32_t>(meaning(sources[lane]...)));
#endif
  return word;
}

template <auto meaning, class... Rows>
HWY_INLINE void computeWarp(void* result, size_t warp, const Rows... sources) {
  using Result = typename isa::Signature<decltype(meaning)>::Result;
  if constexpr (std::is_same_v<Result, bool>) {
    static_cast<uint32_t*>(result)[warp] = testWarp<meaning>(sources...);
  } else {
    auto* lanes = static_cast<LaneOf<Result>*>(result) + warp * lanesPerWarp;
    WARPCOUNT_EACH_LANE(lane) lanes[lane] = static_cast<LaneOf<Result>>(isa::toBits(meaning(sources[lane]...)));
  }
}

template <auto meaning, size_t source>
using SourceRow = WarpRow<typename isa::Signature<decltype(meaning)>::template Parameter<source>, FirstLane<meaning>>;

template <auto meaning>
HWY_FLATTEN void computeLoop(void* result, const void* a, [[maybe_unused]] const void* b,
                             [[maybe_unused]] const void* c, uint32_t warps, [[maybe_unused]] isa::Mode mode) {
  using Signature = isa::Signature<decltype(meaning)>;
  for (const size_t warp : SetBits(warps)) {
    const SourceRow<meaning, 0> first(a, warp);
    if constexpr (Signature::takesMode) {
      static_assert(Signature::sources == 3);
      computeWarp<meaning>(result, warp, first, SourceRow<meaning, 1>(b, warp), SourceRow<meaning, 2>(c, warp),
                           InEveryLane(mode));
    } else if constexpr (Signature::sources == 1) {
      computeWarp<meaning>(result, warp, first);
    } else if constexpr (Signature::sources == 2) {
      computeWarp<meaning>(result, warp, first, SourceRow<meaning, 1>(b, warp));
    } else {
      computeWarp<meaning>(result, warp, first, SourceRow<meaning, 1>(b, warp), SourceRow<meaning, 2>(c, warp));
    }
  }
}

template <auto meaning>
HWY_FLATTEN void uniformSecondLoop(void* result, const void* a, const void* b, [[maybe_unused]] const void* c,
                                   uint32_t warps, isa::Mode /*mode*/) {
  const InEveryLane second(SourceRow<meaning, 1>(b, *SetBits(warps))[0]);
  for (const size_t warp : SetBits(warps)) {
    const SourceRow<meaning, 0> first(a, warp);
    if constexpr (isa::Signature<decltype(meaning)>::sources == 2) {
      computeWarp<meaning>(result, warp, first, second);
    } else {
      computeWarp<meaning>(result, warp, first, second, SourceRow<meaning, 2>(c, warp));
    }
  }
}

/// For meanings that gain much by a uniform second source, as a shift does by its count.
template <auto... meanings>
constexpr std::array<LoopOfMeaning, sizeof...(meanings)> twoLoopsOf() {
  return {{{isa::scalar<meanings>, computeLoop<meanings>, nullptr, uniformSecondLoop<meanings>}...}};
}

template <auto... meanings>
constexpr std::array<LoopOfMeaning, sizeof...(meanings)> loopsOf() {
  return {{{isa::scalar<meanings>, computeLoop<meanings>}...}};
}

template <size_t... sizes>
constexpr auto joined(const std::array<LoopOfMeaning, sizes>&... lists) {
  std::array<LoopOfMeaning, (sizes + ...)> all{};
  auto next = all.begin();
  ((next = std::copy(lists.begin(), lists.end(), next)), ...);
  return all;
}

}  // namespace wc::exec::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
