#include "emulator/passes/control_flow.hpp"

#include <algorithm>
#include <utility>

#include "emulator/isa/effects.hpp"

namespace wc::passes {
namespace {

using isa::none;

void linkBlocks(std::vector<BasicBlock>& blocks, const std::vector<uint32_t>& blockOfLabel) {
  for (uint32_t index = 0; index + 1 < blocks.size(); ++index) {
    BasicBlock& block = blocks[index];
    if (block.exitAs<isa::Leave>() == nullptr) block.next = index + 1;
    if (const auto* branch = block.exitAs<isa::Branch>()) {
      (branch->condition == none ? block.next : block.taken) = blockOfLabel[branch->label];
    }
  }
}

std::vector<uint32_t> reversePostOrder(const std::vector<BasicBlock>& blocks) {
  std::vector<uint32_t> order, path = {0};
  std::vector<bool> seen(blocks.size());
  while (!path.empty()) {
    const BasicBlock& block = blocks[path.back()];
    // The taken side goes first, which puts it last: both arms of an `if` keep the order of the text.
    const uint32_t successor = block.taken != none && !seen[block.taken] ? block.taken : block.next;
    if (successor != none && !seen[successor]) {
      seen[successor] = true;
      path.push_back(successor);
    } else {
      order.push_back(path.back());
      path.pop_back();
    }
  }
  std::reverse(order.begin(), order.end());
  return order;
}

/// Finds loops as strongly connected components (Kosaraju), and then the loops inside each.
class BlockLayout {
 public:
  explicit BlockLayout(std::vector<BasicBlock>& blocks)
      : blocks_(blocks), predecessors_(predecessorsOf(blocks)), rank_(blocks.size()), depth_(blocks.size(), none) {
    const std::vector<uint32_t> reachable = reversePostOrder(blocks);
    for (uint32_t rank = 0; rank < reachable.size(); ++rank) {
      rank_[reachable[rank]] = rank;
      depth_[reachable[rank]] = 0;
    }
    placeBody(reachable, 0);
  }

  const std::vector<uint32_t>& order() const { return order_; }

 private:
  /// Deeper loops still run correctly, but their lanes may rejoin late.
  static constexpr uint32_t maxDepth = 64;

  /// Places `members`, whose first is their header. Returns whether the last block placed is outside any inner loop.
  bool placeBody(const std::vector<uint32_t>& members, uint32_t depth) {
    bool endsPlainly = true;
    for (const uint32_t block : members) {
      if (depth_[block] != depth) continue;
      const bool mayLoop = block != members.front() && depth < maxDepth;
      depth_[block] = depth + 1;
      const std::vector<uint32_t> component = mayLoop ? claimComponent(block, depth) : std::vector{block};
      endsPlainly = component.size() == 1 && !(mayLoop && leadsTo(block, block));
      if (endsPlainly) {
        order_.push_back(block);
      } else {
        placeLoop(component, depth + 1);
      }
      for (const uint32_t placed : component) depth_[placed] = none;
    }
    return endsPlainly;
  }

  /// The unplaced blocks at this depth from which `header` can be reached.
  std::vector<uint32_t> claimComponent(uint32_t header, uint32_t depth) {
    std::vector<uint32_t> component = {header};
    for (size_t index = 0; index < component.size(); ++index) {
      for (const uint32_t predecessor : predecessors_[component[index]]) {
        if (depth_[predecessor] != depth) continue;
        depth_[predecessor] = depth + 1;
        component.push_back(predecessor);
      }
    }
    std::sort(component.begin(), component.end(), [&](uint32_t a, uint32_t b) { return rank_[a] < rank_[b]; });
    return component;
  }

  void placeLoop(const std::vector<uint32_t>& members, uint32_t depth) {
    const uint32_t header = members.front();
    const bool endsPlainly = placeBody(members, depth);
    const auto backEdges =
        std::count_if(members.begin(), members.end(), [&](uint32_t m) { return leadsTo(m, header); });
    if (backEdges == 1 && endsPlainly && blocks_[order_.back()].exitAs<isa::Branch>() != nullptr) return;

    const auto latch = static_cast<uint32_t>(blocks_.size());
    blocks_.push_back({.next = header});
    order_.push_back(latch);
    for (const uint32_t member : members) {
      if (blocks_[member].next == header) blocks_[member].next = latch;
      if (blocks_[member].taken == header) blocks_[member].taken = latch;
    }
  }

  bool leadsTo(uint32_t from, uint32_t to) const { return blocks_[from].next == to || blocks_[from].taken == to; }

  std::vector<BasicBlock>& blocks_;
  std::vector<std::vector<uint32_t>> predecessors_;
  std::vector<uint32_t> rank_;
  std::vector<uint32_t> depth_;  ///< How many loops are known to hold the block; `none` once it is placed.
  std::vector<uint32_t> order_;
};

}  // namespace

std::vector<std::vector<uint32_t>> predecessorsOf(const std::vector<BasicBlock>& blocks) {
  std::vector<std::vector<uint32_t>> predecessors(blocks.size());
  for (uint32_t index = 0; index < blocks.size(); ++index) {
    for (const uint32_t successor : {blocks[index].next, blocks[index].taken}) {
      if (successor != none) predecessors[successor].push_back(index);
    }
  }
  return predecessors;
}

Function splitIntoBlocks(const isa::LoweredFunction& function) {
  std::vector<BasicBlock> blocks(2);
  std::vector<uint32_t> blockOfLabel(function.labelCount);
  std::vector<uint32_t> executedIn(function.work.size(), none);
  const auto current = [&] { return static_cast<uint32_t>(blocks.size() - 1); };

  uint32_t unissued = 0;
  const auto issueBelow = [&](uint32_t end) {
    for (; unissued < end; ++unissued) {
      blocks.back().issued.push_back(unissued);
      executedIn[unissued] = current();
    }
  };

  for (const isa::Operation& operation : function.operations) {
    const bool counted = operation.instruction != none;
    if (const auto* label = std::get_if<isa::Label>(&operation.action)) {
      if (counted) issueBelow(operation.instruction);
      if (!blocks.back().body.empty() || !blocks.back().issued.empty()) blocks.emplace_back();
      blockOfLabel[label->id] = current();
      continue;
    }
    // The return implied at the end of a function stands one past the last instruction, and is none itself.
    if (operation.instruction == executedIn.size()) {
      issueBelow(operation.instruction);
    } else if (counted) {
      issueBelow(operation.instruction + 1);
      executedIn[operation.instruction] = current();
    }
    if (isa::effectsOf(operation).endsBlock) {
      blocks.back().exit = operation;
      blocks.emplace_back();
    } else {
      blocks.back().body.push_back(operation);
    }
  }
  for (uint32_t instruction = 0; instruction < unissued; ++instruction) {
    blocks[executedIn[instruction]].executed.push_back(instruction);
  }
  linkBlocks(blocks, blockOfLabel);
  return {function.registers, std::move(blocks)};
}

void layOutBlocks(Function& function) {
  std::vector<BasicBlock>& blocks = function.blocks;
  const BlockLayout layout(blocks);

  std::vector<uint32_t> position(blocks.size());
  std::vector<BasicBlock> ordered;
  ordered.reserve(layout.order().size());
  for (const uint32_t block : layout.order()) {
    position[block] = static_cast<uint32_t>(ordered.size());
    ordered.push_back(std::move(blocks[block]));
  }
  for (BasicBlock& block : ordered) {
    if (block.next != none) block.next = position[block.next];
    if (block.taken != none) block.taken = position[block.taken];
  }
  blocks = std::move(ordered);
}

}  // namespace wc::passes
