#include "emulator/passes/loose_nans.hpp"

#include <algorithm>
#include <utility>

#include "emulator/isa/approximate.hpp"
#include "emulator/isa/compare.hpp"
#include "emulator/isa/convert.hpp"

namespace wc::passes {
namespace {

constexpr std::pair<isa::Scalar, isa::Scalar> looseForms[] = {
    {isa::scalar<isa::floatAdd<float>>, isa::scalar<isa::looseAdd>},
    {isa::scalar<isa::floatSubtract<float>>, isa::scalar<isa::looseSubtract>},
    {isa::scalar<isa::floatMultiply<float>>, isa::scalar<isa::looseMultiply>},
    {isa::scalar<isa::fusedMultiplyAdd<float>>, isa::scalar<isa::looseMultiplyAdd>}};

bool takesAllNansAlike(const isa::Operation& operation) {
  using namespace isa;
  // clang-format off
  static constexpr isa::Scalar meanings[] = {
      scalar<floatAdd<float>>, scalar<floatSubtract<float>>, scalar<floatMultiply<float>>,
      scalar<fusedMultiplyAdd<float>>, scalar<floatDivide<float>>, scalar<reciprocal<float>>, scalar<squareRoot<float>>,
      scalar<floatMinimum<float>>, scalar<floatMaximum<float>>, scalar<saturate<float>>, scalar<fusedMultiplyAddDown>,
      scalar<powerOfTwo>, scalar<powerOfTwoFlushing>, scalar<reciprocalFlushing>,
      scalar<less<float>>, scalar<lessOrEqual<float>>, scalar<lessOrUnordered<float>>,
      scalar<lessEqualOrUnordered<float>>, scalar<equal<float>>, scalar<notEqual<float>>,
      scalar<roundToEven<float>>, scalar<isa::truncate<int32_t, float>>, scalar<singleToHalf>, scalar<singleToBfloat>};
  // clang-format on
  const auto* compute = std::get_if<Compute>(&operation.action);
  return compute != nullptr && std::ranges::find(meanings, compute->function) != std::end(meanings);
}

}  // namespace

void loosenNans(Function& function) {
  std::vector<bool> showsBits(function.registers.size());
  const auto noteReads = [&](const isa::Operation& operation) {
    if (takesAllNansAlike(operation)) return;
    forEachOperand(
        operation, [&](isa::Register source) { showsBits[source] = true; }, [](isa::Register) {});
  };
  for (const BasicBlock& block : function.blocks) forEachOperation(block, noteReads);
  for (BasicBlock& block : function.blocks) {
    for (isa::Operation& operation : block.body) {
      auto* compute = std::get_if<isa::Compute>(&operation.action);
      if (compute == nullptr || showsBits[compute->result]) continue;
      for (const auto& [strict, loose] : looseForms) {
        if (compute->function == strict) compute->function = loose;
      }
    }
  }
}

}  // namespace wc::passes
