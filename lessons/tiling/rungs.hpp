// The ladder of matrix products, each one step from the last.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "counts/closed_forms.hpp"
#include "kernels/product.hpp"

namespace wc::lessons {

struct LadderRung {
  std::string_view name;
  std::string_view step;  ///< What it changes from the rung below.
  kernels::ProductKernel kernel;
  counts::ClosedForm (*closedForm)(uint64_t n) = nullptr;
};

/// From the bottom.
const std::vector<LadderRung>& ladderRungs();

}  // namespace wc::lessons
