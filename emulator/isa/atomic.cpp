// Atomics and fences.
#include "emulator/isa/atomic.hpp"

#include "emulator/isa/decoder.hpp"
#include "emulator/isa/floating.hpp"
#include "emulator/isa/integer.hpp"
#include "emulator/isa/logic.hpp"
#include "emulator/isa/table.hpp"

namespace wc::isa {
namespace {

uint32_t incrementUpTo(uint32_t old, uint32_t limit) { return old >= limit ? 0 : old + 1; }

uint32_t decrementFrom(uint32_t old, uint32_t limit) { return old == 0 || old > limit ? limit : old - 1; }

uint16_t accumulateHalf(uint16_t old, uint16_t value) { return toHalf(double{fromHalf(old)} + fromHalf(value)); }

uint16_t accumulateBfloat(uint16_t old, uint16_t value) {
  return toBfloat(sumRoundedToOdd(fromBfloat(old), fromBfloat(value)));
}

template <auto accumulate>
uint32_t accumulatePair(uint32_t old, uint32_t value) {
  return uint32_t{accumulate(old >> 16, value >> 16)} << 16 | accumulate(old & 0xffff, value & 0xffff);
}

template <auto... updates>
Scalar updateFor(Type type) {
  return forType<updates...>(type).function;
}

Scalar atomicAdder(Type type) {
  switch (type) {
    case Type::f16: return scalar<accumulateHalf>;
    case Type::bf16: return scalar<accumulateBfloat>;
    case Type::f16x2: return scalar<accumulatePair<accumulateHalf>>;
    case Type::bf16x2: return scalar<accumulatePair<accumulateBfloat>>;
    default: return updateFor<add<uint32_t>, add<uint64_t>, floatAdd<float>, floatAdd<double>>(type);
  }
}

Scalar atomicUpdate(const Decoder& d) {
  const Type type = d.type();
  if (d.has("add")) return atomicAdder(type);
  if (d.has("inc")) return scalar<incrementUpTo>;
  if (d.has("dec")) return scalar<decrementFrom>;
  if (d.has("min")) return updateFor<minimum<uint32_t>, minimum<int32_t>, minimum<uint64_t>, minimum<int64_t>>(type);
  if (d.has("max")) return updateFor<maximum<uint32_t>, maximum<int32_t>, maximum<uint64_t>, maximum<int64_t>>(type);
  if (d.has("and")) return updateFor<bitAnd<uint32_t>, bitAnd<uint64_t>>(type);
  if (d.has("or")) return updateFor<bitOr<uint32_t>, bitOr<uint64_t>>(type);
  if (d.has("xor")) return updateFor<bitXor<uint32_t>, bitXor<uint64_t>>(type);
  if (d.has("exch")) return updateFor<exchange<uint32_t>, exchange<uint64_t>>(type);
  return updateFor<compareAndSwap<uint16_t>, compareAndSwap<uint32_t>, compareAndSwap<uint64_t>>(type);
}

AtomicKind atomicKind(const Decoder& d) {
  if (d.has("cas")) return AtomicKind::compareAndSwap;
  if (d.has("exch")) return AtomicKind::exchange;
  if (d.which({"min", "max"})) return AtomicKind::extreme;
  return d.which({"and", "or", "xor"}) ? AtomicKind::bitwise : AtomicKind::arithmetic;
}

/// atom, and red, which is atom without a result.
void lowerAtomic(Decoder& d) {
  const Type type = d.type();
  const size_t first = d.name() == "atom" ? 1 : 0;
  Atomic atomic{.kind = atomicKind(d),
                .address = d.address(d[first], d.space()),
                .bytes = uint8_t(ptx::bytesOf(type)),
                .update = atomicUpdate(d),
                .b = d.source(d[first + 1], type),
                .order = d.order(Order::relaxed),
                .scope = d.scope(Scope::gpu)};
  if (atomic.address.space == Space::constant || atomic.address.space == Space::param) {
    d.refuse(d[first], "an atomic needs global or shared memory");
  }
  if (d.has("cas")) atomic.c = d.source(d[3], type);
  if (first == 1 && d[0].kind != Operand::Kind::sink) atomic.result = d.result(d[0], type);
  if (type == Type::f32) atomic.globalUpdate = scalar<addFlushing>;  // Shared memory keeps subnormals.
  d.work().inexact = isFloating(type);  // The order of the additions is the GPU's to choose.
  d.emit(atomic);
}

void lowerFence(Decoder& d) { d.emit(Fence{Fence::Kind::memory, d.order(Order::acquireRelease), d.scope(Scope::gpu)}); }

void lowerMembar(Decoder& d) { d.emit(Fence{Fence::Kind::memory, Order::sequential, d.scope(Scope::gpu)}); }

/// No byte of ours has two addresses, so there are no aliases to order.
void lowerAliasFence(Decoder& /*d*/) {}

constexpr ModifierSet atomicSets[] = {
    {"sem", "relaxed|acquire|release|acq_rel"}, {"redsem", "relaxed|release"},
    {"space", "global|shared|shared::cta"},     {"hint", "L2::cache_hint"},
    {"narrow", "f16|f16x2|bf16|bf16x2"},
};

// clang-format off
constexpr Row atomicRows[] = {
    {"atom{.sem}{.scope}{.space}.and|or|xor|exch{.hint}.b32|b64 d, [a], b{, policy}", lowerAtomic},
    {"atom{.sem}{.scope}{.space}.cas.bits d, [a], b, c",                              lowerAtomic},
    {"atom{.sem}{.scope}{.space}.add{.hint}.u32|s32|u64|f32|f64 d, [a], b{, policy}", lowerAtomic},
    {"atom{.sem}{.scope}{.space}.add.noftz{.hint}.narrow d, [a], b{, policy}",        lowerAtomic},
    {"atom{.sem}{.scope}{.space}.inc|dec{.hint}.u32 d, [a], b{, policy}",             lowerAtomic},
    {"atom{.sem}{.scope}{.space}.min|max{.hint}.u32|s32|u64|s64 d, [a], b{, policy}", lowerAtomic},
    {"red{.redsem}{.scope}{.space}.and|or|xor{.hint}.b32|b64 [a], b{, policy}",       lowerAtomic},
    {"red{.redsem}{.scope}{.space}.add{.hint}.u32|s32|u64|f32|f64 [a], b{, policy}",  lowerAtomic},
    {"red{.redsem}{.scope}{.space}.add.noftz{.hint}.narrow [a], b{, policy}",         lowerAtomic},
    {"red{.redsem}{.scope}{.space}.inc|dec{.hint}.u32 [a], b{, policy}",              lowerAtomic},
    {"red{.redsem}{.scope}{.space}.min|max{.hint}.u32|s32|u64|s64 [a], b{, policy}",  lowerAtomic},
    {"fence{.sc|acq_rel|acquire|release}.scope",                                      lowerFence},
    {"membar.cta|gl|sys",                                                             lowerMembar},
    {"fence.proxy.alias",                                                             lowerAliasFence},
    {"membar.proxy.alias",                                                            lowerAliasFence},
};
// clang-format on

}  // namespace

const Family atomicFamily = {"Atomics and fences", atomicRows, atomicSets};

}  // namespace wc::isa
