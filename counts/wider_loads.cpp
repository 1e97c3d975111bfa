#include "counts/wider_loads.hpp"

#include <algorithm>
#include <array>
#include <string_view>
#include <vector>

#include "emulator/isa/effects.hpp"

namespace wc::counts {
namespace {

constexpr uint32_t widestLoadBytes = 16;
/// A merged value waits in a register, and a thread has fewer than this.
constexpr size_t mostPendingLoads = 256;

struct PendingLoad {
  SiteCounts* site;
  isa::Address address;
};

/// Null unless the instruction is just one plain load from shared memory.
const isa::Transfer* plainSharedLoad(const exec::InstructionInfo& instruction) {
  const isa::Transfer* found = nullptr;
  for (const isa::Operation& operation : instruction.operations) {
    if (std::holds_alternative<isa::Collective>(operation.action)) return nullptr;
    if (const auto* transfer = std::get_if<isa::Transfer>(&operation.action)) found = transfer;
  }
  const bool isPlain = found != nullptr && !found->isStore && found->order == isa::Order::weak;
  return isPlain && found->address.space == Space::shared && !instruction.work.movesFragment ? found : nullptr;
}

/// No load moves across a jump, synchronization, or what may write shared memory. A conditional branch is no obstacle,
/// since ptxas turns short ones into predicates.
bool pinsLoads(const isa::Operation& operation) {
  if (const auto* branch = std::get_if<isa::Branch>(&operation.action)) return branch->condition == isa::none;
  const isa::Effects effects = isa::effectsOf(operation);
  return effects.synchronizes || effects.mayWrite(Space::shared) || effects.order == isa::Order::acquire;
}

bool formOneLoad(const PendingLoad& lower, const PendingLoad& upper) {
  const AccessSample& sample = lower.site->sharedSample;
  if (lower.address.base != upper.address.base || upper.address.offset != lower.address.offset + sample.bytes)
    return false;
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
    const exec::InstructionInfo& instruction = instructions[site.site.instruction];
    if (std::any_of(instruction.operations.begin(), instruction.operations.end(), pinsLoads)) pending.clear();
    if (const isa::Transfer* transfer = plainSharedLoad(instruction);
        transfer != nullptr && !site.sharedSample.empty()) {
      const PendingLoad load{&site, transfer->address};
      for (const PendingLoad& earlier : pending) {
        if (earlier.address.offset < load.address.offset ? formOneLoad(earlier, load) : formOneLoad(load, earlier)) {
          site.mergeable = earlier.site->mergeable = true;
        }
      }
      if (pending.size() == mostPendingLoads) pending.erase(pending.begin());
      pending.push_back(load);
    }
    const auto forgetLoadsThrough = [&](isa::Register base) {
      std::erase_if(pending, [&](const PendingLoad& load) { return load.address.base == base; });
    };
    for (const isa::Operation& operation : instruction.operations)
      isa::forEachOperand(
          operation, [](isa::Register) {}, forgetLoadsThrough);
  }
}

}  // namespace wc::counts
