#include "emulator/passes/slots.hpp"

#include <algorithm>
#include <array>
#include <queue>
#include <utility>

#include "base/errors.hpp"
#include "emulator/isa/effects.hpp"
#include "emulator/isa/logic.hpp"
#include "emulator/passes/control_flow.hpp"

namespace wc::passes {
namespace {

using isa::none;
using isa::Register;
using Origin = isa::RegisterInfo::Origin;

/// From a register's first to its last moment in block order. Spanning the blocks between, instead of fitting other
/// registers into the holes, keeps a running strand out of the slots that a waiting one needs.
struct Lifetime {
  uint32_t first = none, last = 0;

  void cover(uint32_t moment) {
    first = std::min(first, moment);
    last = std::max(last, moment);
  }
};

class SlotAssigner {
 public:
  explicit SlotAssigner(Function& function)
      : blocks_(function.blocks),
        invariants_(function.invariants),
        registers_(std::move(function.registers)),
        uses_(registers_.size()),
        liveOut_(blocks_.size()) {}

  std::vector<isa::RegisterInfo> assign() {
    findUses();

    findLiveness();
    zeroUnwritten();
    packVariables(lifetimes());
    for (size_t block = 0; block < blocks_.size(); ++block) rewrite(blocks_[block], liveOut_[block]);
    for (isa::Operation& operation : invariants_) rewrite(operation);
    return std::move(slots_);
  }

 private:
  static constexpr size_t maxLivePairs = size_t{1} << 26;

  struct Uses {
    std::vector<uint32_t> readFirstIn, writtenIn;  ///< Blocks, ascending.
  };

  bool isVariable(Register index) const { return registers_[index].origin == Origin::variable; }

  void findUses() {
    for (uint32_t block = 0; block < blocks_.size(); ++block) {
      const auto endsHere = [&](const std::vector<uint32_t>& list) { return !list.empty() && list.back() == block; };
      const auto read = [&](Register index) {
        Uses& uses = uses_[index];

        if (!endsHere(uses.writtenIn) && !endsHere(uses.readFirstIn)) uses.readFirstIn.push_back(block);
      };
      const auto write = [&](Register index) {
        if (!endsHere(uses_[index].writtenIn)) uses_[index].writtenIn.push_back(block);
      };
      forEachOperation(blocks_[block], [&](isa::Operation& operation) { forEachOperand(operation, read, write); });
    }
  }

  /// Walks back from each read to the writes that reach it, which costs only as much as the answer is large.
  void findLiveness() {
    const auto predecessors = predecessorsOf(blocks_);
    std::vector<Register> written(blocks_.size(), none);
    const auto addOnce = [](std::vector<Register>& list, Register index) {
      if (!list.empty() && list.back() == index) return false;
      list.push_back(index);
      return true;
    };
    size_t pairs = 0;
    for (Register index = 0; index < registers_.size(); ++index) {
      if (!isVariable(index)) continue;
      for (const uint32_t block : uses_[index].writtenIn) written[block] = index;
      std::vector<uint32_t> pending = std::move(uses_[index].readFirstIn);
      while (!pending.empty()) {
        const uint32_t block = pending.back();
        pending.pop_back();
        if (!addOnce(blocks_[block].liveIn, index)) continue;
        if (++pairs > maxLivePairs)
          throw InputError("a function keeps too many registers alive across too many blocks");
        for (const uint32_t predecessor : predecessors[block]) {
          if (addOnce(liveOut_[predecessor], index) && written[predecessor] != index) pending.push_back(predecessor);
        }
      }
    }
  }

  void zeroUnwritten() {
    constexpr std::array<isa::Scalar, 3> copyOfWidth = {isa::scalar<isa::copy<bool>>, isa::scalar<isa::copy<uint32_t>>,
                                                        isa::scalar<isa::copy<uint64_t>>};
    const auto firstZero = static_cast<Register>(registers_.size());
    for (const isa::Width width : {isa::Width::predicate, isa::Width::bits32, isa::Width::bits64}) {
      registers_.push_back({width, Origin::constant, 0});
    }
    for (const Register index : std::exchange(blocks_.front().liveIn, {})) {
      const auto width = static_cast<uint32_t>(registers_[index].width);
      blocks_.front().body.push_back({isa::Compute{copyOfWidth[width], index, {firstZero + width, none, none, none}}});
    }
  }

