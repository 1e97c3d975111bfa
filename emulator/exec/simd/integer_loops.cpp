// The meanings on integers and predicates that have vector loops.
#include "emulator/exec/simd/levels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "emulator/exec/simd/integer_loops.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "emulator/exec/simd/compute_loop-inl.hpp"
#include "emulator/isa/bit_field.hpp"
#include "emulator/isa/compare.hpp"
#include "emulator/isa/convert.hpp"
#include "emulator/isa/integer.hpp"
#include "emulator/isa/logic.hpp"

HWY_BEFORE_NAMESPACE();
namespace wc::exec::HWY_NAMESPACE {
namespace {

using namespace isa;

/// Logic on predicates takes a warp at a time, as the same logic on words.
template <auto onWords>
void predicateLoop(void* result, const void* a, const void* b, const void* /*c*/, uint32_t warps, Mode /*mode*/) {
  constexpr bool binary = Signature<decltype(onWords)>::sources == 2;
  for (const size_t warp : SetBits(warps)) {
    const uint32_t first = static_cast<const uint32_t*>(a)[warp];
    const uint32_t second = binary ? static_cast<const uint32_t*>(b)[warp] : 0;
    static_cast<uint32_t*>(result)[warp] = static_cast<uint32_t>(scalar<onWords>(first, second, 0, 0, {}));
  }
}

constexpr std::array<LoopOfMeaning, 5> predicateLogic = {{{scalar<copy<bool>>, predicateLoop<copy<uint32_t>>},
                                                          {scalar<bitNot<bool>>, predicateLoop<bitNot<uint32_t>>},
                                                          {scalar<bitAnd<bool>>, predicateLoop<bitAnd<uint32_t>>},
                                                          {scalar<bitOr<bool>>, predicateLoop<bitOr<uint32_t>>},
                                                          {scalar<bitXor<bool>>, predicateLoop<bitXor<uint32_t>>}}};

/// What does not depend on the bits above, and so serves narrower types too.
template <class U>
constexpr auto modular() {
  return loopsOf<copy<U>, isa::select<U>, add<U>, subtract<U>, negate<U>, multiplyLow<U>, multiplyAddLow<U>, bitAnd<U>,
                 bitOr<U>, bitXor<U>, bitNot<U>>();
}

template <class U, class S>
constexpr auto ordered() {
  return joined(twoLoopsOf<shiftLeft<U>, shiftRight<U>, shiftRight<S>>(),
                loopsOf<equal<U>, notEqual<U>, less<U>, less<S>, lessOrEqual<U>, lessOrEqual<S>, minimum<U>, minimum<S>,
                        maximum<U>, maximum<S>>());
}

template <class T>
constexpr auto wordArithmetic() {
  return loopsOf<multiplyWide<T>, multiplyAddWide<T>, multiplyHigh<T>, divide<T>, isa::remainder<T>, extractField<T>,
                 dotProduct4<T, T>, convert<uint64_t, T>>();
}

constexpr auto list = joined(
    predicateLogic, modular<uint32_t>(), modular<uint64_t>(), ordered<uint16_t, int16_t>(),
    ordered<uint32_t, int32_t>(), ordered<uint64_t, int64_t>(), wordArithmetic<uint32_t>(), wordArithmetic<int32_t>(),
    loopsOf<multiplyWide<uint16_t>, multiplyWide<int16_t>, multiplyHigh<uint16_t>, multiplyHigh<uint64_t>,
            multiplyHigh<int64_t>, absolute<int32_t>>(),
    twoLoopsOf<xorShiftedRight>(),
    loopsOf<funnelLeft, funnelRight, permuteBytes, lookUpBits, populationCount<uint32_t>, leadingZeros<uint32_t>>(),
    loopsOf<convert<uint32_t, uint64_t>, convert<uint32_t, uint16_t>, convert<uint32_t, uint8_t>,
            convert<uint32_t, int16_t>, convert<uint32_t, int8_t>, convert<uint64_t, uint16_t>,
            convert<uint64_t, uint8_t>>(),
    loopsOf<join<uint32_t>, join<uint16_t>, join<uint8_t>, upperWord>());
constexpr std::span<const LoopOfMeaning> integerLoops = list;

}  // namespace
}  // namespace wc::exec::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace wc::exec {
const AtEachLevel<std::span<const LoopOfMeaning>> integerLoopsAt = WARPCOUNT_AT_EACH_LEVEL(integerLoops);
}
#endif
