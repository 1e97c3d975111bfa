// A matrix product as tiles, which is how nearly every shape lies in its registers and what a vector kernel needs.
//
// A register of A or B holds 8 lines (rows of A, columns of B), four lanes to a line, and each lane some neighbours
// along k. The sums lie in tiles of 8 x 8, four lanes to a row: in one register as f16, and else in two, even columns
// first.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "emulator/isa/fragment.hpp"
#include "emulator/isa/operation.hpp"

namespace wc::isa {

struct TiledProduct {
  static constexpr uint32_t side = 8, mostLines = 32, mostDepth = 32, mostSumRegisters = 8;

  struct Factor {
    uint32_t line, k;
  };
  struct Sum {
    uint32_t row, column;
  };

  Element aType, bType, sumType;
  uint32_t depth;
  /// Where each register, or tile of sums, begins. The Collective's sources are these three, in this order.
  std::vector<Factor> a, b;
  std::vector<Sum> sums;
};

/// Empty for any other collective, and for the few products that have another form.
std::optional<TiledProduct> asTiledProduct(const Collective& collective);

}  // namespace wc::isa
