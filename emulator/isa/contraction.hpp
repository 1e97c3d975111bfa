// The multiplies that ptxas fuses into the adds that use them, which then round once.
// It does so if neither names a rounding and the product is needed nowhere else. Of two products in one sum it takes
// the first.
#pragma once

#include <cstdint>
#include <vector>

#include "emulator/ptx/module.hpp"

namespace wc::isa {

struct Contraction {
  uint32_t multiply = 0, sum = 0;  ///< Into Function::instructions.
  uint32_t operand = 1;            ///< Which of the sum's is the product: 1 or 2.
};

/// In the order of their sums.
std::vector<Contraction> findContractions(const ptx::Function& function);

/// A function with spare registers, and for each of its instructions those that do its work when products are fused.
struct FusedFunction {
  ptx::Function function;
  std::vector<std::vector<ptx::Instruction>> replacements;  ///< Empty where the instruction stands.
};

FusedFunction fuseProducts(const ptx::Function& function);

}  // namespace wc::isa
