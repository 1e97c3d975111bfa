#include "lessons/tiling/product_bench.hpp"

#include <utility>
#include <vector>

#include <fmt/format.h>

namespace wc::lessons {

std::optional<double> Trial::gflops() const {
  const std::optional<double> ms = evidence.medianMs();
  if (!ms) return std::nullopt;
  return 2 * ProductBench::workAt(n) / (*ms * 1e6);
}

std::optional<double> Trial::checked(const std::string& key) const {
  if (!onGpu() || !evidence.measurement->checks.contains(key)) return std::nullopt;
  return evidence.measurement->checks.at(key);
}

std::optional<bool> Trial::passed() const {
  const std::optional<double> mismatches = checked("mismatches");
  if (!mismatches) return std::nullopt;
  return *mismatches == 0;
}

std::optional<double> Trial::speedOver(const Trial& other) const {
  if (!gflops() || !other.gflops()) return std::nullopt;
  return *gflops() / *other.gflops();
}

ProductBench::ProductBench(Workshop& workshop, uint32_t n, uint32_t seed, bool emulated)
    : workshop_(workshop), n_(n), seed_(seed), emulated_(emulated) {}

const kernels::ProductInputs& ProductBench::inputs() {
  if (!inputs_) inputs_ = kernels::ProductInputs::random(n_, seed_);
  return *inputs_;
}

const kernels::ProductReference& ProductBench::reference() {
  constexpr uint32_t sampledRows = 64;
  if (!reference_) reference_.emplace(inputs(), emulated_ ? n_ : sampledRows);
  return *reference_;
}

EmulatedProduct ProductBench::emulate(const kernels::ProductKernel& kernel, const engine::RunOptions& options) {
  workshop_.step(fmt::format("n = {}: emulating {}", n_, kernel.entry), workAt(n_));
  EmulatedProduct run{kernel.launch(inputs())};
  run.result = workshop_.emulate(kernel.ptx(), run.launch, options);
  return run;
}

std::string ProductBench::recipe() const { return fmt::format("random, seed {}", seed_); }

cuda::Measurement ProductBench::withChecks(cuda::Measurement measurement, std::span<const float> product) {
  const kernels::Agreement agreement = reference().check(product);
  measurement.checks["mismatches"] = static_cast<double>(agreement.mismatches);
  measurement.checks["rowsChecked"] = reference().rowsChecked();
  return measurement;
}

Trial ProductBench::measure(const kernels::ProductKernel& kernel, const counts::ClosedForm& closedForm) {
  const Ptx ptx = kernel.ptx();
  const auto run = [&](cuda::Gpu& gpu) {
    workshop_.step(fmt::format("n = {}: {} on the GPU", n_, kernel.entry));
    Launch launch = kernel.launch(inputs());
    engine::DeviceResult result = engine::runLaunch(gpu, ptx, launch, {.counters = emulated_, .digest = emulated_});
    return withChecks(std::move(result.measurement), launch.buffer("c").as<float>());
  };
  const cuda::RecordingKey key = cuda::RecordingKey::of(ptx, kernel.outline(n_), recipe());
  return {n_, {std::nullopt, closedForm, workshop_.gpu().obtain(key, run)}};
}

Trial ProductBench::measureCublas() {
  const auto run = [&](cuda::Gpu& gpu) {
    workshop_.step(fmt::format("n = {}: cuBLAS", n_));
    std::vector<float> product(size_t{n_} * n_);
    cuda::Measurement measurement = gpu.measureSgemm(n_, inputs().a.as<float>(), inputs().b.as<float>(), product);
    return withChecks(std::move(measurement), product);
  };
  return {n_, {.measurement = workshop_.gpu().obtainIfInstalled(cuda::RecordingKey::ofSgemm(n_, recipe()), run)}};
}

Trial ProductBench::compare(const kernels::ProductKernel& kernel, const counts::ClosedForm& closedForm,
                            const engine::RunOptions& options) {
  Trial trial = measure(kernel, closedForm);
  const EmulatedProduct run = emulate(kernel, options);
  trial.evidence.emulated = run.result.counts;
  if (trial.onGpu()) trial.sameBits = cuda::digestOfBuffers(run.launch) == trial.evidence.measurement->outputDigest;

  const std::string who = fmt::format("{} at n = {}", kernel.entry, n_);
  workshop_.expect(reference().check(run.product()).ok(), who + " fails the checker in the emulator");
  workshop_.expect(trial.passed() != false, who + " fails the checker on the GPU");
  workshop_.expect(trial.evidence.matchesClosedForm() == true, who + " does not count as its closed form says");
  return trial;
}

}  // namespace wc::lessons
