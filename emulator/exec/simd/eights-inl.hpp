// Vectors of eight words, and the CPU's own conversions to and from them. AVX-512 uses the same vectors as AVX2, since
// groups and tiles are eight wide. Highway includes this file once for each CPU level.
//
// Tests hold these conversions to those of isa/rounding.hpp, from which they differ only in which NaN they give.
#if defined(WARPCOUNT_EIGHTS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef WARPCOUNT_EIGHTS_INL
#undef WARPCOUNT_EIGHTS_INL
#else
#define WARPCOUNT_EIGHTS_INL
#endif

#include <hwy/highway.h>

#include "emulator/exec/simd/levels.hpp"
#include "emulator/isa/rounding.hpp"

HWY_BEFORE_NAMESPACE();
namespace wc::exec::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

#if WARPCOUNT_WIDE_LEVEL
inline constexpr hn::FixedTag<float, 8> floatTag;
inline constexpr hn::FixedTag<uint32_t, 8> wordTag;
inline constexpr hn::FixedTag<int32_t, 8> integerTag;
inline constexpr hn::FixedTag<uint16_t, 8> shortTag;
inline constexpr hn::FixedTag<hwy::float16_t, 8> halfTag;

using Floats = hn::Vec256<float>;
using Words = hn::Vec256<uint32_t>;
using Integers = hn::Vec256<int32_t>;
using Shorts = hn::Vec128<uint16_t>;

HWY_INLINE Words bitsOf(Floats floats) { return hn::BitCast(wordTag, floats); }
HWY_INLINE Floats floatsOf(Words words) { return hn::BitCast(floatTag, words); }

HWY_INLINE Floats fromHalves(Shorts halves) { return hn::PromoteTo(floatTag, hn::BitCast(halfTag, halves)); }
HWY_INLINE Floats fromBfloats(Shorts bfloats) { return floatsOf(hn::ShiftLeft<16>(hn::PromoteTo(wordTag, bfloats))); }
HWY_INLINE Shorts toHalves(Floats floats) { return hn::BitCast(shortTag, hn::DemoteTo(halfTag, floats)); }

/// Eight halves of a row that has so many in each word.
template <size_t perLane>
HWY_INLINE Floats widenHalves(const uint32_t* words) {
  return fromHalves(perLane == 1 ? hn::TruncateTo(shortTag, hn::LoadU(wordTag, words))
                                 : hn::Load(shortTag, reinterpret_cast<const uint16_t*>(words)));
}

/// `bits`, but the format's one NaN wherever `values` has any.
HWY_INLINE Words withCanonicalNan(Floats values, Words bits, isa::FloatFormat format) {
  return hn::IfThenElse(hn::RebindMask(wordTag, hn::IsNaN(values)), hn::Set(wordTag, format.canonicalNan()), bits);
}

HWY_INLINE Words halfBitsOf(Floats values) {
  return withCanonicalNan(values, hn::PromoteTo(wordTag, toHalves(values)), isa::halfFormat);
}

HWY_INLINE Words singleBitsOf(Floats values) { return withCanonicalNan(values, bitsOf(values), isa::singleFormat); }
#endif

}  // namespace wc::exec::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
