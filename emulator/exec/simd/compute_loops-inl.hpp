// Vector loops for the common meanings. Highway includes this file once for each CPU level.
//
// A loop is the meaning itself, inlined and left to the compiler's vectorizer: there is no second definition to keep
// in step. To speed up an instruction, add its meaning to the list at the bottom.
#if defined(WARPCOUNT_COMPUTE_LOOPS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef WARPCOUNT_COMPUTE_LOOPS_INL
#undef WARPCOUNT_COMPUTE_LOOPS_INL
#else
#define WARPCOUNT_COMPUTE_LOOPS_INL
#endif

#include <unordered_map>

#include <hwy/highway.h>

#include "emulator/exec/simd/lane_loops.hpp"
#include "emulator/exec/simd/vectorize.hpp"
#include "emulator/isa/approximate.hpp"
#include "emulator/isa/bit_field.hpp"
#include "emulator/isa/compare.hpp"
#include "emulator/isa/convert.hpp"
#include "emulator/isa/floating.hpp"
#include "emulator/isa/integer.hpp"
#include "emulator/isa/logic.hpp"

HWY_BEFORE_NAMESPACE();
namespace wc::exec::HWY_NAMESPACE {

/// One warp of a row, read as the type that a meaning wants.
template <class T>
struct WarpRow {
  const LaneOf<T>* lanes;

  HWY_INLINE WarpRow(const void* row, size_t warp) : lanes(static_cast<const LaneOf<T>*>(row) + warp * lanesPerWarp) {}
  HWY_INLINE T operator[](size_t lane) const { return isa::fromBits<T>(lanes[lane]); }
};

template <>
struct WarpRow<bool> {
  uint32_t word;

  HWY_INLINE WarpRow(const void* row, size_t warp) : word(static_cast<const uint32_t*>(row)[warp]) {}
  HWY_INLINE bool operator[](size_t lane) const { return (word & bitOfLane[lane]) != 0; }
};

template <auto meaning, class... Rows>
HWY_INLINE void computeWarp(void* result, size_t warp, const Rows... sources) {
  using Result = typename isa::Signature<decltype(meaning)>::Result;
  if constexpr (std::is_same_v<Result, bool>) {
    uint32_t word = 0;
    WARPCOUNT_EACH_LANE(lane) word |= bitOfLane[lane] & (0U - static_cast<uint32_t>(meaning(sources[lane]...)));
    static_cast<uint32_t*>(result)[warp] = word;
  } else {
    auto* lanes = static_cast<LaneOf<Result>*>(result) + warp * lanesPerWarp;
    WARPCOUNT_EACH_LANE(lane) lanes[lane] = static_cast<LaneOf<Result>>(isa::toBits(meaning(sources[lane]...)));
  }
}

template <auto meaning, size_t source>
using SourceRow = WarpRow<typename isa::Signature<decltype(meaning)>::template Parameter<source>>;

template <auto meaning>
HWY_FLATTEN void computeLoop(void* result, const void* a, [[maybe_unused]] const void* b,
                             [[maybe_unused]] const void* c, uint32_t warps) {
  constexpr size_t sources = isa::Signature<decltype(meaning)>::sources;
  for (const size_t warp : SetBits(warps)) {
    const SourceRow<meaning, 0> first(a, warp);
    if constexpr (sources == 1) {
      computeWarp<meaning>(result, warp, first);
    } else if constexpr (sources == 2) {
      computeWarp<meaning>(result, warp, first, SourceRow<meaning, 1>(b, warp));
    } else {
      computeWarp<meaning>(result, warp, first, SourceRow<meaning, 1>(b, warp), SourceRow<meaning, 2>(c, warp));
    }
  }
}

/// Logic on predicates takes a warp at a time, as the same logic on words.
template <auto onWords>
void predicateLoop(void* result, const void* a, const void* b, const void* /*c*/, uint32_t warps) {
  constexpr bool binary = isa::Signature<decltype(onWords)>::sources == 2;
  for (const size_t warp : SetBits(warps)) {
    const uint32_t first = static_cast<const uint32_t*>(a)[warp];
    const uint32_t second = binary ? static_cast<const uint32_t*>(b)[warp] : 0;
    static_cast<uint32_t*>(result)[warp] = static_cast<uint32_t>(isa::scalar<onWords>(first, second, 0, 0, {}));
  }
}

class ComputeLoops {
 public:
  ComputeLoops() {
    using namespace isa;
    addPredicateLogic<copy<bool>, copy<uint32_t>>();
    addPredicateLogic<bitNot<bool>, bitNot<uint32_t>>();
    addPredicateLogic<bitAnd<bool>, bitAnd<uint32_t>>();
    addPredicateLogic<bitOr<bool>, bitOr<uint32_t>>();
    addPredicateLogic<bitXor<bool>, bitXor<uint32_t>>();
    addIntegers<uint32_t, int32_t>();
    addIntegers<uint64_t, int64_t>();
    addFloats<float>();
    addFloats<double>();
    addAll<multiplyWide<uint32_t>, multiplyWide<int32_t>, multiplyThenAdd>();
    addAll<convert<uint64_t, uint32_t>, convert<uint64_t, int32_t>, convert<uint32_t, uint64_t>>();
    addAll<convert<float, int32_t>, convert<float, uint32_t>, convert<float, double>, convert<double, float>>();
    addAll<convert<uint32_t, uint16_t>, convert<uint32_t, uint8_t>, convert<uint32_t, int16_t>,
           convert<uint32_t, int8_t>>();
    addAll<truncate<int32_t, float>, truncate<uint32_t, float>, join<uint32_t>, join<uint16_t>, upperWord>();
    addAll<multiplyHigh<uint32_t>, multiplyHigh<int32_t>, absolute<int32_t>, funnelLeft, funnelRight>();
    addAll<floatMinimum<float>, floatMaximum<float>, saturate<float>, flush<float>, reciprocal<float>,
           squareRoot<float>>();
    addAll<roundToEven<float>, roundTowardZero<float>, roundDown<float>, powerOfTwo, powerOfTwoFlushing>();
    addAll<addFlushing, subtractFlushing, multiplyFlushing, fusedMultiplyAddFlushing, fusedMultiplyAddDown>();
  }

