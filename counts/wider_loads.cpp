#include "counts/wider_loads.hpp"

#include <algorithm>
#include <array>
#include <string_view>
#include <vector>

namespace wc::counts {
namespace {

constexpr uint32_t widestLoadBytes = 16;
/// A merged value waits in a register, and a thread has fewer than this.
constexpr size_t mostPendingLoads = 256;

struct PendingLoad {
  SiteCounts* site;
  const ptx::Operand* base;
  int64_t offset;
};

bool hasModifier(std::string_view opcode, std::string_view modifier) {
  return opcode.find(modifier) != std::string_view::npos;
}

bool isPlainSharedLoad(std::string_view opcode) {
  return opcode.starts_with("ld.") && hasModifier(opcode, ".shared") && !hasModifier(opcode, ".volatile") &&
         !hasModifier(opcode, ".relaxed") && !hasModifier(opcode, ".acquire");
}

/// No load moves across a jump, synchronization, or what may write shared memory. A conditional branch is no obstacle,
/// since ptxas turns short ones into predicates.
bool pinsLoads(const ptx::Instruction& instruction) {
  const std::string_view opcode = instruction.opcode;
  if (opcode.starts_with("bra")) return instruction.guard == ptx::none;
  constexpr std::array<std::string_view, 8> always = {"brx",    "call",  "ret", "bar",
                                                      "membar", "fence", "cp.", "mbarrier"};
  if (std::any_of(always.begin(), always.end(), [&](auto name) { return opcode.starts_with(name); })) return true;
  const bool writes = opcode.starts_with("st.") || opcode.starts_with("atom.") || opcode.starts_with("red.");
  return writes && !hasModifier(opcode, ".global") && !hasModifier(opcode, ".local");
}

bool isSameBase(const ptx::Operand& a, const ptx::Operand& b) { return a.kind == b.kind && a.index == b.index; }

bool overwrites(const ptx::Operand& result, const ptx::Operand& base) {
  if (result.kind == ptx::Operand::Kind::address) return false;
  return isSameBase(result, base) || std::any_of(result.elements.begin(), result.elements.end(),
                                                 [&](const ptx::Operand& part) { return isSameBase(part, base); });
}

bool formOneLoad(const PendingLoad& lower, const PendingLoad& upper) {
  const AccessSample& sample = lower.site->sharedSample;
  if (!isSameBase(*lower.base, *upper.base) || upper.offset != lower.offset + sample.bytes) return false;
  const uint32_t bytes = 2 * sample.bytes;
  uint32_t addressBits = lower.site->sharedAddressBits;
  for (const uint32_t address : sample.addresses()) addressBits |= address;
  return upper.site->sharedSample.bytes == sample.bytes && bytes <= widestLoadBytes && addressBits % bytes == 0 &&
         upper.site->counts.sharedLoads == lower.site->counts.sharedLoads;
}

}  // namespace

void markMergeableLoads(std::span<SiteCounts> sites, std::span<const exec::InstructionInfo> instructions) {
  std::vector<PendingLoad> pending;
  for (SiteCounts& site : sites) {
    const ptx::Instruction& syntax = *instructions[site.site.instruction].syntax;
    if (pinsLoads(syntax)) pending.clear();
    if (syntax.operands.empty()) continue;

    if (isPlainSharedLoad(syntax.opcode) && !site.sharedSample.empty()) {
      const ptx::Operand& address = syntax.operands.at(1);
      if (address.elements.empty()) continue;
      const PendingLoad load{&site, &address.elements.front(), address.offset};
      for (const PendingLoad& earlier : pending) {
        if (earlier.offset < load.offset ? formOneLoad(earlier, load) : formOneLoad(load, earlier)) {
          site.mergeable = earlier.site->mergeable = true;
        }
      }
      if (pending.size() == mostPendingLoads) pending.erase(pending.begin());
      pending.push_back(load);
    }
    std::erase_if(pending, [&](const PendingLoad& load) { return overwrites(syntax.operands.front(), *load.base); });
  }
}

}  // namespace wc::counts
