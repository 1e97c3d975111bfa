#include "emulator/passes/register_uses.hpp"

#include <utility>

#include "emulator/passes/control_flow.hpp"

namespace wc::passes {
namespace {

/// Cooper, Harvey and Kennedy's method. The layout puts every block after its dominators.
class Dominators {
 public:
  explicit Dominators(const std::vector<BasicBlock>& blocks) : first_(blocks.size()), count_(blocks.size(), 1) {
    const std::vector<uint32_t> parents = findParents(blocks);
    for (size_t block = blocks.size(); block-- > 1;) count_[parents[block]] += count_[block];
    std::vector<uint32_t> numbered(blocks.size(), 1);
    for (size_t block = 1; block < blocks.size(); ++block) {
      first_[block] = first_[parents[block]] + numbered[parents[block]];
      numbered[parents[block]] += count_[block];
    }
  }

  bool dominates(uint32_t above, uint32_t below) const { return first_[below] - first_[above] < count_[above]; }

 private:
  static std::vector<uint32_t> findParents(const std::vector<BasicBlock>& blocks) {
    const auto predecessors = predecessorsOf(blocks);
    std::vector<uint32_t> parents(blocks.size(), isa::none);
    parents[0] = 0;
    for (bool changed = true; std::exchange(changed, false);) {
      for (size_t block = 1; block < blocks.size(); ++block) {
        uint32_t common = isa::none;
        for (uint32_t other : predecessors[block]) {
          if (parents[other] == isa::none) continue;
          if (common == isa::none) common = other;
          while (common != other) common > other ? common = parents[common] : other = parents[other];
        }
        changed |= std::exchange(parents[block], common) != common;
      }
    }
    return parents;
  }

  /// Each block's subtree, as a range of a preorder numbering.
  std::vector<uint32_t> first_, count_;
};

}  // namespace

std::vector<uint32_t> countReads(const Function& function) {
  std::vector<uint32_t> reads(function.registers.size());
  for (const BasicBlock& block : function.blocks) {
    forEachOperation(block, [&](const isa::Operation& operation) {
      forEachOperand(
          operation, [&](isa::Register source) { ++reads[source]; }, [](isa::Register) {});
    });
  }
  return reads;
}

std::vector<bool> findSingleValued(const Function& function) {
  const Dominators dominators(function.blocks);
  std::vector<bool> single(function.registers.size(), true);
  std::vector<uint32_t> writtenIn(function.registers.size(), isa::none);
  for (uint32_t block = 0; block < function.blocks.size(); ++block) {
    const auto read = [&](isa::Register source) {
      if (function.registers[source].origin != isa::RegisterInfo::Origin::variable) return;
      if (writtenIn[source] == isa::none || !dominators.dominates(writtenIn[source], block)) single[source] = false;
    };
    const auto write = [&](isa::Register result) {
      if (std::exchange(writtenIn[result], block) != isa::none) single[result] = false;
    };
    forEachOperation(function.blocks[block],
                     [&](const isa::Operation& operation) { forEachOperand(operation, read, write); });
  }
  return single;
}

}  // namespace wc::passes
