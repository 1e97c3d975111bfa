#include "emulator/exec/steps/relative_addresses.hpp"

#include <algorithm>
#include <utility>

#include "emulator/isa/convert.hpp"
#include "emulator/isa/integer.hpp"
#include "emulator/isa/logic.hpp"

namespace wc::exec {
namespace {

constexpr uint64_t highestRelativeOffset = UINT32_MAX;

void setRelative(Value& value, uint64_t base, IndexBounds bounds, uint32_t factor) {
  value.set({base, nullptr});
  value.highestOffset = bounds.highest * factor;
  // Only the lowest bit matters, and a product's is the product of its factors'.
  value.offsetBits = bounds.bits * factor;
}

/// `result = base + (source's offsets & mask) * factor`
bool rescale(const Context& context, Value& result, const Value& source, uint32_t mask, uint64_t factor,
             uint64_t base) {
  if (factor > highestRelativeOffset || std::min(source.highestOffset, mask) * factor > highestRelativeOffset)
    return false;
  if (&result == &source && factor == 1 && mask == ~0U) {
    result.set({base, nullptr});
  } else {
    setRelative(result, base, context.loops.scaleIndices(result.offsets, source.offsets, mask, factor, context.lanes),
                factor);
  }
  return true;
}

}  // namespace

RelativeAddress::RelativeAddress(const isa::Compute& compute) {
  using namespace isa;
  static constexpr std::pair<isa::Scalar, Form> forms[] = {{scalar<multiplyAddWide<uint32_t>>, Form::product},
                                                           {scalar<multiplyAddWide<int32_t>>, Form::product},
                                                           {scalar<multiplyWide<uint32_t>>, Form::product},
                                                           {scalar<multiplyWide<int32_t>>, Form::product},
                                                           {scalar<convert<uint64_t, uint32_t>>, Form::extension},
                                                           {scalar<convert<uint64_t, int32_t>>, Form::extension},
                                                           {scalar<add<uint64_t>>, Form::sum},
                                                           {scalar<bitAnd<uint64_t>>, Form::mask},
                                                           {scalar<shiftLeft<uint64_t>>, Form::shift}};
  for (const auto& [meaning, form] : forms) {
    if (meaning == compute.function) form_ = form;
  }
  isSigned_ = compute.function == scalar<convert<uint64_t, int32_t>> ||
              compute.function == scalar<multiplyWide<int32_t>> || compute.function == scalar<multiplyAddWide<int32_t>>;
}

bool RelativeAddress::compute(Context& context, const isa::Compute& compute) {
  Value& result = context.registers[compute.result];
  const Value *varying = &context.registers[compute.sources[0]], *other = &context.registers[compute.sources[1]];
  const Regular& addend = context.registers[compute.sources[2]].regular;
  if (form_ != Form::shift && !varying->isDense()) std::swap(varying, other);
  if (result.held || !varying->isDense() || !other->regular.isUniform() || !addend.isUniform()) return false;
  const uint64_t number = other->regular.base, base = varying->regular.base;
  if (form_ == Form::product) return scale(context, result, *varying, number, addend.base);
  if (form_ == Form::extension) return scale(context, result, *varying, 1, 0);
  if (!varying->isRelative()) return false;
  if (form_ == Form::sum) return rescale(context, result, *varying, ~0U, 1, base + number);
  if (form_ == Form::mask) return base == 0 && rescale(context, result, *varying, number, 1, 0);
  return number < 32 && rescale(context, result, *varying, ~0U, uint64_t{1} << number, base << number);
}

bool RelativeAddress::scale(Context& context, Value& result, const Value& index, uint64_t factor, uint64_t base) {
  if (factor - 1 >= INT32_MAX || (pause_ != 0 && pause_-- != 0)) return false;
  const IndexBounds bounds =
      context.loops.scaleIndices(result.offsets, static_cast<const uint32_t*>(index.row), ~0U, factor, context.lanes);
  if (bounds.highest * factor > highestRelativeOffset || (isSigned_ && bounds.highest > INT32_MAX)) {
    pause_ = 64;
    return false;
  }
  setRelative(result, base, bounds, factor);
  return true;
}

}  // namespace wc::exec
