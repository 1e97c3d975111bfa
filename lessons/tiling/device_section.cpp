// The lesson's first kernels on a real GPU: how they were measured, and what came out.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "lessons/tiling/pressure.hpp"
#include "lessons/tiling/sections.hpp"
#include "lessons/tiling/trial_row.hpp"

namespace wc::lessons {
namespace {

report::Json deviceRow(const VariantRun& run, const Trial& naive) {
  report::Json row = rowOf(run);
  row.update({{"medianMs", figure(run.trial.evidence.medianMs())},
              {"minMs", figure(run.trial.evidence.measurement->timing->minMs)},
              {"maxMs", figure(run.trial.evidence.measurement->timing->maxMs)},
              {"gflops", figure(run.trial.gflops())},
              {"speedVsNaive", figure(run.trial.speedOver(naive))}});
  row.update(evidenceJson(run.trial));
  return row;
}

bool wasTimed(const VariantRun& run) { return run.trial.gflops().has_value(); }

std::string gainVerdict(const SizeStudy& size) {
  const VariantRun& naive = size.naive();
  std::vector<std::string> gains;
  for (const VariantRun& run : size.tiled()) {
    gains.push_back(fmt::format("{}, with 1/{} of its global loads, at {} times that", run.variant.label(),
                                roughly(ratio(naive.counts().globalLoads, run.counts().globalLoads)),
                                roughly(*run.trial.speedOver(naive.trial))));
  }
  return fmt::format("At n = {} naive runs at {} Gflop/s; {}.", size.n, roughly(*naive.trial.gflops()),
                     fmt::join(gains, "; "));
}

/// Why the gain is not the saving: what counts is the passes through the unit that serves both kinds of load.
std::string loadPathVerdict(const SizeStudy& size) {
  std::vector<std::string> passes, shares;
  bool boundByLoads = false;
  for (const VariantRun& run : size.correct()) {
    const Pressure pressure = *pressureOf(run.trial, run.trial, run.counts().workgroups);
    const cuda::GpuInfo& gpu = run.trial.evidence.measurement->gpu;
    const double clocks = *run.trial.evidence.medianMs() * gpu.clockKhz * gpu.multiprocessors;
    const double warpFma = static_cast<double>(run.counts().fma) / lanesPerWarp;
    passes.push_back(
        fmt::format("{} for {}", roughly(pressure.loadPathShare() * clocks / warpFma), run.variant.label()));
    shares.push_back(percent(pressure.loadPathShare()));
    const Pressure::Limit limit = pressure.limit();
    boundByLoads = boundByLoads || limit == Pressure::Limit::globalLoads || limit == Pressure::Limit::sharedLoads;
  }
  return fmt::format(
      "Tiling trades global loads for shared ones, but the L1 cache and shared memory are one unit, which serves one "
      "pass "
      "in a clock. A warp's multiply-add needs at least this many passes (global requests plus shared wavefronts): {}. "
      "They fill at least {} of that unit's clocks, {}.",
      listed(passes), listed(shares),
      boundByLoads ? "so it is the passes of both kinds that set the pace, and not the global loads alone"
                   : "which is too little to set the pace at this size");
}

std::string raceVerdict(const SizeStudy& size) {
  std::vector<std::string> wrong;
  for (const VariantRun& run : size.stale()) {
    const auto mismatches = static_cast<uint64_t>(run.trial.checked("mismatches").value_or(0));
    wrong.push_back(fmt::format("{} got {}", run.variant.label(), grouped(mismatches)));
  }
  return fmt::format(
      "Without the first barrier, {} of {} elements wrong in this run; a race may end otherwise in the next.",
      listed(wrong), grouped(uint64_t{size.n} * size.n));
}

std::string deviceVerdict(const GpuSource& source, const TilingStudy& study) {
  std::vector<const Trial*> trials;
  std::vector<std::string> absent;
  const SizeStudy* largest = nullptr;
  for (const SizeStudy& size : study.sizes) {
    for (const VariantRun& run : size.runs) trials.push_back(&run.trial);
    if (std::all_of(size.runs.begin(), size.runs.end(), wasTimed)) {
      largest = &size;
    } else {
      absent.push_back(std::to_string(size.n));
    }
  }

  std::vector<std::string> sentences = {source.provenance()};
  if (source.gpu() != nullptr && !absent.empty()) {
    sentences.push_back(fmt::format("The recording lacks launches at n = {}.", listed(absent)));
  }
  if (largest != nullptr) {
    sentences.insert(sentences.end(), {agreementVerdict(trials), gainVerdict(*largest), loadPathVerdict(*largest),
                                       raceVerdict(*largest)});
  }
  return fmt::format("{}", fmt::join(sentences, " "));
}

}  // namespace

report::Json deviceSection(const GpuSource& source, const TilingStudy& study) {
  report::Json rows = report::Json::array();
  for (const SizeStudy& size : study.sizes) {
    for (const VariantRun& run : size.runs) {
      if (wasTimed(run)) rows.push_back(deviceRow(run, size.naive().trial));
    }
  }
  report::Json device = source.heading();
  device["about"] =
      "The same PTX on a real GPU, measured as `lab` describes. Under each count, emulated is the emulator's and "
      "closedForm the formula's. measured is the hardware's counter when ptxas builds the PTX at -O0, which keeps "
      "every "
      "memory instruction as it is; measuredOptimized, like every time and result, is from the normal build, and "
      "whyBuildsDiffer explains any gap. Hardware has no counter for elements or barriers, so those have no measured "
      "figure. ok and mismatches are the checker's verdict on the GPU's result, and sameBitsAsEmulator compares it "
      "with "
      "the emulator's fused run. fingerprint names this set of measurements.";
  device["verdict"] = deviceVerdict(source, study);
  device["rows"] = std::move(rows);
  return device;
}

report::Json labSection(const TilingStudy& study) {
  report::Json sizes = report::Json::array(), kernels = report::Json::array();
  for (const SizeStudy& size : study.sizes) sizes.push_back(size.n);
  const SizeStudy& largest = study.sizes.back();
  for (const VariantRun& run : largest.correct())
    kernels.push_back(report::Json::array({run.variant.kind, run.variant.tile}));
  std::vector<std::string> savings;
  for (const VariantRun& run : largest.tiled()) {
    savings.push_back(roughly(ratio(largest.naive().counts().globalLoads, run.counts().globalLoads)));
  }

  const std::string about = fmt::format(
      "How the figures in `device` are taken. The CUDA driver builds the PTX that the emulator ran. A first launch "
      "gives "
      "the result, of which every row is checked against the float64 reference. After at least `warmup` more, CUDA "
      "events "
      "time {} batches of up to 10 launches with warm caches, and the median is kept. The stream is held while a batch "
      "is "
      "queued, so the host's launch latency stays out. CUPTI reads the counters in launches of their own.",
      cuda::timedBatches);
  return {
      {"about", about},
      {"sizes", std::move(sizes)},
      {"kernels", std::move(kernels)},
      {"reps", cuda::timedBatches},
      {"warmup", 1},
      {"rowsCheckedAbove512", largest.naive().agreement.checked / largest.n},
      {"measures",
       {"medianMs of a launch, with the fastest and the slowest batch", "gflops: 2 n^3 over that time",
        "speedVsNaive at the same n", "the checker's verdict on each result, the stale kernel's too",
        "multiply-adds, requests, sectors and wavefronts, from the counters of two builds"}},
      {"predicts", fmt::format("If global loads alone set the pace, the tiled kernels would be {} times as fast as the "
                               "naive one at n = {}. The emulator counts and predicts no time; `device` has what a GPU "
                               "made of it, and why.",
                               listed(savings), largest.n)}};
}

}  // namespace wc::lessons
