// The tiling lesson's kernels, and the products that they run on.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "counts/closed_forms.hpp"
#include "engine/run.hpp"
#include "kernels/product.hpp"
#include "lessons/kernel_run.hpp"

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

/// A matrix product of one size. Its inputs and its reference are made when first needed, so a size that only shows a
/// recording costs nothing.
class Problem {
 public:
  /// If it is too `large` to emulate, a sample of the rows is checked on the GPU, and its counters, which need each
  /// launch replayed many times, are not read.
  Problem(uint32_t n, uint32_t seed, bool large = false) : n_(n), seed_(seed), large_(large) {}

  uint32_t n() const { return n_; }

  const kernels::ProductInputs& inputs() {
    if (!inputs_) inputs_ = kernels::ProductInputs::random(n_, seed_);
    return *inputs_;
  }

  const kernels::ProductReference& reference() {
    constexpr uint32_t sampledRows = 64;
    if (!reference_) reference_.emplace(inputs(), large_ ? sampledRows : n_);
    return *reference_;
  }

  /// Valid as long as this object.
  Experiment experiment(const Variant& variant) {
    return {.name = variant.kernel.entry,
            .ptx = variant.kernel.ptx(),
            .launch = variant.kernel.outline(n_),
            .check = [this](const Launch& done) { return reference().check(done.buffer("c").as<float>()); },
            .closedForm = variant.closedForm(n_),
            .onGpu = large_ ? timeOnly : cuda::MeasureOptions(),
            .makeLaunch = [this, kernel = variant.kernel] { return kernel.launch(inputs()); },
            .n = n_,
            .racy = variant.stale};
  }

 private:
  uint32_t n_, seed_;
  bool large_;
  std::optional<kernels::ProductInputs> inputs_;
  std::optional<kernels::ProductReference> reference_;
};

}  // namespace wc::lessons
