#include "emulator/passes/redundancy.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "emulator/isa/logic.hpp"
#include "emulator/passes/register_uses.hpp"

namespace wc::passes {
namespace {

using Origin = isa::RegisterInfo::Origin;

bool isCopy(const isa::Compute& compute) {
  using namespace isa;
  return compute.function == scalar<copy<bool>> || compute.function == scalar<copy<uint32_t>> ||
         compute.function == scalar<copy<uint64_t>>;
}

bool isInvariant(const isa::RegisterInfo& info) {
  return info.origin == Origin::special ? !isa::differsByWorkgroup(isa::Special(info.value))
                                        : info.origin != Origin::variable;
}

/// Whether this loads from a kernel's parameter in a way that cannot fault.
bool loadsParameter(const Function& function, const isa::Operation& operation) {
  const auto* load = std::get_if<isa::Transfer>(&operation.action);
  if (load == nullptr || load->address.space != Space::param || load->order != isa::Order::weak) return false;
  const isa::RegisterInfo& base = function.registers[load->address.base];
  if (base.origin != Origin::kernelParameter) return false;
  const ptx::Variable& parameter = function.syntax->variables[function.syntax->parameters[base.value]];
  const uint64_t offset = load->address.offset, bytes = load->elementBytes * load->elements;
  return parameter.alignment % bytes == 0 && offset % bytes == 0 && offset < parameter.bytes &&
         offset + bytes <= parameter.bytes;
}

}  // namespace

void propagateCopies(Function& function) {
  const std::vector<bool> single = findSingleValued(function);
  std::vector<isa::Register> original(function.registers.size());
  std::iota(original.begin(), original.end(), 0);
  for (BasicBlock& block : function.blocks) {
    forEachOperation(block, [&](isa::Operation& operation) {
      forEachOperand(
          operation, [&](isa::Register& source) { source = original[source]; }, [](isa::Register) {});
      const auto* copy = std::get_if<isa::Compute>(&operation.action);
      if (copy != nullptr && isCopy(*copy) && single[copy->result] && single[copy->sources[0]]) {
        original[copy->result] = copy->sources[0];
      }
    });
  }
}

void dropUnusedResults(Function& function) {
  std::vector<uint32_t> reads = countReads(function);
  const auto dropIfUnused = [&](isa::Register& result) {
    if (result != isa::none && reads[result] == 0) result = isa::none;
  };
  // A variable belongs to the kernel as long as anything names it.
  const auto namesVariable = [&](isa::Register source) {
    return source != isa::none && function.registers[source].origin == Origin::moduleAddress;
  };
  const auto isDead = [&](isa::Operation& operation) {
    if (auto* atomic = std::get_if<isa::Atomic>(&operation.action)) {
      dropIfUnused(atomic->result);
      dropIfUnused(atomic->upperResult);
    }
    const auto* compute = std::get_if<isa::Compute>(&operation.action);
    if (compute == nullptr || reads[compute->result] != 0 ||
        std::any_of(compute->sources.begin(), compute->sources.end(), namesVariable))
      return false;
    forEachOperand(
        operation, [&](isa::Register source) { --reads[source]; }, [](isa::Register) {});
    return true;
  };
  for (auto block = function.blocks.rbegin(); block != function.blocks.rend(); ++block) {
    auto* shuffle = block->exit ? std::get_if<isa::Collective>(&block->exit->action) : nullptr;
    if (shuffle != nullptr && shuffle->isShuffle && shuffle->results.size() == 2) dropIfUnused(shuffle->results[1]);
    std::vector<isa::Operation> kept;
    for (auto operation = block->body.rbegin(); operation != block->body.rend(); ++operation) {
      if (!isDead(*operation)) kept.push_back(*operation);
    }
    block->body.assign(kept.rbegin(), kept.rend());
  }
}

void hoistInvariants(Function& function) {
  if (!function.syntax->isKernel) return;
  const std::vector<bool> single = findSingleValued(function);
  for (BasicBlock& block : function.blocks) {
    for (isa::Operation& operation : std::exchange(block.body, {})) {
      bool hoists = std::holds_alternative<isa::Compute>(operation.action) || loadsParameter(function, operation);
      forEachOperand(
          operation, [&](isa::Register source) { hoists = hoists && isInvariant(function.registers[source]); },
          [&](isa::Register result) { hoists = hoists && single[result]; });
      if (hoists)
        forEachOperand(
            operation, [](isa::Register) {},
            [&](isa::Register result) { function.registers[result].origin = Origin::invariant; });
      (hoists ? function.invariants : block.body).push_back(std::move(operation));
    }
  }
}

}  // namespace wc::passes
