// A run of multiply-adds into one sum, whose factors are loaded just for them: the heart of every matrix product,
// convolution and stencil. The executor can take such factors from memory straight into the arithmetic.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace wc::passes {

struct Function;

struct DotProduct {
  enum class Kind : uint8_t { f32, f32RoundedTwice, f64, f16, bf16, f16ToF32, bf16ToF32, s8, u8 };
  static constexpr size_t mostTerms = 32;

  /// The places of a term's loads in the block's body.
  struct Term {
    uint32_t first, second;
  };

  Kind kind = Kind::f32;
  /// The operations from `begin` up to `end` are the product's alone, and the last of them gives its result.
  uint32_t begin = 0, end = 0;
  uint32_t firstSum = 0;  ///< The first multiply-add, whose third source is what the sum starts from.
  std::vector<Term> terms;
};

/// Fills in BasicBlock::dotProducts, and moves the address arithmetic that lies between their terms before them.
void fuseDotProducts(Function& function);

}  // namespace wc::passes
