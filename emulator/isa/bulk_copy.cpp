// cp.async.bulk and its kin, and the instructions that change a tensor map.
#include <cstddef>

#include "emulator/isa/convert.hpp"
#include "emulator/isa/decoder.hpp"
#include "emulator/isa/integer.hpp"
#include "emulator/isa/reductions.hpp"
#include "emulator/isa/table.hpp"
#include "emulator/isa/warp.hpp"
#include "emulator/launch/tensor_map.hpp"

namespace wc::isa {
namespace {

/// Reads the operands in their order, since the modifiers say which of them there are.
class BulkOperands {
 public:
  explicit BulkOperands(Decoder& d) : d_(d) {
    copy.form = !d.has("tensor")                        ? BulkCopy::Form::range
                : d.which({"im2col", "im2col_no_offs"}) ? BulkCopy::Form::im2col
                                                        : BulkCopy::Form::tile;
    copy.reduction = reductionOf(d);
    if (copy.form == BulkCopy::Form::range && copy.reduction != Reduction::copy) copy.type = d.type();
  }

  Address takePlace(Space space) {
    const Operand& operand = take();
    if (space != Space::global || copy.form == BulkCopy::Form::range) return d_.address(operand, space);
    if (operand.kind != Operand::Kind::address || operand.elements.size() != 2) {
      d_.refuse(operand, "expected a tensor, as [map, {coordinates}]");
    }
    const size_t rank = 1 + *d_.which({"1d", "2d", "3d", "4d", "5d"});
    if (copy.form == BulkCopy::Form::im2col && rank < 3) d_.refuse("im2col needs at least three dimensions");
    copy.coordinates = d_.sources(operand.elements[1], rank, Type::s32);
    Operand map = operand;
    map.elements.pop_back();
    return d_.address(map, Space::generic);
  }

  void takeRest() {
    if (copy.form == BulkCopy::Form::range) copy.bytes = d_.source(take(), Type::u32);
    if (d_.has("mbarrier::complete_tx::bytes")) copy.mbarrier = d_.address(take(), Space::shared);
    if (d_.has("im2col")) copy.offsets = d_.sources(take(), copy.coordinates.size() - 2, Type::u16);
    if (d_.has("multicast::cluster")) copy.blocks = d_.source(take(), Type::u16);
    if (d_.has("L2::cache_hint")) d_.source(take(), Type::b64);
    if (taken_ < d_.operandCount()) d_.refuse(take(), "no modifier asks for this operand");
  }

  BulkCopy copy;

 private:
  const Operand& take() { return d_[taken_++]; }

