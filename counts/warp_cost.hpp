// What one warp's access costs a GPU: sectors of global memory, wavefronts of shared memory. The rules are those of
// docs/counts.md, and hold for accesses that are aligned to their width, as all legal ones are.
#pragma once

#include <cstdint>

#include "emulator/exec/options.hpp"

namespace wc::counts {

inline constexpr uint32_t sectorBytes = 32;
inline constexpr uint32_t bankCount = 32;
inline constexpr uint32_t bankBytes = 4;

/// Lane i of `lanes` touches `bytes` bytes at `base + offsets[i]`.
struct WarpAccess {
  uint64_t base = 0;
  const uint32_t* offsets = nullptr;  ///< 32 of them; those of inactive lanes may hold anything.
  uint32_t lanes = 0;                 ///< Not empty.
  uint8_t bytes = 4;
  bool isLoad = true;
};

struct BankCost {
  uint32_t wavefronts = 0;
  uint32_t conflicts = 0;  ///< The wavefronts beyond one for each group of lanes that is served together.
};

struct CostRules {
  uint32_t (*sectorsOf)(const WarpAccess& access);
  BankCost (*bankCostOf)(const WarpAccess& access);
};

/// The same answers at any level that the CPU runs.
CostRules costRulesFor(exec::SimdLevel level);

}  // namespace wc::counts
