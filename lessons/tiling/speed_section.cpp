// How long the emulator took.
#include <algorithm>

#include "lessons/tiling/tiling.hpp"

namespace wc::lessons {
namespace {

constexpr uint64_t untimedWorkgroups = 2, timedWorkgroups = 16;
constexpr double sliceMs = 40;

/// Times the workgroups of a launch on one thread, apart from the first few, which fill the caches.
class WorkgroupTimer final : public SerialAnalysis {
 public:
  explicit WorkgroupTimer(uint64_t untimed) : SerialAnalysis({.totals = true}), untimed_(untimed) {}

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

Json sliceRow(Session& session, const Variant& variant, Problem& problem) {
  const uint64_t count =
      std::min(untimedWorkgroups + timedWorkgroups, variant.kernel.geometry(problem.n()).grid.volume());
  WorkgroupTimer timer(std::min(untimedWorkgroups, count - 1));
  session.emulate(problem.experiment(variant), timer.watching({0, count}, variant.roundingTwice()));

  constexpr double clockTickMs = 1e-6;
  const double ms = std::max(timer.msPerWorkgroup(), clockTickMs);
  return {{"kind", variant.name},
          {"T", variant.tile()},
          {"n", problem.n()},
          {"msPerWorkgroup", ms},
          {"workgroupsPer40ms", static_cast<uint64_t>(sliceMs / ms)}};
}

}  // namespace

Json speedSection(Session& session, const TilingResults& results) {
  Json slices, runs;
  std::vector<Problem> sliced;
  for (const SizeResults& size : results.sizes) {
    runs.push_back({{"n", size.n}, {"msReference", 1000 * size.referenceSeconds}});
    for (const VariantRun& run : size.runs) {
      runs.back()[run.variant->name + std::to_string(run.variant->tile())] = 1000 * run.seconds;
    }
    if (size.n == 256 || size.n == results.sizes.back().n) sliced.emplace_back(size.n, session.settings().seed);
  }
  session.step(tilingProse("step.slices"));
  for (const Variant& variant : {naiveVariant(), tiledVariant(8), tiledVariant(16), staleVariant(16)}) {
    for (Problem& problem : sliced) slices.push_back(sliceRow(session, variant, problem));
  }
  return {{"about", tilingProse("speed.about")}, {"slice", slices}, {"runs", runs}, {"fillSeconds", session.seconds()}};
}

}  // namespace wc::lessons