  Decoder& d_;
  size_t taken_ = 0;
};

void lowerBulkCopy(Decoder& d) {
  const bool toGlobal = d.has("bulk_group");
  if ((d.space(0) == Space::global) != toGlobal) d.refuse("the space that is copied to must come first");
  BulkOperands operands(d);
  operands.copy.to = operands.takePlace(d.space(0));
  operands.copy.from = operands.takePlace(d.space(1));
  operands.takeRest();
  d.work().inexact = operands.copy.reduction == Reduction::add && (d.has("tensor") || isFloating(operands.copy.type));
  d.emit(operands.copy);
}

void lowerBulkPrefetch(Decoder& d) {
  BulkOperands operands(d);
  operands.takePlace(Space::global);
  operands.takeRest();
  d.emitNothing();
}

void lowerBulkCommit(Decoder& d) { d.emit(Fence{Fence::Kind::bulkCommit}); }

void lowerBulkWait(Decoder& d) {
  d.emit(Fence{.kind = Fence::Kind::bulkWait, .pendingGroups = uint32_t(d.literal(d[0], INT32_MAX))});
}

/// A copy reads its map from memory each time, so there is no cache to fill or to empty.
void lowerMapHint(Decoder& d) {
  if (d.operandCount() > 0) d.address(d[0], Space::generic);
  d.emitNothing();
}

struct MapField {
  std::string_view name;
  size_t offset;
  uint8_t bytes;
  uint8_t count = 1;
};

constexpr MapField mapFields[] = {
    {"global_address", offsetof(TensorMap, address), 8},
    {"rank", offsetof(TensorMap, lastDimension), 1},
    {"box_dim", offsetof(TensorMap, box), 2, TensorMap::mostDimensions},
    {"global_dim", offsetof(TensorMap, extents), 8, TensorMap::mostDimensions},
    {"global_stride", offsetof(TensorMap, strides), 8, TensorMap::mostDimensions - 1},
    {"element_stride", offsetof(TensorMap, steps), 2, TensorMap::mostDimensions},
    {"elemtype", offsetof(TensorMap, type), 1},
    {"interleave_layout", offsetof(TensorMap, interleave), 1},
    {"swizzle_mode", offsetof(TensorMap, swizzle), 1},
    {"fill_mode", offsetof(TensorMap, fill), 1},
};

/// PTX numbers three of the types otherwise than the driver does.
Register mapTypeOf(Decoder& d, const Operand& operand) {
  using enum TensorMap::Type;
  constexpr TensorMap::Type types[] = {u8, u16, u32, s32, u64, s64, f16, f32, f32Flushed, f64, bf16, tf32, tf32Flushed};
  return d.constant(Type::u32, uint8_t(types[d.literal(operand, std::size(types) - 1)]));
}

void lowerMapReplace(Decoder& d) {
  const MapField& field =
      *std::find_if(std::begin(mapFields), std::end(mapFields), [&](const MapField& each) { return d.has(each.name); });
  Address address = d.address(d[0], d.space());
  const uint64_t dimension = field.count > 1 ? d.literal(d[1], TensorMap::mostDimensions - 1) : 0;
  // CUTLASS sets a fifth stride, which no tensor has.
  if (dimension >= field.count) return d.emitNothing();
  address.offset += int64_t(field.offset + dimension * field.bytes);
  const Operand& given = d[d.operandCount() - 1];
  Register value = d.has("elemtype") ? mapTypeOf(d, given) : d.source(given, d.type());
  if (field.bytes > ptx::bytesOf(d.type())) value = d.evaluate(meaning<convert<uint64_t, uint32_t>>, {value});
  d.emit(Transfer{true, address, field.bytes, 1, {value, none, none, none}});
}

/// Each lane of the warp moves one word, between two of its barriers.
void lowerMapCopy(Decoder& d) {
  if (d.literal(d[2], sizeof(TensorMap)) != sizeof(TensorMap)) d.refuse(d[2], "the size must be 128");
  const auto wordOfLane = [&](const Operand& operand, Space space) {
    Address address = d.address(operand, space);
    const bool isWide = d.builder().info(address.base).width == Width::bits64;
    address.base = d.evaluate(isWide ? meaning<multiplyAddWide<uint32_t>> : meaning<multiplyAddLow<uint32_t>>,
                              {d.special(Special::laneId), d.constant(Type::u32, 4), address.base});
    return address;
  };
  const Address to = wordOfLane(d[0], Space::global), from = wordOfLane(d[1], Space::shared);
  const std::array word = {d.temporary(Type::b32), none, none, none};
  const Collective meeting{nullptr, d.constant(Type::b32, allLanes)};
  d.emit(meeting);
  d.emit(Transfer{false, from, 4, 1, word});
  d.emit(Transfer{true, to, 4, 1, word});
  d.emit(meeting);
}

constexpr ModifierSet bulkSets[] = {
    {"cta", "shared::cta"},
    {"peer", "shared::cluster"},
    {"tx", "mbarrier::complete_tx::bytes"},
    {"multicast", "multicast::cluster"},
    {"hint", "L2::cache_hint"},
    {"dim", "1d|2d|3d|4d|5d"},
    {"storeMode", "tile|im2col_no_offs"},
    {"bitwise", "and|or|xor"},
    {"redOp", "add|min|max|inc|dec|and|or|xor"},
    {"mapSpace", "global|shared|shared::cta"},
    {"mapFence", "tensormap::generic"},
};

// clang-format off
constexpr Row bulkRows[] = {
    {"cp.async.bulk.cta|peer.global.tx{.multicast}{.hint} [to], [from], size, [mbar]{, blocks}{, policy}", lowerBulkCopy},
    {"cp.async.bulk.peer.cta.tx [to], [from], size, [mbar]",                                lowerBulkCopy},
    {"cp.async.bulk.global.cta.bulk_group{.hint} [to], [from], size{, policy}",             lowerBulkCopy},
    {"cp.reduce.async.bulk.peer.cta.tx.add.u32|s32|u64 [to], [from], size, [mbar]",         lowerBulkCopy},
    {"cp.reduce.async.bulk.peer.cta.tx.min|max.u32|s32 [to], [from], size, [mbar]",         lowerBulkCopy},
    {"cp.reduce.async.bulk.peer.cta.tx.inc|dec.u32 [to], [from], size, [mbar]",             lowerBulkCopy},
    {"cp.reduce.async.bulk.peer.cta.tx.bitwise.b32 [to], [from], size, [mbar]",             lowerBulkCopy},
    {"cp.reduce.async.bulk.global.cta.bulk_group{.hint}.add.u32|s32|u64|f32|f64 [to], [from], size{, policy}",
                                                                                            lowerBulkCopy},
    {"cp.reduce.async.bulk.global.cta.bulk_group{.hint}.add.noftz.f16|bf16 [to], [from], size{, policy}",
                                                                                            lowerBulkCopy},
    {"cp.reduce.async.bulk.global.cta.bulk_group{.hint}.min|max.u32|s32|u64|s64|f16|bf16 [to], [from], size{, policy}",
                                                                                            lowerBulkCopy},
    {"cp.reduce.async.bulk.global.cta.bulk_group{.hint}.inc|dec.u32 [to], [from], size{, policy}",     lowerBulkCopy},
    {"cp.reduce.async.bulk.global.cta.bulk_group{.hint}.bitwise.b32|b64 [to], [from], size{, policy}", lowerBulkCopy},
    {"cp.async.bulk.tensor.dim.cta|peer.global{.tile|im2col}.tx{.multicast}{.hint}"
     " [to], [tensor], [mbar]{, offsets}{, blocks}{, policy}",                              lowerBulkCopy},
    {"cp.async.bulk.tensor.dim.global.cta{.storeMode}.bulk_group{.hint} [tensor], [from]{, policy}", lowerBulkCopy},
    {"cp.reduce.async.bulk.tensor.dim.global.cta.redOp{.storeMode}.bulk_group{.hint} [tensor], [from]{, policy}",
                                                                                            lowerBulkCopy},
    {"cp.async.bulk.prefetch.L2.global{.hint} [from], size{, policy}",                      lowerBulkPrefetch},
    {"cp.async.bulk.prefetch.tensor.dim.L2.global{.tile|im2col}{.hint} [tensor]{, offsets}{, policy}",
                                                                                            lowerBulkPrefetch},
    {"cp.async.bulk.commit_group",                                                          lowerBulkCommit},
    {"cp.async.bulk.wait_group{.read} n",                                                   lowerBulkWait},
    {"prefetch{.const|param}.tensormap [map]",                                              lowerMapHint},
    {"fence.proxy.mapFence.release.scope",                                                  lowerMapHint},
    {"fence.proxy.mapFence.acquire.scope [map], size",                                      lowerMapHint},
    {"tensormap.replace.tile.global_address{.mapSpace}.b1024.b64 [map], value",             lowerMapReplace},
    {"tensormap.replace.tile.global_stride{.mapSpace}.b1024.b64 [map], dimension, value",   lowerMapReplace},
    {"tensormap.replace.tile.box_dim|global_dim|element_stride{.mapSpace}.b1024.b32 [map], dimension, value",
                                                                                            lowerMapReplace},
    {"tensormap.replace.tile.rank|elemtype|interleave_layout|swizzle_mode|fill_mode{.mapSpace}.b1024.b32 [map], value",
                                                                                            lowerMapReplace},
    {"tensormap.cp_fenceproxy.global.cta.mapFence.release.scope.sync.aligned [to], [from], size", lowerMapCopy},
};
// clang-format on

}  // namespace

const Family bulkCopyFamily = {"Bulk copies and tensor maps", bulkRows, bulkSets};

}  // namespace wc::isa
