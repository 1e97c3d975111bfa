#include "counts/machine/machine_code.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "counts/machine/asynchrony.hpp"
#include "counts/machine/merged_accesses.hpp"
#include "counts/machine/unrolling.hpp"
#include "emulator/exec/program/program.hpp"
#include "emulator/isa/contraction.hpp"

namespace wc::counts {
namespace {

/// ptxas guards up to so many instructions in place of branching around them.
constexpr float mostPredicated = 12;

/// Its code branches to a routine for awkward operands, and nothing is moved across that.
bool hasSlowPath(const isa::InstructionClass& what) {
  return what.kind == ClassKind::floatDivide || what.kind == ClassKind::floatRoot ||
         (what.kind == ClassKind::integerDivide && what.wide);
}

class FunctionModel {
 public:
  FunctionModel(const exec::Program& program, const exec::DecodedFunction& function, MachineCode& all)
      : first_(function.firstInstruction),
        code_(std::span(all).subspan(first_, function.syntax->instructions.size())),
        flow_(*function.syntax, std::span(program.instructions).subspan(first_, code_.size())) {
    for (uint32_t index = 0; index < code_.size(); ++index) expand(index);
    contract(*function.syntax);
    for (uint32_t index = 0; index < code_.size(); ++index) fold(index);
    hoistReciprocals();
    findRegions();
    mergeAccesses(flow_, program, code_);
    unrollLoops(flow_, code_);
    findInputs();
    findAsynchrony(flow_, std::span(program.instructions).subspan(first_), code_);
    // Every kernel starts by fetching its stack pointer and the descriptor of global memory.
    if (function.syntax->isKernel) code_.front().code += {.other = 2, .parallel = 2};
  }

 private:
  void expand(uint32_t index) {
    const DataFlow::Node& node = flow_.nodes[index];
    MachineInstruction& made = code_[index] = {node.what, expansionOf(node.what)};
    const std::vector<ptx::Operand>& operands = node.syntax->operands;
    if (readsFixedConstant(node)) made.code = {};
    if (node.what.kind == ClassKind::copy && operands.back().kind == ptx::Operand::Kind::special) {
      made.code = {.other = 1};
      made.readsSpecial = true;
    }
    made.isGuarded = node.isGuarded();
    made.code += loadingOfLiterals(node);
    made.hasResult = !node.writes.empty() && !flow_.registers[node.writes.front()].readers.empty();
    made.fencesGpu = node.effects.fences && node.effects.scope != isa::Scope::workgroup;
    made.increments = !operands.empty() && node.hasNumberAt(operands.size() - 1) && operands.back().bits == 1;
  }

  /// An instruction has room for one literal of 32 bits. Others must be moved into registers first.
  static Expansion loadingOfLiterals(const DataFlow::Node& node) {
    float moves = 0;
    for (const ptx::Operand& operand : node.syntax->operands) {
      if (operand.kind == ptx::Operand::Kind::float64 && static_cast<uint32_t>(operand.bits) != 0) moves += 2;
      if (operand.kind == ptx::Operand::Kind::float32 && node.what.kind == ClassKind::copy) moves += 0.5;
    }
    return {.other = moves, .parallel = moves};
  }

  /// Whether it is a 32-bit number times another, which a 64-bit sum can take in one instruction.
  bool isWideProduct(uint32_t reg) const {
    const uint32_t writer = flow_.writerOf(reg);
    if (writer == ptx::none) return false;
    const DataFlow::Node& node = flow_.nodes[writer];
    if (node.what.kind != ClassKind::shiftLeft) return node.what.kind == ClassKind::multiplyWide;
    const uint32_t shifted = flow_.writerOf(node.registerAt(1));
    return shifted != ptx::none && flow_.nodes[shifted].what.kind == ClassKind::resize;
  }

  /// Such a constant is an operand of the instruction that uses it.
  static bool readsFixedConstant(const DataFlow::Node& node) {
    return node.transfer != nullptr && node.transfer->address.space == Space::constant && node.reads.empty();
  }