  ComputeLoop find(isa::Scalar meaning) const {
    const auto found = loops_.find(meaning);
    return found == loops_.end() ? nullptr : found->second;
  }

 private:
  template <auto... meanings>
  void addAll() {
    (add(isa::scalar<meanings>, computeLoop<meanings>), ...);
  }

  template <auto meaning, auto onWords>
  void addPredicateLogic() {
    add(isa::scalar<meaning>, predicateLoop<onWords>);
  }

  template <class U, class S>
  void addIntegers() {
    using namespace isa;
    addAll<copy<U>, select<U>, isa::add<U>, subtract<U>, negate<U>, multiplyLow<U>, multiplyAddLow<U>>();
    addAll<bitAnd<U>, bitOr<U>, bitXor<U>, bitNot<U>, shiftLeft<U>, shiftRight<U>, shiftRight<S>>();
    addAll<equal<U>, notEqual<U>, less<U>, less<S>, lessOrEqual<U>, lessOrEqual<S>>();
    addAll<minimum<U>, minimum<S>, maximum<U>, maximum<S>>();
  }

  template <class F>
  void addFloats() {
    using namespace isa;
    addAll<floatAdd<F>, floatSubtract<F>, floatMultiply<F>, floatDivide<F>, fusedMultiplyAdd<F>>();
    addAll<equal<F>, notEqual<F>, less<F>, lessOrEqual<F>, lessOrUnordered<F>, lessEqualOrUnordered<F>>();
  }

  HWY_NOINLINE void add(isa::Scalar meaning, ComputeLoop loop) { loops_[meaning] = loop; }

  std::unordered_map<isa::Scalar, ComputeLoop> loops_;
};

inline ComputeLoop computeLoopFor(isa::Scalar meaning) {
  static const ComputeLoops loops;
  return loops.find(meaning);
}

}  // namespace wc::exec::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
