// A matrix product of one size. Its inputs and its reference are made when first needed, so a size that only shows a
// recording costs nothing.
#pragma once

#include <optional>

#include "kernels/product_reference.hpp"
#include "lessons/experiment.hpp"
#include "lessons/tiling/variants.hpp"

namespace wc::lessons {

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