  void contract(const ptx::Function& function) {
    std::vector<uint32_t> sums(code_.size());
    for (const isa::Contraction& each : isa::findContractions(function)) {
      code_[each.sum].fusion = MachineInstruction::Fusion::sum;
      if (++sums[each.multiply] != flow_.readersOf(each.multiply).size()) continue;
      code_[each.multiply].fusion = MachineInstruction::Fusion::product;
      code_[each.multiply].code = {};
    }
  }

  /// Machine instructions do more at once than PTX's: a scaled index, three operands, an offset in the address.
  void fold(uint32_t index) {
    const DataFlow::Node& node = flow_.nodes[index];
    const std::span<const uint32_t> readers = flow_.readersOf(index);
    if (node.what.kind == ClassKind::add && node.what.wide &&
        (isWideProduct(node.registerAt(1)) || isWideProduct(node.registerAt(2)))) {
      code_[index].code = {.multiply = 1};
    }
    if (readers.empty()) return;
    const auto allAre = [&](ClassKind least, ClassKind most) {
      return std::ranges::all_of(readers, [&](uint32_t reader) {
        const ClassKind kind = flow_.nodes[reader].what.kind;
        return kind >= least && kind <= most && !absorbing_.contains(reader);
      });
    };
    const bool isLone = readers.size() == 1 && !absorbing_.contains(index);
    bool folds = false;
    switch (node.what.kind) {
      case ClassKind::multiply:
      case ClassKind::multiplyWide: folds = allAre(ClassKind::add, ClassKind::add); break;
      case ClassKind::shiftLeft: folds = node.hasNumberAt(2) && allAre(ClassKind::add, ClassKind::add); break;
      case ClassKind::add:
      case ClassKind::subtract:
        if (node.hasNumberAt(2) && allAre(ClassKind::memory, ClassKind::memory)) code_[index].code = {};
        folds = isLone && allAre(ClassKind::add, ClassKind::subtract);
        break;
      case ClassKind::bitAnd:
      case ClassKind::bitOr:
      case ClassKind::logic: folds = isLone && allAre(ClassKind::bitAnd, ClassKind::logic); break;
      case ClassKind::predicateLogic: code_[index].code = {}; break;
      default: break;
    }
    if (!folds) return;
    for (const uint32_t reader : readers) {
      absorbing_.insert(reader);
      if (node.what.kind == ClassKind::multiply || node.what.kind == ClassKind::multiplyWide)
        code_[reader].code = code_[index].code;
    }
    code_[index].code = {};
  }

  /// A divisor's reciprocal is found as often as the divisor is, and not for each division.
  void hoistReciprocals() {
    std::set<uint32_t> divisors;
    for (uint32_t index = 0; index < code_.size(); ++index) {
      const DataFlow::Node& node = flow_.nodes[index];
      if (node.what.kind != ClassKind::integerDivide || node.what.wide || node.hasNumberAt(2)) continue;
      const uint32_t writer = flow_.writerOf(node.registerAt(2));
      if (writer == ptx::none || divisors.insert(writer).second)
        code_[writer == ptx::none ? index : writer].code += reciprocalOfDivisor();
    }
  }

  /// Whether the code that a branch skips is short and straight. It may end in the jump over an `else` that is so too.
  bool predicate(uint32_t branch) {
    const uint32_t target = flow_.nodes[branch].target;
    if (target <= branch || target >= code_.size()) return false;
    float skipped = 0;
    for (uint32_t index = branch + 1; index < target; ++index) {
      const DataFlow::Node& node = flow_.nodes[index];
      const bool isElse = index == branch + 1 && !flow_.nodes[branch].isGuarded();
      if (node.entries > (isElse ? 1 : 0)) return false;
      if (node.what.kind == ClassKind::branch && index + 1 == target && !node.isGuarded() && code_[index].isPredicated)
        break;
      const bool pins =
          node.effects.synchronizes || (node.what.kind >= ClassKind::branch && node.what.kind != ClassKind::hint);
      if (pins || hasSlowPath(node.what)) return false;
      if ((skipped += code_[index].code.instructions()) > mostPredicated) return false;
    }
    code_[branch].skipped = skipped;
    for (uint32_t index = branch + 1; index < target; ++index) code_[index].isGuarded = true;
    return true;
  }

