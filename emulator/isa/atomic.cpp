// Atomics and fences.
#include "emulator/isa/atomic.hpp"

#include "emulator/isa/decoder.hpp"
#include "emulator/isa/floating.hpp"
#include "emulator/isa/reductions.hpp"
#include "emulator/isa/table.hpp"

namespace wc::isa {
namespace {

Scalar atomicUpdate(const Decoder& d) {
  if (d.type() == Type::b128) return nullptr;
  if (d.has("exch")) return forType<exchange<uint32_t>, exchange<uint64_t>>(d.type()).function;
  if (!d.has("cas")) return updateOf(reductionOf(d), d.type());
  return forType<compareAndSwap<uint16_t>, compareAndSwap<uint32_t>, compareAndSwap<uint64_t>>(d.type()).function;
}

AtomicKind atomicKind(const Decoder& d) {
  if (d.has("cas")) return AtomicKind::compareAndSwap;
  if (d.has("exch")) return AtomicKind::exchange;
  if (d.which({"min", "max"})) return AtomicKind::extreme;
  return d.which({"and", "or", "xor"}) ? AtomicKind::bitwise : AtomicKind::arithmetic;
}

/// All but its values.
Atomic atomicOf(Decoder& d) {
  const Type type = d.type();
  const size_t first = d.name() == "atom" ? 1 : 0;
  Atomic atomic{.kind = atomicKind(d),
                .address = d.address(d[first], d.space()),
                .bytes = uint8_t(ptx::bytesOf(type)),
                .update = atomicUpdate(d),
                .order = d.order(Order::relaxed),
                .scope = d.scope(Scope::gpu)};
  if (atomic.address.space == Space::constant || atomic.address.space == Space::param) {
    d.refuse(d[first], "an atomic needs global or shared memory");
  }
  if (type == Type::f32) atomic.globalUpdate = scalar<addFlushing>;  // Shared memory keeps subnormals.
  d.work().inexact = isFloating(type);  // The order of the additions is the GPU's to choose.
  return atomic;
}

/// atom, and red, which is atom without a result.
void lowerAtomic(Decoder& d) {
  const bool returns = d.name() == "atom";
  Atomic atomic = atomicOf(d);
  atomic.b = d.source(d[returns ? 2 : 1], d.type());
  if (d.has("cas")) atomic.c = d.source(d[3], d.type());
  if (returns && d[0].kind != Operand::Kind::sink) atomic.result = d.result(d[0], d.type());
  d.emit(atomic);
}

void lowerWideAtomic(Decoder& d) {
  Atomic atomic = atomicOf(d);
  const auto take = [&](const Operand& operand, Register& lower, Register& upper) {
    const std::array halves = d.halves(operand);
    lower = halves[0];
    upper = halves[1];
  };
  take(d[2], atomic.b, atomic.upperB);
  if (d.has("cas")) take(d[3], atomic.c, atomic.upperC);
  if (d[0].kind != Operand::Kind::sink) take(d[0], atomic.result, atomic.upperResult);
  d.emit(atomic);
}

/// Each element is atomic by itself (manual, 9.7.13.5).
void lowerVectorAtomic(Decoder& d) {
  const bool returns = d.name() == "atom";
  const size_t count = 2U << *d.which({"v2", "v4", "v8"});
  Atomic atomic = atomicOf(d);
  atomic.vectorBytes = uint8_t(count * atomic.bytes);
  std::vector<Register> olds;
  for (const Register operand : d.sources(d[returns ? 2 : 1], count, d.type())) {
    atomic.b = operand;
    if (returns) atomic.result = olds.emplace_back(d.temporary(d.type()));
    d.emit(atomic);
    atomic.address.offset += atomic.bytes;
    atomic.vectorBytes = 0;
  }
  if (!returns || d[0].kind == Operand::Kind::sink) return;
  const std::vector<Register> results = d.results(d[0], count, d.type());
  for (size_t i = 0; i < count; ++i) d.move(results[i], olds[i]);
}

void lowerFence(Decoder& d) { d.emit(Fence{Fence::Kind::memory, d.order(Order::acquireRelease), d.scope(Scope::gpu)}); }

void lowerMembar(Decoder& d) { d.emit(Fence{Fence::Kind::memory, Order::sequential, d.scope(Scope::gpu)}); }

void lowerProxyFence(Decoder& d) { d.emit(Fence{Fence::Kind::proxy}); }

/// No byte of ours has two addresses, so there are no aliases to order.
void lowerAliasFence(Decoder& /*d*/) {}

constexpr ModifierSet atomicSets[] = {
    {"sem", "relaxed|acquire|release|acq_rel"},
    {"redsem", "relaxed|release"},
    {"space", "global|shared|shared::cta|shared::cluster"},
    {"hint", "L2::cache_hint"},
    {"narrow", "f16|f16x2|bf16|bf16x2"},
    {"halfOp", "add|min|max"},
};

// clang-format off
constexpr Row atomicRows[] = {
    {"atom{.sem}{.scope}{.space}.and|or|xor|exch{.hint}.b32|b64 d, [a], b{, policy}", lowerAtomic},
    {"atom{.sem}{.scope}{.space}.cas.bits d, [a], b, c",                              lowerAtomic},
    {"atom{.sem}{.scope}{.space}.exch{.hint}.b128 d, [a], b{, policy}",               lowerWideAtomic},
    {"atom{.sem}{.scope}{.space}.cas.b128 d, [a], b, c",                              lowerWideAtomic},
    {"atom{.sem}{.scope}{.space}.add{.hint}.u32|s32|u64|f32|f64 d, [a], b{, policy}", lowerAtomic},
    {"atom{.sem}{.scope}{.space}.add.noftz{.hint}.narrow d, [a], b{, policy}",        lowerAtomic},
    {"atom{.sem}{.scope}{.space}.inc|dec{.hint}.u32 d, [a], b{, policy}",             lowerAtomic},
    {"atom{.sem}{.scope}{.space}.min|max{.hint}.u32|s32|u64|s64 d, [a], b{, policy}", lowerAtomic},
    {"red{.redsem}{.scope}{.space}.and|or|xor{.hint}.b32|b64 [a], b{, policy}",       lowerAtomic},
    {"red{.redsem}{.scope}{.space}.add{.hint}.u32|s32|u64|f32|f64 [a], b{, policy}",  lowerAtomic},
    {"red{.redsem}{.scope}{.space}.add.noftz{.hint}.narrow [a], b{, policy}",         lowerAtomic},
    {"red{.redsem}{.scope}{.space}.inc|dec{.hint}.u32 [a], b{, policy}",              lowerAtomic},
    {"red{.redsem}{.scope}{.space}.min|max{.hint}.u32|s32|u64|s64 [a], b{, policy}",  lowerAtomic},
    {"atom{.sem}{.scope}{.global}.add{.hint}.v2|v4.f32 d, [a], b{, policy}", lowerVectorAtomic},
    {"atom{.sem}{.scope}{.global}.halfOp.noftz{.hint}.v2|v4.narrow d, [a], b{, policy}", lowerVectorAtomic},
    {"atom{.sem}{.scope}{.global}.halfOp.noftz{.hint}.v8.f16|bf16 d, [a], b{, policy}", lowerVectorAtomic},
    {"red{.redsem}{.scope}{.global}.add{.hint}.v2|v4.f32 [a], b{, policy}", lowerVectorAtomic},
    {"red{.redsem}{.scope}{.global}.halfOp.noftz{.hint}.v2|v4.narrow [a], b{, policy}", lowerVectorAtomic},
    {"red{.redsem}{.scope}{.global}.halfOp.noftz{.hint}.v8.f16|bf16 [a], b{, policy}", lowerVectorAtomic},
    {"fence{.sc|acq_rel|acquire|release}.scope",                                      lowerFence},
    {"fence.mbarrier_init.release.cluster",                                            lowerFence},
    {"fence.acquire.sync_restrict::shared::cluster.cluster",                           lowerFence},
    {"fence.release.sync_restrict::shared::cta.cluster",                               lowerFence},
    {"membar.cta|gl|sys",                                                             lowerMembar},
    {"fence.proxy.async{.space}",                                                      lowerProxyFence},
    {"fence.proxy.async::generic.acquire.sync_restrict::shared::cluster.cluster",      lowerProxyFence},
    {"fence.proxy.async::generic.release.sync_restrict::shared::cta.cluster",          lowerProxyFence},
    {"fence.proxy.alias",                                                             lowerAliasFence},
    {"membar.proxy.alias",                                                            lowerAliasFence},
};
// clang-format on

}  // namespace

const Family atomicFamily = {"Atomics and fences", atomicRows, atomicSets};

}  // namespace wc::isa
