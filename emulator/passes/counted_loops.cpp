#include "emulator/passes/counted_loops.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "emulator/isa/compare.hpp"
#include "emulator/isa/logic.hpp"

namespace wc::passes {
namespace {

using Registers = std::vector<isa::Register>;

/// A thread's local arrays count as one more register.
constexpr isa::Register localMemory = isa::none - 1;

const isa::Transfer* localTransferOf(const isa::Operation& operation) {
  const auto* transfer = std::get_if<isa::Transfer>(&operation.action);
  const bool isLocal = transfer != nullptr && transfer->address.space == isa::Space::local;
  return isLocal && !transfer->passesArgument ? transfer : nullptr;
}

/// Whether it can give a value that none of its operands had. A flag that is only set or passed on soon stands still.
bool makesNewValues(const isa::Operation& operation, const Function& function) {
  using namespace isa;
  constexpr std::array moves = {scalar<copy<uint32_t>>, scalar<copy<uint64_t>>, scalar<select<uint32_t>>,
                                scalar<select<uint64_t>>};
  const auto* compute = std::get_if<Compute>(&operation.action);
  return compute != nullptr && function.registers[compute->result].width != Width::predicate &&
         std::ranges::find(moves, compute->function) == moves.end();
}

bool readsClock(const isa::Operation& operation) {
  const auto* query = std::get_if<isa::Query>(&operation.action);
  return query != nullptr && query->what == isa::Query::What::clock;
}

bool tellsOthers(const isa::Operation& operation) {
  const isa::Effects effects = effectsOf(operation);
  return effects.mayWrite(isa::Space::global) || effects.mayWrite(isa::Space::shared) ||
         std::holds_alternative<isa::Call>(operation.action);
}

/// How the values in one loop follow from each other.
class LoopFlow {
 public:
  LoopFlow(const Function& function, uint32_t header, uint32_t latch)
      : function_(function), header_(header), latch_(latch), guards_(latch + 1 - header) {
    for (uint32_t index = header; index <= latch; ++index) {
      if (!function.isToolkitCall) addGuard(index);
      forEachOperation(function.blocks[index], [&](const isa::Operation& operation) { add(operation, index); });
    }
  }

  /// Those that read the clock, or change a value from turn to turn, if that decides when the loop ends or what it
  /// writes.
  std::vector<uint32_t> countingBlocks() const {
    std::set<uint32_t> counting;
    std::set<isa::Register> seen;
    for (Registers pending = deciding_; !pending.empty();) {
      const isa::Register value = pending.back();
      pending.pop_back();
      if (!seen.insert(value).second) continue;
      const bool counts = readFirst_.contains(value) && feedsItself(value);
      for (auto [entry, end] = definitions_.equal_range(value); entry != end; ++entry) {
        const auto& [operation, sources, block] = entry->second;
        if (counts || (readsClock(*operation) && !function_.isToolkitCall)) counting.insert(block);
        pending.insert(pending.end(), sources.begin(), sources.end());
        pending.insert(pending.end(), guards_[block - header_].begin(), guards_[block - header_].end());
      }
    }
    return {counting.begin(), counting.end()};
  }

 private:
  struct Definition {
    const isa::Operation* operation;
    Registers sources;
    uint32_t block;
  };

  bool leaves(uint32_t to) const { return to < header_ || to > latch_; }

  /// A branch guards the blocks before its two ways meet again.
  void addGuard(uint32_t index) {
    const BasicBlock& branching = function_.blocks[index];
    if (branching.taken == isa::none) return;
    std::set<uint32_t> ahead;
    const auto passOn = [&](uint32_t from) {
      for (const uint32_t to : {function_.blocks[from].next, function_.blocks[from].taken}) {
        if (to > from && !leaves(to)) ahead.insert(to);
      }
    };
    for (passOn(index); ahead.size() > 1;) {
      const uint32_t guarded = ahead.extract(ahead.begin()).value();
      guards_[guarded - header_].push_back(branching.exitAs<isa::Branch>()->condition);
      passOn(guarded);
    }
  }

  void add(const isa::Operation& operation, uint32_t index) {
    Registers sources;
    const auto onRead = [&](isa::Register source) {
      sources.push_back(source);
      if (!definitions_.contains(source)) readFirst_.insert(source);
    };
    const auto onWrite = [&](isa::Register result) {
      definitions_.emplace(result, Definition{&operation, sources, index});
    };
    const isa::Transfer* local = localTransferOf(operation);
    if (local != nullptr && !local->isStore) onRead(localMemory);
    forEachOperand(operation, onRead, onWrite);
    if (local != nullptr && local->isStore) onWrite(localMemory);
    const BasicBlock& block = function_.blocks[index];
    const bool exits = std::holds_alternative<isa::Branch>(operation.action) && block.taken != isa::none &&
                       (leaves(block.taken) || leaves(block.next));
    if (!exits && (function_.isToolkitCall || !tellsOthers(operation))) return;
    deciding_.insert(deciding_.end(), sources.begin(), sources.end());
    deciding_.insert(deciding_.end(), guards_[index - header_].begin(), guards_[index - header_].end());
  }

  /// Through arithmetic, and not through memory that others can write.
  bool feedsItself(isa::Register start) const {
    std::set<std::pair<isa::Register, bool>> seen;
    for (std::vector pending = {std::pair(start, false)}; !pending.empty();) {
      const auto [value, isNew] = pending.back();
      pending.pop_back();
      if (value == start && isNew) return true;
      if (!seen.emplace(value, isNew).second) continue;
      for (auto [entry, end] = definitions_.equal_range(value); entry != end; ++entry) {
        const auto& [operation, sources, block] = entry->second;
        if (effectsOf(*operation).reads && localTransferOf(*operation) == nullptr) continue;
        for (const isa::Register source : sources)
          pending.emplace_back(source, isNew || makesNewValues(*operation, function_));
      }
    }
    return false;
  }

  const Function& function_;
  uint32_t header_, latch_;
  std::vector<Registers> guards_;  ///< For each block, the conditions that decide whether it runs.
  std::multimap<isa::Register, Definition> definitions_;
  std::set<isa::Register> readFirst_;  ///< They come from the turn before, or from outside.
  Registers deciding_;
};

bool mayPoll(const BasicBlock& block) {
  return block.exitAs<isa::Call>() != nullptr ||
         std::any_of(block.body.begin(), block.body.end(), [](const isa::Operation& operation) {
           const isa::Effects effects = effectsOf(operation);
           return effects.observes && effects.order != isa::Order::weak;
         });
}

}  // namespace

void findCountedLoops(Function& function) {
  std::vector<BasicBlock>& blocks = function.blocks;
  if (std::none_of(blocks.begin(), blocks.end(), mayPoll)) return;
  // Going backward meets outer loops first. A counted loop inside one that only waits is a part of that wait.
  uint32_t waitBegins = isa::none;
  for (uint32_t latch = blocks.size(); latch-- > 0;) {
    const uint32_t header = std::min(blocks[latch].next, blocks[latch].taken);
    if (header > latch || latch >= waitBegins) continue;
    blocks[latch].countingBlocks = LoopFlow(function, header, latch).countingBlocks();
    if (blocks[latch].countingBlocks.empty()) waitBegins = header;
  }
}

}  // namespace wc::passes