  void closeLoop(uint32_t head, uint32_t branch) {
    code_[branch].loopHead = first_ + head;
    for (uint32_t index = head; index < branch; ++index) {
      for (const uint32_t reg : flow_.nodes[index].writes) {
        const std::vector<uint32_t>& readers = flow_.registers[reg].readers;
        const auto first = std::ranges::lower_bound(readers, head);
        if (first != readers.end() && *first <= index) code_[index].nextTurnsReader = first_ + *first;
      }
    }
  }

  void findRegions() {
    code_.front().startsRegion = true;
    for (auto index = static_cast<uint32_t>(code_.size()); index-- > 0;) {
      const DataFlow::Node& node = flow_.nodes[index];
      MachineInstruction& made = code_[index];
      const bool hasTarget = node.target < code_.size();
      if (hasTarget && flow_.nodes[node.target].what.kind == ClassKind::leave) {
        made.what.kind = ClassKind::leave;  // A guarded exit.
      } else if (hasTarget && predicate(index)) {
        made.isPredicated = true;
        made.code = {};
        continue;
      }
      if (node.target <= index) closeLoop(node.target, index);
      if (hasTarget) code_[node.target].startsRegion = true;
      const ClassKind kind = made.what.kind;
      const bool ends = kind == ClassKind::barrier || kind == ClassKind::fence ||
                        (kind >= ClassKind::branch && kind <= ClassKind::leave);
      if ((ends || hasSlowPath(made.what)) && index + 1 < code_.size()) code_[index + 1].startsRegion = true;
    }
  }

  /// ptxas keeps a load behind a store, unless the load is read-only or both count from the same register.
  bool mayNotPass(const DataFlow::Node& load, uint32_t store) const {
    if (store == ptx::none || (load.transfer != nullptr && load.transfer->cache == isa::CacheOperator::readOnly))
      return false;
    return load.effects.reads->base != flow_.nodes[store].effects.writes->base;
  }

  void findInputs() {
    std::vector<uint32_t> lastWriter(flow_.registers.size(), ptx::none);
    std::map<Space, uint32_t> lastStore;
    uint32_t lastCopy = ptx::none;
    for (uint32_t index = 0; index < code_.size(); ++index) {
      const DataFlow::Node& node = flow_.nodes[index];
      const auto waitFor = [&](uint32_t input) {
        if (input != ptx::none) code_[index].inputs.push_back(first_ + input);
      };
      for (const uint32_t reg : node.reads) waitFor(lastWriter[reg]);
      if (node.effects.reads) {
        const uint32_t store = lastStore.try_emplace(node.effects.reads->space, ptx::none).first->second;
        if (mayNotPass(node, store)) waitFor(store);
      }
      // A wait that leaves groups under way is for copies of earlier turns, which have had time to land.
      if (node.copyWait != nullptr && node.copyWait->pendingGroups == 0) waitFor(lastCopy);
      for (const uint32_t reg : node.writes) lastWriter[reg] = index;
      if (!node.effects.writes) continue;
      if (!node.effects.reads) {
        lastStore[node.effects.writes->space] = index;
      } else if (node.effects.reads->space != node.effects.writes->space) {
        lastCopy = index;
      }
    }
  }

  uint32_t first_;
  std::span<MachineInstruction> code_;
  DataFlow flow_;
  std::set<uint32_t> absorbing_;  ///< Instructions that another has been folded into.
};

}  // namespace

uint32_t likelyRegisters(const exec::Program& program) {
  // ptxas aims for 32, with which an SM can be full. The emulator's own allocation shows if that is too few.
  constexpr uint32_t usual = 32, spare = 8;
  uint32_t words = spare;
  for (const isa::RegisterInfo& slot : program.functions.at(program.kernel).slots) {
    if (slot.origin == isa::RegisterInfo::Origin::variable && slot.width == isa::Width::bits32) ++words;
  }
  return std::max(usual, words);
}

const MachineCode& machineCodeOf(const exec::Program& program) {
  if (!program.analysed.has_value()) {
    MachineCode code(program.instructions.size());
    for (const auto& [index, function] : program.functions) {
      if (!function.lowered.empty() && !function.syntax->instructions.empty()) FunctionModel(program, function, code);
    }
    program.analysed = std::move(code);
  }
  return std::any_cast<const MachineCode&>(program.analysed);
}

}  // namespace wc::counts
