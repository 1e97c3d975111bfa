// Dot products whose factors come straight from memory, and whose sums stay in the CPU's registers from term to term.
//
// A Format says how factors are read, and a Sum how it enters from its row, takes a term and leaves. NaN stays NaN from
// term to term, so it is made canonical only on leaving.
#include "emulator/exec/simd/levels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "emulator/exec/simd/product_loops.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "emulator/exec/simd/eights-inl.hpp"
#include "emulator/exec/simd/vectorize.hpp"

HWY_BEFORE_NAMESPACE();
namespace wc::exec::HWY_NAMESPACE {
namespace {

#if WARPCOUNT_WIDE_LEVEL
template <class T>
HWY_INLINE const T* as(const std::byte* memory) {
  return reinterpret_cast<const T*>(memory);
}

template <class T, size_t lanes>
struct PlainFormat {
  using Element = T;
  using Tag = hn::FixedTag<T, lanes>;
  static HWY_INLINE auto run(const std::byte* memory) { return hn::LoadU(Tag(), as<T>(memory)); }
  static HWY_INLINE auto broadcast(const std::byte* memory) {
    return hn::Set(Tag(), isa::fromBits<T>(*as<LaneOf<T>>(memory)));
  }
};

struct HalfFormat {
  using Element = uint16_t;
  static HWY_INLINE Floats run(const std::byte* memory) {
    return fromHalves(hn::LoadU(shortTag, as<uint16_t>(memory)));
  }
  static HWY_INLINE Floats broadcast(const std::byte* memory) {
    return fromHalves(hn::Set(shortTag, *as<uint16_t>(memory)));
  }
};

struct BfloatFormat {
  using Element = uint16_t;
  static HWY_INLINE Floats run(const std::byte* memory) {
    return fromBfloats(hn::LoadU(shortTag, as<uint16_t>(memory)));
  }
  static HWY_INLINE Floats broadcast(const std::byte* memory) {
    return floatsOf(
        hn::ShiftLeft<16>(hn::BitCast(wordTag, hn::Set(hn::FixedTag<uint16_t, 16>(), *as<uint16_t>(memory)))));
  }
};

template <class Byte>
struct ByteFormat {
  using Element = Byte;
  static HWY_INLINE Integers run(const std::byte* memory) {
    return hn::PromoteTo(integerTag, hn::LoadU(hn::FixedTag<Byte, 8>(), as<Byte>(memory)));
  }
  static HWY_INLINE Integers broadcast(const std::byte* memory) { return hn::Set(integerTag, *as<Byte>(memory)); }
};

/// The vectors of one warp.
template <class Vector>
using Warp = std::array<Vector, lanesPerWarp / hn::MaxLanes(hn::DFromV<Vector>())>;

#define WARPCOUNT_EACH_VECTOR(i, warp) \
  HWY_UNROLL(8) for (size_t i = 0; i < std::size(warp); ++i)  // NOLINT(bugprone-macro-parentheses)

template <bool fused>
struct SingleSum {
  using Vector = Floats;
  using Lane = uint32_t;
  static HWY_INLINE Floats enter(const Lane* row) { return floatsOf(hn::Load(wordTag, row)); }
  static HWY_INLINE void leave(Floats sum, Lane* row) { hn::Store(singleBitsOf(sum), wordTag, row); }
  static HWY_INLINE void add(Warp<Floats>& sums, const Warp<Floats>& a, const Warp<Floats>& b) {
    WARPCOUNT_EACH_VECTOR(i, sums) sums[i] = fused ? hn::MulAdd(a[i], b[i], sums[i]) : a[i] * b[i] + sums[i];
  }
};

struct DoubleSum {
  using Vector = hn::Vec256<double>;
  using Lane = uint64_t;
  static constexpr hn::FixedTag<Lane, 4> laneTag{};
  static HWY_INLINE Vector enter(const Lane* row) {
    return hn::BitCast(hn::FixedTag<double, 4>(), hn::Load(laneTag, row));
  }
  static HWY_INLINE void leave(Vector sum, Lane* row) { hn::Store(hn::BitCast(laneTag, sum), laneTag, row); }
  static HWY_INLINE void add(Warp<Vector>& sums, const Warp<Vector>& a, const Warp<Vector>& b) {
    WARPCOUNT_EACH_VECTOR(i, sums) sums[i] = hn::MulAdd(a[i], b[i], sums[i]);
  }
};

struct IntegerSum {
  using Vector = Integers;
  using Lane = uint32_t;
  static HWY_INLINE Vector enter(const Lane* row) { return hn::BitCast(integerTag, hn::Load(wordTag, row)); }
  static HWY_INLINE void leave(Vector sum, Lane* row) { hn::Store(hn::BitCast(wordTag, sum), wordTag, row); }
  static HWY_INLINE void add(Warp<Vector>& sums, const Warp<Vector>& a, const Warp<Vector>& b) {
    WARPCOUNT_EACH_VECTOR(i, sums) sums[i] = a[i] * b[i] + sums[i];
  }
};

HWY_INLINE Floats multiplyAddToOdd(Floats a, Floats b, Floats c) {
  alignas(32) float x[lanesPerGroup], y[lanesPerGroup], z[lanesPerGroup];
  hn::Store(a, floatTag, x);
  hn::Store(b, floatTag, y);
  hn::Store(c, floatTag, z);
  WARPCOUNT_ONE_VECTOR
  for (size_t lane = 0; lane < lanesPerGroup; ++lane) z[lane] = isa::fusedMultiplyAddToOdd(x[lane], y[lane], z[lane]);
  return hn::Load(floatTag, z);
}

/// A sum of 16 bits, kept as floats. Rounding to f32 first does harm only where it lands halfway between two such
/// numbers, so only a warp with such a lane needs the full meaning.
template <class Narrow>
struct NarrowSum : Narrow {
  using Vector = Floats;
  using Lane = uint32_t;
  static HWY_INLINE void add(Warp<Floats>& sums, const Warp<Floats>& a, const Warp<Floats>& b) {
    Warp<Floats> next;
    WARPCOUNT_EACH_VECTOR(i, sums) next[i] = hn::MulAdd(a[i], b[i], sums[i]);
    if (Narrow::mayTie(next)) [[unlikely]] {
      WARPCOUNT_EACH_VECTOR(i, sums) next[i] = multiplyAddToOdd(a[i], b[i], sums[i]);
    }
    WARPCOUNT_EACH_VECTOR(i, sums) sums[i] = Narrow::rounded(next[i]);
  }
};

/// Whether the low `bits` bits of some lane, moved to the top, are the least T there is.
template <class T, int bits>
HWY_INLINE bool anyEndsInLeast(const Warp<Floats>& values) {
  const hn::FixedTag<T, 8> tag;
  auto least = hn::ShiftLeft<32 - bits>(hn::BitCast(tag, values[0]));
  WARPCOUNT_EACH_VECTOR(i, values)
  least = i == 0 ? least : hn::Min(least, hn::ShiftLeft<32 - bits>(hn::BitCast(tag, values[i])));
  return !hn::AllFalse(tag, least == hn::Set(tag, std::numeric_limits<T>::min()));
}

struct InHalves {
  static HWY_INLINE Floats enter(const uint32_t* row) { return widenHalves<1>(row); }
  static HWY_INLINE void leave(Floats sum, uint32_t* row) { hn::Store(halfBitsOf(sum), wordTag, row); }
  /// Subnormals tie at higher bits than other halves do, but all ties end in 12 zeros.
  static HWY_INLINE bool mayTie(const Warp<Floats>& sums) { return anyEndsInLeast<uint32_t, 12>(sums); }
  static HWY_INLINE Floats rounded(Floats sum) { return fromHalves(toHalves(sum)); }
};

struct InBfloats {
  static HWY_INLINE Floats enter(const uint32_t* row) { return floatsOf(hn::ShiftLeft<16>(hn::Load(wordTag, row))); }
  static HWY_INLINE void leave(Floats sum, uint32_t* row) {
    hn::Store(withCanonicalNan(sum, hn::ShiftRight<16>(bitsOf(sum)), isa::bfloatFormat), wordTag, row);
  }
  static HWY_INLINE bool mayTie(const Warp<Floats>& sums) { return anyEndsInLeast<int32_t, 16>(sums); }
  /// A NaN here ends in 16 zeros, so it is left as it is.
  template <class Vector>
  static HWY_INLINE Vector rounded(Vector sum) {
    const hn::RebindToUnsigned<hn::DFromV<Vector>> tag;
    const auto bits = hn::BitCast(tag, sum), odd = hn::ShiftRight<16>(bits) & hn::Set(tag, 1);
    return hn::BitCast(hn::DFromV<Vector>(), (bits + hn::Set(tag, 0x7fff) + odd) & hn::Set(tag, 0xffff0000));
  }
};

template <class Format, GroupShape shape, class Vectors>
HWY_INLINE void loadFactors(Vectors& factors, const std::byte* memory,
                            const std::array<size_t, groupsPerWarp>& offsets) {
  constexpr size_t perGroup = std::tuple_size_v<Vectors> / groupsPerWarp;
  constexpr size_t vectorBytes = sizeof(typename Format::Element) * lanesPerGroup / perGroup;
  WARPCOUNT_EACH_VECTOR(i, factors) {
    const std::byte* group = memory + offsets[i / perGroup];
    factors[i] =
        shape == GroupShape::broadcast ? Format::broadcast(group) : Format::run(group + i % perGroup * vectorBytes);
  }
}

HWY_INLINE std::array<size_t, groupsPerWarp> groupOffsetsOf(const uint32_t* groupOffsets, size_t warp) {
  const uint32_t* offsets = groupOffsets + warp * groupsPerWarp;
  return {offsets[0], offsets[1], offsets[2], offsets[3]};
}

template <class Format, class Sum, GroupShape shapeA, GroupShape shapeB, class Terms>
HWY_INLINE void addTerms(void* result, const void* addend, const Terms terms, const Footprint& a, const Footprint& b) {
  using Lane = typename Sum::Lane;
  constexpr size_t width = hn::MaxLanes(hn::DFromV<typename Sum::Vector>());
  const uint32_t *groupsOfA = a.groupOffsets.data(), *groupsOfB = b.groupOffsets.data();
  for (const size_t warp : SetBits(a.lanes.warps())) {
    const auto offsetsA = groupOffsetsOf(groupsOfA, warp), offsetsB = groupOffsetsOf(groupsOfB, warp);
    Warp<typename Sum::Vector> sums, x, y;
    WARPCOUNT_EACH_VECTOR(i, sums)
    sums[i] = Sum::enter(static_cast<const Lane*>(addend) + warp * lanesPerWarp + i * width);
    for (const Factors& term : terms) {
      loadFactors<Format, shapeA>(x, term.a, offsetsA);
      loadFactors<Format, shapeB>(y, term.b, offsetsB);
      Sum::add(sums, x, y);
    }
    WARPCOUNT_EACH_VECTOR(i, sums) Sum::leave(sums[i], static_cast<Lane*>(result) + warp * lanesPerWarp + i * width);
  }
}

#if HWY_TARGET == HWY_AVX3
// AVX-512 names a rounding in each instruction, which Highway does not offer. With it a sum of 16 bits is rounded to
// odd with no test for ties, and about one term in ten has a tie in some lane of its warp.
// NOLINTBEGIN(portability-simd-intrinsics)
using Sixteen = hn::Vec512<float>;
constexpr hn::FixedTag<float, 16> sixteenTag;
constexpr hn::FixedTag<uint32_t, 16> sixteenWordsTag;
constexpr hn::FixedTag<uint16_t, 16> sixteenShortsTag;

HWY_INLINE Sixteen multiplyAddToOdd(Sixteen a, Sixteen b, Sixteen c) {
  const Sixteen below{_mm512_fmadd_round_ps(a.raw, b.raw, c.raw, _MM_FROUND_TO_NEG_INF | _MM_FROUND_NO_EXC)};
  const Sixteen above{_mm512_fmadd_round_ps(a.raw, b.raw, c.raw, _MM_FROUND_TO_POS_INF | _MM_FROUND_NO_EXC)};
  const auto isOdd = hn::TestBit(hn::BitCast(sixteenWordsTag, below), hn::Set(sixteenWordsTag, 1));
  return hn::IfThenElse(hn::RebindMask(sixteenTag, isOdd), below, above);
}
// NOLINTEND(portability-simd-intrinsics)

/// The factors of two groups.
template <class Format, GroupShape shape>
HWY_INLINE Sixteen loadSixteen(const std::byte* lower, const std::byte* upper) {
  const auto shorts = shape == GroupShape::broadcast
                          ? hn::ConcatUpperLower(sixteenShortsTag, hn::Set(sixteenShortsTag, *as<uint16_t>(upper)),
                                                 hn::Set(sixteenShortsTag, *as<uint16_t>(lower)))
                          : hn::Combine(sixteenShortsTag, hn::LoadU(shortTag, as<uint16_t>(upper)),
                                        hn::LoadU(shortTag, as<uint16_t>(lower)));
  if constexpr (std::is_same_v<Format, HalfFormat>) {
    return hn::PromoteTo(sixteenTag, hn::BitCast(hn::FixedTag<hwy::float16_t, 16>(), shorts));
  } else {
    return hn::BitCast(sixteenTag, hn::ShiftLeft<16>(hn::PromoteTo(sixteenWordsTag, shorts)));
  }
}

template <class Format>
HWY_INLINE Sixteen roundSixteen(Sixteen sum) {
  if constexpr (std::is_same_v<Format, HalfFormat>) {
    return hn::PromoteTo(sixteenTag, hn::DemoteTo(hn::FixedTag<hwy::float16_t, 16>(), sum));
  } else {
    return InBfloats::rounded(sum);
  }
}

/// Each sum waits for its own rounding, so several warps take their terms side by side.
template <class Format, class Sum, GroupShape shapeA, GroupShape shapeB, size_t warps>
HWY_INLINE void addNarrowTerms(uint32_t* result, const uint32_t* addend, std::span<const Factors> terms,
                               const uint32_t* a, const uint32_t* b) {
  std::array<Sixteen, 2 * warps> sums;
  WARPCOUNT_EACH_VECTOR(i, sums)
  sums[i] = hn::Combine(sixteenTag, Sum::enter(addend + 16 * i + lanesPerGroup), Sum::enter(addend + 16 * i));
  for (const Factors& term : terms) {
    WARPCOUNT_EACH_VECTOR(i, sums) {
      const Sixteen x = loadSixteen<Format, shapeA>(term.a + a[2 * i], term.a + a[2 * i + 1]);
      const Sixteen y = loadSixteen<Format, shapeB>(term.b + b[2 * i], term.b + b[2 * i + 1]);
      sums[i] = roundSixteen<Format>(multiplyAddToOdd(x, y, sums[i]));
    }
  }
  WARPCOUNT_EACH_VECTOR(i, sums) {
    Sum::leave(hn::LowerHalf(sums[i]), result + 16 * i);
    Sum::leave(hn::UpperHalf(floatTag, sums[i]), result + 16 * i + lanesPerGroup);
  }
}

template <class Format, class Sum, GroupShape shapeA, GroupShape shapeB>
HWY_INLINE void addNarrowTerms(void* result, const void* addend, std::span<const Factors> terms, const Footprint& a,
                               const Footprint& b) {
  for (uint32_t left = a.lanes.warps(); left != 0;) {
    const size_t warp = std::countr_zero(left), lane = warp * lanesPerWarp, group = warp * groupsPerWarp;
    const bool hasFour = (left >> warp & 15) == 15;
    left -= (hasFour ? 15U : 1U) << warp;
    auto* into = static_cast<uint32_t*>(result) + lane;
    const auto* from = static_cast<const uint32_t*>(addend) + lane;
    const uint32_t *ofA = &a.groupOffsets[group], *ofB = &b.groupOffsets[group];
    hasFour ? addNarrowTerms<Format, Sum, shapeA, shapeB, 4>(into, from, terms, ofA, ofB)
            : addNarrowTerms<Format, Sum, shapeA, shapeB, 1>(into, from, terms, ofA, ofB);
  }
}
#endif

template <class Format, class Sum, GroupShape shapeA, GroupShape shapeB>
HWY_FLATTEN void productLoop(void* result, const void* addend, std::span<const Factors> terms, const Footprint& a,
                             const Footprint& b) {
#if HWY_TARGET == HWY_AVX3
  if constexpr (std::is_base_of_v<InHalves, Sum> || std::is_base_of_v<InBfloats, Sum>)
    return addNarrowTerms<Format, Sum, shapeA, shapeB>(result, addend, terms, a, b);
#endif
  if constexpr (sizeof(typename Format::Element) == 4) {
    if (terms.size() == 1)
      return addTerms<Format, Sum, shapeA, shapeB>(result, addend, std::array{terms.front()}, a, b);
  }
  addTerms<Format, Sum, shapeA, shapeB>(result, addend, terms, a, b);
}

template <class Format, class Sum>
ProductLoop productLoopOf(const Footprint& a, const Footprint& b) {
  constexpr GroupShape same = GroupShape::broadcast, run = GroupShape::contiguous;
  if (a.commonShape == GroupShape::scattered || b.commonShape == GroupShape::scattered) return nullptr;
  if (a.commonShape == same)
    return b.commonShape == same ? productLoop<Format, Sum, same, same> : productLoop<Format, Sum, same, run>;
  return b.commonShape == same ? productLoop<Format, Sum, run, same> : productLoop<Format, Sum, run, run>;
}

ProductLoop productLoopFor(passes::DotProduct::Kind kind, const Footprint& a, const Footprint& b) {
  using Kind = passes::DotProduct::Kind;
  switch (kind) {
    case Kind::f32: return productLoopOf<PlainFormat<float, 8>, SingleSum<true>>(a, b);
    case Kind::f32RoundedTwice: return productLoopOf<PlainFormat<float, 8>, SingleSum<false>>(a, b);
    case Kind::f64: return productLoopOf<PlainFormat<double, 4>, DoubleSum>(a, b);
    case Kind::f16: return productLoopOf<HalfFormat, NarrowSum<InHalves>>(a, b);
    case Kind::bf16: return productLoopOf<BfloatFormat, NarrowSum<InBfloats>>(a, b);
    case Kind::f16ToF32: return productLoopOf<HalfFormat, SingleSum<true>>(a, b);
    case Kind::bf16ToF32: return productLoopOf<BfloatFormat, SingleSum<true>>(a, b);
    case Kind::s8: return productLoopOf<ByteFormat<int8_t>, IntegerSum>(a, b);
    case Kind::u8: return productLoopOf<ByteFormat<uint8_t>, IntegerSum>(a, b);
  }
  return nullptr;
}
#else
ProductLoop productLoopFor(passes::DotProduct::Kind /*kind*/, const Footprint& /*a*/, const Footprint& /*b*/) {
  return nullptr;
}
#endif

constexpr ProductLoops productLoops = {productLoopFor};

}  // namespace
}  // namespace wc::exec::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace wc::exec {
const AtEachLevel<ProductLoops> productLoopsAt = WARPCOUNT_AT_EACH_LEVEL(productLoops);
}
#endif
