#include "counts/machine/merged_accesses.hpp"

#include <algorithm>
#include <bit>
#include <map>
#include <optional>
#include <tuple>
#include <utility>

#include "emulator/exec/program/program.hpp"

namespace wc::counts {
namespace {

constexpr uint32_t widestBits = 4, mostElements = 4;

/// A number whose lowest `known` bits are those of `value`.
struct LowBits {
  uint32_t known = 0, value = 0;

  static LowBits of(uint32_t bits, uint64_t number) {
    bits = std::min(bits, widestBits);
    return {bits, static_cast<uint32_t>(number) & ((1U << bits) - 1)};
  }
  uint32_t zeros() const { return std::min<uint32_t>(known, std::countr_zero(value)); }
  bool operator==(const LowBits&) const = default;
};

LowBits operator+(LowBits a, LowBits b) { return LowBits::of(std::min(a.known, b.known), a.value + b.value); }
LowBits operator*(LowBits a, LowBits b) {
  return LowBits::of(std::min(a.known + b.zeros(), b.known + a.zeros()), a.value * b.value);
}
LowBits eitherOf(LowBits a, LowBits b) {
  return LowBits::of(std::min<uint32_t>({a.known, b.known, uint32_t(std::countr_zero(a.value ^ b.value))}), a.value);
}

/// Whether a loop compares a counter with a number, and starts it from one. ptxas unrolls such a loop.
bool hasFixedTurns(const DataFlow& flow, const DataFlow::Node& branch) {
  const uint32_t test = flow.writerOf(branch.syntax->guard);
  if (test == ptx::none || !flow.nodes[test].hasNumberAt(2) || flow.nodes[test].registerAt(1) == ptx::none)
    return false;
  return std::ranges::any_of(flow.registers[flow.nodes[test].registerAt(1)].writers, [&](uint32_t writer) {
    return flow.nodes[writer].what.kind == ClassKind::copy && flow.nodes[writer].hasNumberAt(1);
  });
}

/// Of what is carried around any other loop, ptxas knows only the trailing zeros.
std::vector<bool> carriedRegisters(const DataFlow& flow) {
  std::vector<bool> carried(flow.registers.size());
  for (uint32_t branch = 0; branch < flow.nodes.size(); ++branch) {
    if (flow.nodes[branch].target > branch || hasFixedTurns(flow, flow.nodes[branch])) continue;
    for (uint32_t index = flow.nodes[branch].target; index < branch; ++index) {
      for (const uint32_t reg : flow.nodes[index].writes)
        carried[reg] = flow.registers[reg].writers.front() < flow.nodes[branch].target;
    }
  }
  return carried;
}

/// The low bits of every register. Each starts as what its first writer gives, and loses bits until all writers agree.
class Alignments {
 public:
  Alignments(const DataFlow& flow, const exec::Program& program) : program_(program), bits_(flow.registers.size()) {
    const std::vector<bool> carried = carriedRegisters(flow);
    for (bool changed = true; changed;) {
      changed = false;
      for (const DataFlow::Node& node : flow.nodes) {
        for (const uint32_t reg : node.writes) {
          LowBits result = node.writes.size() == 1 ? resultOf(node) : LowBits();
          if (carried[reg]) result = LowBits::of(result.zeros(), 0);
          const LowBits agreed = eitherOf(bits_[reg].value_or(result), result);
          changed |= std::exchange(bits_[reg], agreed) != agreed;
        }
      }
    }
  }

  LowBits of(const ptx::Operand& operand) const {
    using Kind = ptx::Operand::Kind;
    const LowBits offset = LowBits::of(widestBits, operand.offset);
    if (operand.kind == Kind::integer) return LowBits::of(widestBits, operand.bits);
    if (operand.kind == Kind::reg) return bits_[operand.index].value_or(LowBits()) + offset;
    const auto placed = program_.sharedAddresses.find(operand.index);
    if (operand.kind != Kind::moduleVariable || placed == program_.sharedAddresses.end()) return {};
    return LowBits::of(widestBits, placed->second) + offset;
  }

 private:
  LowBits resultOf(const DataFlow::Node& node) const {
    const std::vector<ptx::Operand>& operands = node.syntax->operands;
    const auto source = [&](size_t index) { return index < operands.size() ? of(operands[index]) : LowBits(); };
    const LowBits a = source(1), b = source(2);
    const uint32_t both = std::min(a.known, b.known);
    switch (node.what.kind) {
      case ClassKind::copy:
      case ClassKind::resize: return a;
      case ClassKind::add: return a + b;
      case ClassKind::subtract: return LowBits::of(both, a.value - b.value);
      case ClassKind::multiply:
      case ClassKind::multiplyWide: return a * b;
      case ClassKind::multiplyAdd: return a * b + source(3);
      case ClassKind::shiftLeft:
        if (!node.hasNumberAt(2)) return LowBits::of(a.zeros(), 0);
        return a * LowBits::of(widestBits, operands[2].bits < widestBits ? 1U << operands[2].bits : 0);
      case ClassKind::bitAnd: return LowBits::of(std::max({both, a.zeros(), b.zeros()}), a.value & b.value);
      case ClassKind::bitOr: return LowBits::of(both, a.value | b.value);
      case ClassKind::logic: return LowBits::of(operands.size() == 3 ? both : 0, a.value ^ b.value);
      case ClassKind::select: return eitherOf(a, b);
      default: return {};
    }
  }

