// What four warps do together: wgmma, and the trading of registers.
//
// Each warp makes its rows of a product at once. The four meet where they wait for it, since one thread commonly
// releases the operands for all of them.
#include "base/text.hpp"
#include "emulator/isa/decoder.hpp"
#include "emulator/isa/integer.hpp"
#include "emulator/isa/logic.hpp"
#include "emulator/isa/table.hpp"
#include "emulator/isa/warp.hpp"
#include "emulator/isa/warpgroup_product.hpp"

namespace wc::isa {
namespace {

/// Brings a warp's lanes together, and orders no memory.
void onlyMeet(const WarpOperands& /*warp*/) {}

uint32_t columnsOf(const Decoder& d, Element sumType) {
  constexpr std::string_view rows = "m64n";
  const auto shape = std::ranges::find_if(d.modifiers(), [&](std::string_view word) { return word.starts_with(rows); });
  const uint32_t columns = leadingNumber(shape->substr(rows.size())),
                 step = isInteger(sumType) && columns > 32 ? 16 : 8;
  if (columns == 0 || columns > WarpgroupForm::mostColumns || columns % step != 0) {
    d.refuse("N must be a multiple of 8 up to 256, and for integers beyond 32 a multiple of 16");
  }
  return columns;
}

bool negatesFactor(const Decoder& d, const Operand& scale) {
  if (scale.kind != Operand::Kind::integer || (scale.bits != 1 && scale.bits != ~uint64_t{0})) {
    d.refuse(scale, "expected 1 or -1");
  }
  return scale.bits != 1;
}

WarpgroupForm warpgroupFormOf(const Decoder& d, bool aIsInRegisters) {
  const std::vector<Element> types = elementsOf(d);
  WarpgroupForm form{columnsOf(d, types[0]), uint8_t(types[1]), uint8_t(types[2]), uint8_t(types[0])};
  form.saturates = d.has("satfinite");
  if (!isInteger(types[0])) form.negates = negatesFactor(d, d[4]) != negatesFactor(d, d[5]);
  if (bitsOf(types[1]) != 16) return form;
  if (d.operandCount() != (aIsInRegisters ? 7U : 8U)) d.refuse("each factor in shared memory takes one transposition");
  form.aIsTransposed = !aIsInRegisters && d.literal(d[6], 1) != 0;
  form.bIsTransposed = d.literal(d[d.operandCount() - 1], 1) != 0;
  return form;
}

void lowerWarpgroupProduct(Decoder& d) {
  const bool aIsInRegisters = d[1].kind == Operand::Kind::vector;
  const WarpgroupForm form = warpgroupFormOf(d, aIsInRegisters);
  const auto sumType = Element(form.d);
  const uint32_t sumCount = form.columns * bitsOf(sumType) / 64;

  WarpgroupProduct product{.form = packMode(form)};
  if (aIsInRegisters) product.a = d.sources(d[1], 4, Type::b32);
  if (!aIsInRegisters) product.aDescriptor = d.source(d[1], Type::b64);
  product.bDescriptor = d.source(d[2], Type::b64);
  product.accumulates = d.source(d[3], Type::pred);
  product.sums = product.results = d.results(d[0], sumCount, registerTypeOf(sumType));
  d.emit(Collective{onlyMeet, d.constant(Type::b32, allLanes)});
  d.emit(product);

  const uint32_t depth = 8 * WarpgroupForm::lineBytes / bitsOf(Element(form.a));
  d.work().tensorFlops = 2 * WarpgroupForm::rowsPerWarp * form.columns * depth;
  d.work().inexact = !isInteger(sumType);
}

void lowerProductFence(Decoder& d) { d.emitNothing(); }

void lowerProductCommit(Decoder& d) { d.emit(Fence{Fence::Kind::productCommit}); }

void lowerProductWait(Decoder& d) {
  const Register warpgroup =
      d.evaluate(meaning<shiftRight<uint32_t>>, {d.special(Special::warpId), d.constant(Type::u32, 2)});
  d.emit(Fence{.kind = Fence::Kind::productWait, .pendingGroups = uint32_t(d.literal(d[0], INT32_MAX))});
  d.emit(Barrier{.kind = Barrier::Kind::warpgroup,
                 .id = d.evaluate(meaning<add<uint32_t>>, {warpgroup, d.constant(Type::u32, Barrier::named)}),
                 .threads = d.constant(Type::u32, Barrier::warpgroupThreads)});
}

void lowerRegisterLimit(Decoder& d) {
  const uint64_t registers = d.literal(d[0], 256);
  if (registers < 24 || registers % 8 != 0) d.refuse(d[0], "expected a multiple of 8 from 24 to 256");
  d.emitNothing();
}

constexpr ModifierSet warpgroupSets[] = {{"f8", "e4m3|e5m2"}, {"i8", "u8|s8"}};

// clang-format off
constexpr Row warpgroupRows[] = {
    {"wgmma.mma_async.sync.aligned.m64nNk16.f16|f32.f16.f16 d, a, b, scaleD, scaleA, scaleB{, transA}, transB",
     lowerWarpgroupProduct},
    {"wgmma.mma_async.sync.aligned.m64nNk16.f32.bf16.bf16 d, a, b, scaleD, scaleA, scaleB{, transA}, transB",
     lowerWarpgroupProduct},
    {"wgmma.mma_async.sync.aligned.m64nNk8.f32.tf32.tf32 d, a, b, scaleD, scaleA, scaleB",  lowerWarpgroupProduct},
    {"wgmma.mma_async.sync.aligned.m64nNk32.f16|f32.f8.f8 d, a, b, scaleD, scaleA, scaleB", lowerWarpgroupProduct},
    {"wgmma.mma_async.sync.aligned.m64nNk32{.satfinite}.s32.i8.i8 d, a, b, scaleD",         lowerWarpgroupProduct},
    {"wgmma.mma_async.sync.aligned.m64nNk256.s32.b1.b1.and.popc d, a, b, scaleD",           lowerWarpgroupProduct},
    {"wgmma.fence.sync.aligned",                                                            lowerProductFence},
    {"wgmma.commit_group.sync.aligned",                                                     lowerProductCommit},
    {"wgmma.wait_group.sync.aligned n",                                                     lowerProductWait},
    {"setmaxnreg.inc|dec.sync.aligned.u32 count",                                           lowerRegisterLimit},
};
// clang-format on

}  // namespace

const Family warpgroupFamily = {"Warpgroups", warpgroupRows, warpgroupSets};

}  // namespace wc::isa
