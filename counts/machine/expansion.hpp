// The machine instructions that one PTX instruction becomes, on its usual path. The figures are read from what ptxas
// 13.0 makes for sm_90.
#pragma once

#include <array>
#include <cstdint>

#include "emulator/isa/instruction_class.hpp"

namespace wc::counts {

/// Machine instructions, by the pipe that runs them.
struct Expansion {
  float float32 = 0, float64 = 0, float16 = 0, integer = 0, multiply = 0, special = 0;
  float other = 0;     ///< Loads, branches and the like, and moves and adds, which take whichever pipe is free.
  float fma = 0;       ///< Multiply-adds that the PTX does not show.
  float parallel = 0;  ///< Those that are not on the chain from the operands to the result.

  float instructions() const { return float32 + float64 + float16 + integer + multiply + special + other; }
  Expansion& operator+=(const Expansion& more);
};

Expansion expansionOf(const isa::InstructionClass& what);

/// What a 32-bit division does once for each divisor: it finds the reciprocal.
Expansion reciprocalOfDivisor();

}  // namespace wc::counts
