// What sort of work a PTX instruction asks of a GPU, for those who model the machine code that it becomes.
// What it does to memory is in its operations: see effects.hpp.
#pragma once

#include <cstdint>

#include "emulator/ptx/module.hpp"

namespace wc::isa {

/// The type that arithmetic is done in, as far as a GPU has a peak for each.
enum class Precision : uint8_t { float32, float64, float16, tensor16, tensorTf32, tensor64, tensorInteger, tensor8 };
inline constexpr size_t precisionCount = 8;

struct InstructionClass {
  enum class Kind : uint8_t {
    // clang-format off
    copy, parameter, resize, add, subtract, multiply, multiplyWide, multiplyHigh, multiplyAdd, shiftLeft, bitAnd, bitOr,
    logic, predicateLogic, compare, select, otherInteger, bitCount, integerDivide, video,
    floatAdd, floatSubtract, floatMultiply, floatFma, floatSign, floatExtreme, floatDivide, floatRoot,
    approximate, approximateAngle, approximateDivide, quickConvert, convert,
    memory, shuffle, vote, barrier, fence, tensor, branch, call, leave, hint
    // clang-format on
  };

  Kind kind = Kind::hint;
  Precision precision = Precision::float32;
  bool wide = false;       ///< It works on 64 bits.
  bool isSigned = false;   ///< Of an integer.
  bool isFloat = false;    ///< It has a floating-point type.
  bool flushes = false;    ///< .ftz
  bool contracts = false;  ///< A float add, sub or mul without a rounding suffix, which ptxas may fuse (manual, 9.7.3).
};

InstructionClass classOf(const ptx::Instruction& instruction);

}  // namespace wc::isa