  const exec::Program& program_;
  std::vector<std::optional<LowBits>> bits_;
};

class MergeFinder {
 public:
  MergeFinder(const DataFlow& flow, const exec::Program& program, std::span<MachineInstruction> code)
      : flow_(flow), alignments_(flow, program), code_(code), versions_(flow.registers.size()) {}

  void run() {
    for (uint32_t index = 0; index < flow_.nodes.size(); ++index) {
      const DataFlow::Node& node = flow_.nodes[index];
      const bool isFence =
          code_[index].startsRegion || node.effects.synchronizes || node.effects.order != isa::Order::weak;
      if (isFence || node.effects.mayWrite(Space::shared)) settle(loads_);
      if (isFence || node.effects.mayRead(Space::shared)) settle(stores_);
      if (code_[index].isPredicated || node.entries != 0) ++arm_;
      if (!node.isGuarded() && canMerge(node)) add(index);
      for (const uint32_t reg : node.writes) ++versions_[reg];
    }
    settle(loads_);
    settle(stores_);
  }

 private:
  struct Member {
    uint32_t instruction, start, bytes;  ///< `start` counts within the window.
  };
  /// An aligned run of bytes that one access could take: what its address is made from, that register's version, the
  /// window's distance from it, its size, its elements' size, and the predicated arm that it is in, if any.
  using Window = std::tuple<uint64_t, uint32_t, int64_t, uint32_t, uint32_t, uint32_t>;
  using Windows = std::map<Window, std::vector<Member>>;

  /// Of narrow elements, only loads of halves into registers of their own size are merged.
  static bool canMerge(const DataFlow::Node& node) {
    const isa::Transfer* transfer = node.transfer;
    if (transfer == nullptr || transfer->address.space != Space::shared || transfer->order != isa::Order::weak ||
        node.effects.synchronizes || node.writes.size() > transfer->elements) {
      return false;
    }
    return transfer->elementBytes >= 4 || (transfer->elementBytes == 2 && !transfer->isStore);
  }

  void add(uint32_t index) {
    const DataFlow::Node& node = flow_.nodes[index];
    const isa::Transfer& transfer = *node.transfer;
    const ptx::Operand& address = node.syntax->operands[transfer.isStore ? 0 : 1];
    if (address.kind != ptx::Operand::Kind::address) return;
    if (transfer.elementBytes == 2 && (node.writes.empty() || flow_.registers[node.writes.front()].bytes != 2)) return;
    const ptx::Operand* base = &address.elements.front();
    int64_t offset = address.offset + base->offset;
    const LowBits low = alignments_.of(*base) + LowBits::of(widestBits, address.offset);
    // ptxas folds a constant that was added before into the access.
    while (base->kind == ptx::Operand::Kind::reg && flow_.writerOf(base->index) != ptx::none) {
      const DataFlow::Node& writer = flow_.nodes[flow_.writerOf(base->index)];
      if (writer.what.kind != ClassKind::add || !writer.hasNumberAt(2) || flow_.writerOf(base->index) >= index ||
          flow_.writerOf(writer.registerAt(1)) >= flow_.writerOf(base->index)) {
        break;
      }
      offset += static_cast<int32_t>(writer.syntax->operands[2].bits);
      base = &writer.syntax->operands[1];
    }
    const uint32_t size = std::min(1U << low.known, mostElements * transfer.elementBytes), start = low.value % size;
    const bool inRegister = base->kind == ptx::Operand::Kind::reg;
    const Window window = {uint64_t{base->index} << 1 | uint64_t{inRegister},
                           inRegister ? versions_[base->index] : 0,
                           offset - start,
                           size,
                           transfer.elementBytes,
                           code_[index].isGuarded ? arm_ : 0};
    const uint32_t bytes = transfer.elementBytes * transfer.elements;
    if (bytes < size) (transfer.isStore ? stores_ : loads_)[window].push_back({index, start, bytes});
  }

  void settle(Windows& windows) {
    for (const auto& [window, members] : windows) merge(members, 0, std::get<3>(window), &windows == &loads_);
    windows.clear();
  }

  /// A store must fill the run. A load may leave one element of four unused.
  void merge(const std::vector<Member>& members, uint32_t start, uint32_t size, bool isLoad) {
    std::vector<Member> inside;
    uint32_t covered = 0;
    for (const Member& member : members) {
      if (member.start < start || member.start >= start + size || member.bytes >= size) continue;
      inside.push_back(member);
      covered |= ((1U << member.bytes) - 1) << member.start;
    }
    if (inside.size() < 2) return;
    if (4 * static_cast<uint32_t>(std::popcount(covered)) < (isLoad ? 3 : 4) * size) {
      merge(inside, start, size / 2, isLoad);
      return merge(inside, start + size / 2, size / 2, isLoad);
    }
    const Member& leader = isLoad ? inside.front() : inside.back();
    for (const Member& member : inside) {
      if (&member == &leader) continue;
      code_[member.instruction].merge.role = Merge::Role::follows;
      code_[member.instruction].code = {};
    }
    code_[leader.instruction].merge = {Merge::Role::leads, static_cast<uint8_t>(size),
                                       static_cast<uint8_t>(leader.start - start)};
  }

  const DataFlow& flow_;
  Alignments alignments_;
  std::span<MachineInstruction> code_;
  std::vector<uint32_t> versions_;  ///< How often each register has been written so far.
  uint32_t arm_ = 0;
  Windows loads_, stores_;
};

}  // namespace

void mergeAccesses(const DataFlow& flow, const exec::Program& program, std::span<MachineInstruction> code) {
  if (!program.sharedAddresses.empty()) MergeFinder(flow, program, code).run();
}

}  // namespace wc::counts
