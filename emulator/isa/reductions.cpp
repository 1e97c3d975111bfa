#include "emulator/isa/reductions.hpp"

#include "emulator/isa/decoder.hpp"
#include "emulator/isa/half.hpp"
#include "emulator/isa/integer.hpp"
#include "emulator/isa/logic.hpp"

namespace wc::isa {
namespace {

uint32_t incrementUpTo(uint32_t old, uint32_t limit) { return old >= limit ? 0 : old + 1; }

uint32_t decrementFrom(uint32_t old, uint32_t limit) { return old == 0 || old > limit ? limit : old - 1; }

template <auto onHalves>
uint32_t accumulateHalves(uint32_t old, uint32_t value) {
  return onHalves(old, value, 0);
}

template <auto function>
Scalar updateOfHalves(Type type) {
  if (type == Type::f16) return scalar<accumulateHalves<onHalf<function>>>;
  if (type == Type::bf16) return scalar<accumulateHalves<onBfloat<function>>>;
  if (type == Type::f16x2) return scalar<accumulateHalves<onPair<onHalf<function>>>>;
  return scalar<accumulateHalves<onPair<onBfloat<function>>>>;
}

Scalar updateOfFloats(Reduction reduction, Type type) {
  if (ptx::bytesOf(type) > 2 && !isPacked(type)) {
    return reduction == Reduction::add ? forType<floatAdd<float>, floatAdd<double>>(type).function : nullptr;
  }
  if (reduction == Reduction::add) return updateOfHalves<halfAdd>(type);
  if (reduction == Reduction::min) return updateOfHalves<halfMinimum>(type);
  return reduction == Reduction::max ? updateOfHalves<halfMaximum>(type) : nullptr;
}

}  // namespace

Reduction reductionOf(const Decoder& d) {
  const auto place = d.which({"add", "min", "max", "inc", "dec", "and", "or", "xor"});
  return place ? Reduction(*place + 1) : Reduction::copy;
}

Scalar updateOf(Reduction reduction, Type type) {
  if (isFloating(type)) return updateOfFloats(reduction, type);
  if (ptx::bytesOf(type) < 4) return nullptr;
  switch (reduction) {
    case Reduction::add: return forType<add<uint32_t>, add<uint64_t>>(type).function;
    case Reduction::min:
      return forType<minimum<uint32_t>, minimum<int32_t>, minimum<uint64_t>, minimum<int64_t>>(type).function;
    case Reduction::max:
      return forType<maximum<uint32_t>, maximum<int32_t>, maximum<uint64_t>, maximum<int64_t>>(type).function;
    case Reduction::inc: return type == Type::u32 ? scalar<incrementUpTo> : nullptr;
    case Reduction::dec: return type == Type::u32 ? scalar<decrementFrom> : nullptr;
    case Reduction::bitAnd: return forType<bitAnd<uint32_t>, bitAnd<uint64_t>>(type).function;
    case Reduction::bitOr: return forType<bitOr<uint32_t>, bitOr<uint64_t>>(type).function;
    case Reduction::bitXor: return forType<bitXor<uint32_t>, bitXor<uint64_t>>(type).function;
    case Reduction::copy: break;
  }
  return nullptr;
}

}  // namespace wc::isa
