#include "counts/access_cost.hpp"

#include <algorithm>

#include "counts/warp_shortcuts.hpp"

namespace wc::counts {
namespace {

/// A warp's cost is never 0, which is how a shortcut says that the rules must tell.
template <class Shortcut>
[[gnu::always_inline]] inline AccessCost sumOverWarps(const CostRules& rules, const exec::Access& access,
                                                      Shortcut shortcut) {
  uint32_t total = 0, conflicts = 0, dearest = 0, dearestWarp = 0;
  for (const uint32_t warp : exec::SetBits(access.lanes->warps())) {
    uint32_t transfers = shortcut(warpOf(access, warp));
    if (access.space == isa::Space::global) {
      if (transfers == 0) transfers = rules.sectorsOf(warpOf(access, warp));
    } else {
      const BankCost banks =
          transfers != 0 ? BankCost{transfers, transfers - 1} : rules.bankCostOf(warpOf(access, warp));
      transfers = banks.wavefronts;
      conflicts += banks.conflicts;
    }
    total += transfers;
    dearestWarp = transfers > dearest ? warp : dearestWarp;
    dearest = std::max(dearest, transfers);
  }
  return {total, conflicts, static_cast<uint8_t>(dearestWarp), static_cast<uint8_t>(dearest)};
}

#ifdef __x86_64__
[[WARPCOUNT_AVX2, gnu::flatten]] AccessCost sumWithShortcuts(const CostRules& rules, const exec::Access& access) {
  if (access.space == isa::Space::global) return sumOverWarps(rules, access, shortcuts::Sectors());
  return sumOverWarps(rules, access, shortcuts::Wavefronts());
}
#endif

/// All that a cost depends on besides the footprint. Moving a base by whole sectors only renames sectors and banks.
uint32_t variantOf(const exec::Access& access) {
  return static_cast<uint32_t>(access.space) << 24 | static_cast<uint32_t>(access.kind) << 16 |
         static_cast<uint32_t>(access.bytes) << 8 | static_cast<uint32_t>(access.base % sectorBytes);
}

}  // namespace

AccessCost AccessCosts::workOut(const exec::Access& access) const {
#ifdef __x86_64__
  if (level_ != exec::SimdLevel::portable) return sumWithShortcuts(rules_, access);
#endif
  return sumOverWarps(rules_, access, [](const WarpAccess&) { return 0U; });
}

AccessCost AccessCosts::of(const exec::Access& access) {
  if (access.footprint == 0) return workOut(access);
  constexpr uint64_t goldenRatio = 0x9e3779b97f4a7c15;
  const uint32_t variant = variantOf(access);
  Entry& entry = entries_[(access.footprint << 32 | variant) * goldenRatio >> (64 - slotBits)];
  if (entry.footprint != access.footprint || entry.variant != variant) {
    entry = {access.footprint, variant, workOut(access)};
  }
  return entry.cost;
}

}  // namespace wc::counts
