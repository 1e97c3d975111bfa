// How long the emulator took.
#include <algorithm>
#include <array>

#include "lessons/tiling/sections.hpp"

namespace wc::lessons {
namespace {

constexpr uint64_t untimedWorkgroups = 2, timedWorkgroups = 16;
constexpr double sliceMs = 40;

/// Times the workgroups of a launch on one thread, apart from the first few, which fill the caches.
class WorkgroupTimer final : public exec::Analysis, private exec::Observer {
 public:
  explicit WorkgroupTimer(uint64_t untimed) : untimed_(untimed) {}

  exec::Interests interests() const override { return {.totals = true}; }
  exec::Observer& addObserver() override { return *this; }
  double msPerWorkgroup() const { return 1000 * seconds_ / static_cast<double>(finished_ - untimed_); }

 private:
  void enterWorkgroup(uint64_t /*workgroup*/, bool /*resumed*/) override {
    if (finished_ == untimed_) stopwatch_ = {};
  }
  void finishWorkgroup() override {
    ++finished_;
    seconds_ = stopwatch_.seconds();
  }

  uint64_t untimed_, finished_ = 0;
  Stopwatch stopwatch_;
  double seconds_ = 0;
};

report::Json sliceRow(Workshop& workshop, const Variant& variant, const kernels::ProductInputs& inputs) {
  const kernels::ProductKernel kernel = variant.kernel();
  Launch launch = kernel.launch(inputs);
  const uint64_t count = std::min(untimedWorkgroups + timedWorkgroups, launch.geometry.grid.volume());
  WorkgroupTimer timer(std::min(untimedWorkgroups, count - 1));
  engine::RunOptions options = variant.roundingTwice();
  options.emulation.threads = 1;
  options.emulation.workgroups = {0, count};
  options.analyses = {&timer};
  workshop.emulate(kernel.ptx(), launch, options);

  constexpr double clockTickMs = 1e-6;
  const double ms = std::max(timer.msPerWorkgroup(), clockTickMs);
  return {{"kind", variant.kind},
          {"T", variant.tile},
          {"n", inputs.n},
          {"msPerWorkgroup", figure(ms)},
          {"workgroupsPer40ms", static_cast<uint64_t>(sliceMs / ms)}};
}

report::Json sliceRows(Workshop& workshop) {
  workshop.step("timing single workgroups");
  const Settings& settings = workshop.settings();
  std::vector<kernels::ProductInputs> inputs;
  for (const uint32_t n : settings.sizes) {
    if (n == 256 || n == settings.sizes.back()) inputs.push_back(kernels::ProductInputs::random(n, settings.seed));
  }
  report::Json rows = report::Json::array();
  for (const Variant& variant :
       {Variant{"naive", 16}, Variant{"tiled", 8}, Variant{"tiled", 16}, Variant{"stale", 16}}) {
    for (const kernels::ProductInputs& each : inputs) rows.push_back(sliceRow(workshop, variant, each));
  }
  return rows;
}

}  // namespace

report::Json speedSection(Workshop& workshop, const TilingStudy& study) {
  report::Json runs = report::Json::array();
  for (const SizeStudy& size : study.sizes) {
    runs.push_back({{"n", size.n}, {"msReference", figure(1000 * size.referenceSeconds)}});
    for (const VariantRun& run : size.runs) {
      runs.back()[run.variant.kind + std::to_string(run.variant.tile)] = figure(1000 * run.seconds);
    }
  }
  return {
      {"about",
       "Wall times of the emulator, with all counts on, on the CPU that wrote this file. They say nothing about a GPU. "
       "slice: milliseconds for a workgroup on one thread, over 16 workgroups that follow 2 untimed ones (fewer in a "
       "small grid), and how many would fit into 40 ms. runs: milliseconds for each whole launch of `correctness`, on "
       "all workers, and for the float64 reference, on one. fillSeconds: the whole lesson."},
      {"slice", sliceRows(workshop)},
      {"runs", std::move(runs)},
      {"fillSeconds", figure(workshop.seconds())}};
}

}  // namespace wc::lessons
