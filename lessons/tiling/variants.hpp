// The tiling lesson's kernels.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "counts/closed_forms.hpp"
#include "engine/run.hpp"
#include "kernels/product.hpp"

namespace wc::lessons {

struct Variant {
  std::string name;
  kernels::ProductKernel kernel;
  std::function<counts::ClosedForm(uint64_t n)> closedForm;
  bool stale = false;  ///< It lacks its first barrier.

  uint32_t tile() const { return kernel.block.x; }
  bool isNaive() const { return name == "naive"; }
  /// For JSON, "tiled16"; for sentences, "tiled 16". Both are "naive" for that.
  std::string key() const { return isNaive() ? name : name + std::to_string(tile()); }
  std::string label() const { return isNaive() ? name : name + ' ' + std::to_string(tile()); }
  /// Products are rounded before they are added, and a stale kernel meets the stale schedule.
  engine::RunOptions roundingTwice() const;
};

Variant naiveVariant();
Variant tiledVariant(uint32_t tile);
Variant staleVariant(uint32_t tile);

/// The first kernels, in the order of their rows, which readers rely on. The stale ones come last.
const std::vector<Variant>& tilingVariants();
/// The ladder up to cuBLAS from the bottom, each rung one step from the last.
const std::vector<Variant>& ladderRungs();

}  // namespace wc::lessons
