// Runs matrix products of one size on both machines, and checks them.
// Inputs and reference are made when first needed, so a size that only shows a recording costs nothing.
#pragma once

#include <optional>
#include <string>

#include "kernels/product.hpp"
#include "kernels/product_reference.hpp"
#include "lessons/evidence.hpp"
#include "lessons/workshop.hpp"

namespace wc::lessons {

/// One kernel at one size, as both machines ran it. Either may be missing.
struct Trial {
  uint32_t n = 0;
  Evidence evidence;
  std::optional<bool> sameBits;  ///< As the emulator's, with multiply-adds fused.

  bool onGpu() const { return evidence.measurement != nullptr; }
  std::optional<double> gflops() const;
  /// Of the GPU's result: "mismatches" or "rowsChecked".
  std::optional<double> checked(const std::string& key) const;
  std::optional<bool> passed() const;
  /// This trial's speed over the other's.
  std::optional<double> speedOver(const Trial& other) const;
};

struct EmulatedProduct {
  Launch launch;
  engine::LaunchResult result;

  std::span<const float> product() const { return launch.buffer("c").as<float>(); }
};

class ProductBench {
 public:
  /// `emulated` says that the size is small enough for that. If not, a sample of the rows is checked on the GPU, and
  /// its counters, which need each launch replayed many times, are not read.
  ProductBench(Workshop& workshop, uint32_t n, uint32_t seed, bool emulated = true);

  /// The work of one emulation, for Workshop::plan.
  static double workAt(uint32_t n) { return static_cast<double>(n) * n * n; }

  const kernels::ProductInputs& inputs();
  const kernels::ProductReference& reference();

  EmulatedProduct emulate(const kernels::ProductKernel& kernel, const engine::RunOptions& options = {});

  /// On the GPU alone, or from its recording.
  Trial measure(const kernels::ProductKernel& kernel, const counts::ClosedForm& closedForm);
  Trial measureCublas();
  /// On both machines, for a kernel that should be right.
  Trial compare(const kernels::ProductKernel& kernel, const counts::ClosedForm& closedForm,
                const engine::RunOptions& options = {});

 private:
  std::string recipe() const;
  cuda::Measurement withChecks(cuda::Measurement measurement, std::span<const float> product);

  Workshop& workshop_;
  uint32_t n_, seed_;
  bool emulated_;
  std::optional<kernels::ProductInputs> inputs_;
  std::optional<kernels::ProductReference> reference_;
};

}  // namespace wc::lessons
