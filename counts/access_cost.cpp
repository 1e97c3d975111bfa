#include "counts/access_cost.hpp"

#include <algorithm>

namespace wc::counts {
namespace {

AccessCost sumOverWarps(const CostRules& rules, const exec::Access& access) {
  AccessCost cost;
  for (const uint32_t warp : exec::SetBits(access.lanes->warps())) {
    const WarpAccess part = warpOf(access, warp);
    uint32_t transfers = 0;
    if (access.space == isa::Space::global) {
      transfers = rules.sectorsOf(part);
    } else {
      const BankCost banks = rules.bankCostOf(part);
      transfers = banks.wavefronts;
      cost.conflicts += banks.conflicts;
    }
    cost.transfers += transfers;
    cost.dearestWarp = transfers > cost.dearestTransfers ? warp : cost.dearestWarp;
    cost.dearestTransfers = std::max<uint8_t>(cost.dearestTransfers, transfers);
  }
  return cost;
}

/// All that a cost depends on besides the footprint. Moving a base by whole sectors only renames sectors and banks.
uint32_t variantOf(const exec::Access& access) {
  return static_cast<uint32_t>(access.space) << 24 | static_cast<uint32_t>(access.kind) << 16 |
         static_cast<uint32_t>(access.bytes) << 8 | static_cast<uint32_t>(access.base % sectorBytes);
}

}  // namespace

AccessCost AccessCosts::of(const exec::Access& access) {
  if (access.footprint == 0) return sumOverWarps(rules_, access);
  constexpr uint64_t goldenRatio = 0x9e3779b97f4a7c15;
  const uint32_t variant = variantOf(access);
  Entry& entry = entries_[(access.footprint << 32 | variant) * goldenRatio >> (64 - slotBits)];
  if (entry.footprint != access.footprint || entry.variant != variant) {
    entry = {access.footprint, variant, sumOverWarps(rules_, access)};
  }
  return entry.cost;
}

}  // namespace wc::counts
