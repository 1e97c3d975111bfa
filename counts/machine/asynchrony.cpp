#include "counts/machine/asynchrony.hpp"

#include <algorithm>

#include "emulator/isa/warpgroup_product.hpp"

namespace wc::counts {
namespace {

Asynchrony asynchronyOf(const isa::Fence& fence) {
  using enum Asynchrony::Role;
  switch (fence.kind) {
    case isa::Fence::Kind::bulkWait: return {storeWait, fence.pendingGroups};
    case isa::Fence::Kind::productCommit: return {productCommit};
    case isa::Fence::Kind::productWait: return {productWait, fence.pendingGroups};
    case isa::Fence::Kind::clusterArrive: return {fence.order == isa::Order::relaxed ? plain : clusterRelease};
    default: return {};
  }
}

Asynchrony asynchronyOf(const isa::Operation& operation) {
  using enum Asynchrony::Role;
  return std::visit(
      Overloaded{
          [](const isa::Fence& fence) { return asynchronyOf(fence); },
          [](const isa::AsyncCopy&) { return Asynchrony{threadCopy}; },
          [](const isa::BulkCopy& copy) { return Asynchrony{copy.mbarrier.base != isa::none ? bulkLoad : bulkStore}; },
          [](const isa::WarpgroupProduct& wgmma) {
            return Asynchrony{product, 0, isa::sharedBytesPerWarp(wgmma)};
          },
          [](const isa::Transfer& load) { return Asynchrony{load.testsMbarrier ? mbarrierTest : plain}; },
          [](const auto&) { return Asynchrony(); }},
      operation.action);
}

/// A loop only waits if it has no other access to memory than tests of an mbarrier, and no barrier.
void markIfWaiting(const DataFlow& flow, uint32_t head, uint32_t branch, std::span<MachineInstruction> code) {
  uint32_t test = ptx::none;
  for (uint32_t index = head; index <= branch; ++index) {
    const isa::Effects& effects = flow.nodes[index].effects;
    if (code[index].asynchrony.role == Asynchrony::Role::mbarrierTest) {
      test = std::min(test, index);
    } else if (effects.reads || effects.writes || effects.synchronizes) {
      return;
    }
  }
  if (test == ptx::none) return;
  uint32_t start = test, end = test + 1;
  while (start > head && !code[start].startsRegion) --start;
  while (end <= branch && !code[end].startsRegion) ++end;
  for (uint32_t index = head; index <= branch; ++index) {
    code[index].asynchrony.inWaitLoop = true;
    code[index].asynchrony.leadsToTest = index >= start && index < end;
  }
}

}  // namespace

void findAsynchrony(const DataFlow& flow, std::span<const exec::InstructionInfo> instructions,
                    std::span<MachineInstruction> code) {
  bool tests = false;
  for (uint32_t index = 0; index < code.size(); ++index) {
    Asynchrony& own = code[index].asynchrony;
    for (const isa::Operation& operation : instructions[index].operations) {
      if (own.role == Asynchrony::Role::plain) own = asynchronyOf(operation);
    }
    tests = tests || own.role == Asynchrony::Role::mbarrierTest;
  }
  for (uint32_t branch = 0; tests && branch < code.size(); ++branch) {
    if (flow.nodes[branch].target <= branch) markIfWaiting(flow, flow.nodes[branch].target, branch, code);
  }
}

}  // namespace wc::counts