  std::vector<Lifetime> lifetimes() {
    std::vector<Lifetime> lifetimes(registers_.size());
    uint32_t moment = 0;
    for (size_t block = 0; block < blocks_.size(); ++block) {
      for (const Register index : blocks_[block].liveIn) lifetimes[index].cover(moment);
      forEachOperation(blocks_[block], [&](isa::Operation& operation) {
        // Results come a moment after sources, so a result may take the slot of a source that dies here. That would
        // cost a collective a copy.
        const uint32_t written = moment + (std::holds_alternative<isa::Collective>(operation.action) ? 0 : 1);
        forEachOperand(
            operation, [&](Register index) { lifetimes[index].cover(moment); },
            [&](Register index) { lifetimes[index].cover(written); });
        moment += 2;
      });
      for (const Register index : liveOut_[block]) lifetimes[index].cover(moment);
      ++moment;
    }
    return lifetimes;
  }

  /// Linear scan. The slot freed last is taken first, since it is the likeliest to be in the cache.
  void packVariables(const std::vector<Lifetime>& lifetimes) {
    std::vector<Register> variables;
    for (Register index = 0; index < registers_.size(); ++index) {
      if (isVariable(index) && lifetimes[index].first != none) variables.push_back(index);
    }
    std::stable_sort(variables.begin(), variables.end(),
                     [&](Register a, Register b) { return lifetimes[a].first < lifetimes[b].first; });

    using Tenancy = std::pair<uint32_t, Slot>;
    std::priority_queue<Tenancy, std::vector<Tenancy>, std::greater<>> occupied;
    std::array<std::vector<Slot>, 3> vacant;
    slotOf_.assign(registers_.size(), none);
    for (const Register index : variables) {
      for (; !occupied.empty() && occupied.top().first < lifetimes[index].first; occupied.pop()) {
        const Slot slot = occupied.top().second;
        vacant[static_cast<size_t>(slots_[slot].width)].push_back(slot);
      }
      std::vector<Slot>& candidates = vacant[static_cast<size_t>(registers_[index].width)];
      if (!candidates.empty()) {
        slotOf_[index] = candidates.back();
        candidates.pop_back();
      }
      occupied.emplace(lifetimes[index].last, slotFor(index));
    }
  }

  Slot slotFor(Register index) {
    if (slotOf_[index] == none) {
      slotOf_[index] = static_cast<Slot>(slots_.size());
      slots_.push_back(registers_[index]);
    }
    return slotOf_[index];
  }

  void rewrite(BasicBlock& block, std::vector<Register>& liveOut) {
    if (block.exit && block.exitAs<isa::Branch>() == nullptr) {
      block.liveAtExit = std::move(liveOut);
      forEachOperand(
          *block.exit, [&](Register index) { block.liveAtExit.push_back(index); }, [](Register) {});
    }
    const auto toSlot = [&](Register& index) { index = slotFor(index); };
    std::for_each(block.liveIn.begin(), block.liveIn.end(), toSlot);
    std::for_each(block.liveAtExit.begin(), block.liveAtExit.end(), toSlot);
    forEachOperation(block, [&](isa::Operation& operation) { rewrite(operation); });
  }

  void rewrite(isa::Operation& operation) {
    const auto toSlot = [&](Register& index) { index = slotFor(index); };
    forEachOperand(operation, toSlot, toSlot);
    if (auto* compute = std::get_if<isa::Compute>(&operation.action)) {
      std::replace(compute->sources.begin(), compute->sources.end(), none, zeroSlot);
    }
  }

  std::vector<BasicBlock>& blocks_;
  std::vector<isa::Operation>& invariants_;
  std::vector<isa::RegisterInfo> registers_;
  std::vector<Uses> uses_;
  std::vector<std::vector<Register>> liveOut_;
  std::vector<Slot> slotOf_;
  std::vector<isa::RegisterInfo> slots_ = {{isa::Width::bits32, Origin::constant, 0}};
};

}  // namespace

void assignSlots(Function& function) { function.registers = SlotAssigner(function).assign(); }

}  // namespace wc::passes
