// The meanings on floats of every size that have vector loops.
#include "emulator/exec/simd/levels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "emulator/exec/simd/float_loops.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "emulator/exec/simd/compute_loop-inl.hpp"
#include "emulator/exec/simd/eights-inl.hpp"
#include "emulator/isa/compare.hpp"
#include "emulator/isa/convert.hpp"
#include "emulator/isa/half.hpp"

HWY_BEFORE_NAMESPACE();
namespace wc::exec::HWY_NAMESPACE {
namespace {

using namespace isa;

template <class F>
constexpr auto arithmetic() {
  return loopsOf<floatAdd<F>, floatSubtract<F>, floatMultiply<F>, floatDivide<F>, reciprocal<F>, squareRoot<F>,
                 reciprocalRoot<F>, floatMinimum<F>, floatMaximum<F>, copySign<F>>();
}

template <class F>
constexpr auto comparisons() {
  return loopsOf<equal<F>, notEqual<F>, less<F>, lessOrEqual<F>, lessOrUnordered<F>, lessEqualOrUnordered<F>,
                 lessOrGreater<F>, equalOrUnordered<F>, unordered<F>, ordered<F>>();
}

template <class F>
constexpr auto conversions() {
  return loopsOf<convert<F, int32_t>, convert<F, uint32_t>, convert<F, int64_t>, convert<F, uint64_t>,
                 truncate<int32_t, F>, truncate<uint32_t, F>, roundToEven<F>, roundTowardZero<F>, roundDown<F>,
                 roundUp<F>>();
}

template <auto... onOne>
constexpr auto singlyAndInPairs() {
  return loopsOf<onOne..., onPair<onOne>...>();
}

#if WARPCOUNT_WIDE_LEVEL
/// Every expf has one. For a whole workgroup it pays to switch the CPU's rounding, around a call that cannot be moved.
void fusedMultiplyAddDownLoop(void* result, const void* a, const void* b, const void* c, uint32_t warps, Mode mode) {
  const volatile ComputeLoop nearest = computeLoop<fusedMultiplyAdd<float>>;
  const uint32_t usual = _mm_getcsr();
  _mm_setcsr(usual | _MM_ROUND_DOWN);
  nearest(result, a, b, c, warps, mode);
  _mm_setcsr(usual);
}
constexpr std::array<LoopOfMeaning, 1> directed = {{{scalar<fusedMultiplyAddDown>, fusedMultiplyAddDownLoop}}};

/// As onHalf and onPair, with the CPU's own conversions around the function.
template <auto function, size_t perLane>
HWY_FLATTEN void halfLoop(void* result, const void* a, const void* b, const void* c, uint32_t warps, Mode /*mode*/) {
  constexpr size_t wordsPerVector = lanesPerGroup / perLane;
  for (const size_t warp : SetBits(warps)) {
    for (size_t first = warp * lanesPerWarp; first < (warp + 1) * lanesPerWarp; first += wordsPerVector) {
      alignas(32) float x[lanesPerGroup], y[lanesPerGroup], z[lanesPerGroup];
      hn::Store(widenHalves<perLane>(static_cast<const uint32_t*>(a) + first), floatTag, x);
      hn::Store(widenHalves<perLane>(static_cast<const uint32_t*>(b) + first), floatTag, y);
      hn::Store(widenHalves<perLane>(static_cast<const uint32_t*>(c) + first), floatTag, z);
      WARPCOUNT_ONE_VECTOR
      for (size_t i = 0; i < lanesPerGroup; ++i) x[i] = canonical(function(x[i], y[i], z[i]));
      const Shorts halves = toHalves(hn::Load(floatTag, x));
      uint32_t* words = static_cast<uint32_t*>(result) + first;
      perLane == 1 ? hn::Store(hn::PromoteTo(wordTag, halves), wordTag, words)
                   : hn::Store(halves, shortTag, reinterpret_cast<uint16_t*>(words));
    }
  }
}

template <auto... functions>
constexpr std::array<LoopOfMeaning, 2 * sizeof...(functions)> onHalves() {
  return {{{scalar<onHalf<functions>>, halfLoop<functions, 1>}...,
           {scalar<onPair<onHalf<functions>>>, halfLoop<functions, 2>}...}};
}

/// The CPU's conversion quiets a signalling NaN, so a warp that has any takes the meaning itself.
void fromHalfLoop(void* result, const void* a, const void* b, const void* c, uint32_t warps, Mode mode) {
  for (const size_t warp : SetBits(warps)) {
    std::array<Floats, groupsPerWarp> floats;
    HWY_UNROLL(4)
    for (size_t group = 0; group < groupsPerWarp; ++group)
      floats[group] = widenHalves<1>(static_cast<const uint32_t*>(a) + warp * lanesPerWarp + group * lanesPerGroup);
    if (!hn::AllFalse(floatTag, hn::IsNaN((floats[0] + floats[1]) + (floats[2] + floats[3])))) {
      computeLoop<fromHalf>(result, a, b, c, 1U << warp, mode);
      continue;
    }
    HWY_UNROLL(4)
    for (size_t group = 0; group < groupsPerWarp; ++group)
      hn::Store(bitsOf(floats[group]), wordTag,
                static_cast<uint32_t*>(result) + warp * lanesPerWarp + group * lanesPerGroup);
  }
}

void toHalfLoop(void* result, const void* a, const void* /*b*/, const void* /*c*/, uint32_t warps, Mode /*mode*/) {
  for (const size_t warp : SetBits(warps)) {
    HWY_UNROLL(4)
    for (size_t inWarp = 0; inWarp < lanesPerWarp; inWarp += lanesPerGroup) {
      const size_t first = warp * lanesPerWarp + inWarp;
      hn::Store(halfBitsOf(floatsOf(hn::Load(wordTag, static_cast<const uint32_t*>(a) + first))), wordTag,
                static_cast<uint32_t*>(result) + first);
    }
  }
}

constexpr std::array<LoopOfMeaning, 2> halfConversions = {
    {{scalar<fromHalf>, fromHalfLoop}, {scalar<singleToHalf>, toHalfLoop}}};
#else
constexpr auto halfConversions = loopsOf<fromHalf, singleToHalf>();

template <auto... functions>
constexpr auto onHalves() {
  return singlyAndInPairs<onHalf<functions>...>();
}

constexpr auto directed = loopsOf<fusedMultiplyAddDown>();
#endif

/// Without the CPU's own instruction, one lane's fma is a call into the C library.
template <auto meaning>
HWY_FLATTEN uint64_t oneMultiplyAdd(uint64_t a, uint64_t b, uint64_t c, uint64_t /*d*/, Mode /*mode*/) {
  using F = typename Signature<decltype(meaning)>::Result;
  return toBits(meaning(fromBits<F>(a), fromBits<F>(b), fromBits<F>(c)));
}

template <auto... meanings>
constexpr std::array<LoopOfMeaning, sizeof...(meanings)> multiplyAdds = {
    {{scalar<meanings>, computeLoop<meanings>, oneMultiplyAdd<meanings>}...}};

constexpr auto list = joined(
    multiplyAdds<fusedMultiplyAdd<float>, looseMultiplyAdd, fusedMultiplyAdd<double>>,
    loopsOf<looseAdd, looseSubtract, looseMultiply>(), arithmetic<float>(), arithmetic<double>(), comparisons<float>(),
    comparisons<double>(), conversions<float>(), conversions<double>(), directed,
    loopsOf<multiplyThenAdd, saturate<float>, flush<float>, convert<float, double>, convert<double, float>>(),
    loopsOf<addFlushing, subtractFlushing, multiplyFlushing, fusedMultiplyAddFlushing, divideFlushing, invertFlushing,
            squareRootFlushing, addTowardZero>(),
    loopsOf<powerOfTwo, powerOfTwoFlushing, binaryLogarithm, sine, cosine, hyperbolicTangent, reciprocalFlushing,
            divideQuickly, onUpperWord<reciprocal<double>>, onUpperWord<reciprocalRoot<double>>>(),
    halfConversions,
    loopsOf<fromBfloat, singleToBfloat, singleToTf32<Rounding::nearestAway>, singleToTf32<Rounding::nearestEven>>(),
    onHalves<halfAdd, halfSubtract, halfMultiply, halfMultiplyAdd, halfNegate, halfAbsolute, halfMinimum, halfMaximum,
             halfPowerOfTwo>(),
    singlyAndInPairs<onBfloat<halfAdd>, onBfloat<halfSubtract>, onBfloat<halfMultiply>, onBfloat<halfMultiplyAdd>,
                     onBfloat<halfNegate>, onBfloat<halfAbsolute>, onBfloat<halfMinimum>, onBfloat<halfMaximum>>());
constexpr std::span<const LoopOfMeaning> floatLoops = list;

}  // namespace
}  // namespace wc::exec::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace wc::exec {
const AtEachLevel<std::span<const LoopOfMeaning>> floatLoopsAt = WARPCOUNT_AT_EACH_LEVEL(floatLoops);
}
#endif
