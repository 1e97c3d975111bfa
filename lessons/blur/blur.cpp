#include "lessons/blur/blur.hpp"

#include <array>
#include <utility>

#include <fmt/format.h>

#include "kernels/blur.hpp"
#include "lessons/experiment.hpp"
#include "lessons/figures.hpp"

namespace wc::lessons {
namespace {

struct BlurVariant {
  const char* name;
  kernels::BlurKernel kernel;
  bool quadStores;
  counts::WeightLoads weightLoads;
};

/// In the order of BlurKernel, which therefore indexes what is observed of them.
constexpr auto blurVariants = std::to_array<BlurVariant>(
    {{"byte stores, global weights", kernels::BlurKernel::bytes, false, counts::WeightLoads::perPixel},
     {"uchar4 stores, global weights", kernels::BlurKernel::quads, true, counts::WeightLoads::perThread},
     {"byte stores, constant weights", kernels::BlurKernel::bytesConstant, false, counts::WeightLoads::never},
     {"uchar4 stores, constant weights", kernels::BlurKernel::quadsConstant, true, counts::WeightLoads::never},
     {"byte stores, global weights, __restrict__", kernels::BlurKernel::bytesRestrict, false,
      counts::WeightLoads::perThread}});

struct ImageSize {
  uint32_t width, height;
};

/// Whole warps of whole threads, so that every thread counts alike.
constexpr ImageSize countedImage{1024, 64};
constexpr ImageSize timedImage{4096, 4096};
constexpr uint32_t checkedHeight = 11;

Experiment blurExperiment(std::string name, const BlurVariant& variant, ImageSize size,
                          const cuda::MeasureOptions& onGpu) {
  const auto check = [](const Launch& launch) { return kernels::checkBlur(launch.buffer("in"), launch.buffer("out")); };
  return {std::move(name), kernels::blurPtx(), check,
          counts::blurClosedForm(size.width, size.height, variant.quadStores, variant.weightLoads), onGpu};
}

Observation observeBlur(Workshop& workshop, std::string name, const BlurVariant& variant, ImageSize size,
                        const cuda::MeasureOptions& onGpu) {
  return observe(workshop, blurExperiment(std::move(name), variant, size, onGpu),
                 kernels::blurLaunch(variant.kernel, size.width, size.height, workshop.settings().seed));
}

struct PerThread {
  uint64_t globalLoads, weightLoads, constantLoads, storeInstructions;
};

PerThread perThread(const Observation& observation) {
  constexpr uint64_t threads = uint64_t{countedImage.width} / kernels::blurPixelsPerThread * countedImage.height;
  const counts::Counts& counts = observation.counts();
  // A weight is three bytes wider than a pixel, and nothing else is in global memory.
  const uint64_t weightLoads = (counts.globalBytes - counts.globalLoads - counts.globalStores) / 3;
  return {counts.globalLoads / threads, weightLoads / threads, counts.constantLoads / threads,
          counts.globalStoreRequests * lanesPerWarp / threads};
}

std::string blurVerdict(const Observations& counted) {
  const auto of = [&](kernels::BlurKernel kernel) { return perThread(counted[static_cast<size_t>(kernel)]); };
  const PerThread bytes = of(kernels::BlurKernel::bytes), quads = of(kernels::BlurKernel::quads);
  const PerThread constant = of(kernels::BlurKernel::bytesConstant),
                  restricted = of(kernels::BlurKernel::bytesRestrict);
  return fmt::format(
      "uchar4 stores cut a thread's store instructions from {} to {}, and its global loads fall too, from {} to {}. "
      "The "
      "cause is aliasing: a byte store might have changed the weights, so the compiler loads them again after each "
      "one, {} loads where {} would do. No store reaches __constant__ memory, so with the weights there even byte "
      "stores need only {} global loads and {} constant ones. __restrict__ {}, at {} global loads.",
      bytes.storeInstructions, quads.storeInstructions, bytes.globalLoads, quads.globalLoads, bytes.weightLoads,
      quads.weightLoads, constant.globalLoads, constant.constantLoads,
      restricted.weightLoads <= quads.weightLoads ? "also ends the reloads" : "does not end the reloads",
      restricted.globalLoads);
}

report::Json blurCounts(const Observations& counted) {
  report::Json rows = report::Json::array();
  for (const Observation& observation : counted) {
    const PerThread each = perThread(observation);
    rows.push_back(observation.countsRow());
    rows.back()["perThread"] = {{"globalLoads", each.globalLoads},
                                {"weightLoads", each.weightLoads},
                                {"constantLoads", each.constantLoads},
                                {"storeInstructions", each.storeInstructions}};
  }
  return {{"about",
           "`perThread` is for the 16 pixels of one thread, and its `weightLoads` are those of its global loads that "
           "fetch a weight. The image's edge repeats outward, so threads on the edge count like the others."},
          {"width", countedImage.width},
          {"height", countedImage.height},
          {"rows", rows},
          {"verdict", blurVerdict(counted)}};
}

Observation timeBlur(Workshop& workshop, const BlurVariant& variant) {
  return observeOnGpu(workshop, blurExperiment(variant.name, variant, timedImage, timeOnly),
                      kernels::blurOutline(variant.kernel, timedImage.width, timedImage.height), [&] {
                        return kernels::blurLaunch(variant.kernel, timedImage.width, timedImage.height,
                                                   workshop.settings().seed);
                      });
}

report::Json blurDevice(Workshop& workshop, const Observations& counted, const Observations& checked) {
  report::Json rows = report::Json::array();
  std::vector<std::string> speeds;
  std::optional<double> firstMs;
  for (const BlurVariant& variant : blurVariants) {
    const Observation timed = timeBlur(workshop, variant);
    const std::optional<double> ms = timed.evidence.medianMs();
    if (rows.empty()) firstMs = ms;
    const std::optional<double> speed = ms && firstMs ? std::optional(*firstMs / *ms) : std::nullopt;
    if (speed && !rows.empty()) speeds.push_back(fmt::format("{} for '{}'", roughly(*speed), variant.name));
    rows.push_back({{"name", variant.name},
                    {"medianMs", figure(ms)},
                    {"speedVsByteStores", figure(speed)},
                    {"ok", flag(timed.passedOnGpu())}});
  }
  const std::string conclusion = speeds.empty() ? ""
                                                : fmt::format("On a large image, the speed over '{}' is {}.",
                                                              blurVariants.front().name, listed(speeds));
  report::Json device = deviceBlock(workshop.gpu(), counted, checked, conclusion);
  device["large"] = {{"width", timedImage.width}, {"height", timedImage.height}, {"rows", rows}};
  return device;
}

report::Json composeBlur(Workshop& workshop) {
  const std::vector<uint32_t>& widths = workshop.settings().sizes;
  workshop.plan(static_cast<double>(blurVariants.size() * (1 + widths.size())));
  Observations counted, checked;
  for (const BlurVariant& variant : blurVariants) {
    counted.push_back(observeBlur(workshop, variant.name, variant, countedImage, {}));
  }
  for (const uint32_t width : widths) {
    for (const BlurVariant& variant : blurVariants) {
      checked.push_back(observeBlur(workshop, fmt::format("width {}: {}", width, variant.name), variant,
                                    {width, checkedHeight}, outputsOnly));
    }
  }

  report::Json file = openingOf("blur", "A 3 x 3 Gaussian blur of 8-bit pixels, 16 pixels a thread.");
  file["counts"] = blurCounts(counted);
  file["correctness"] = {{"about",
                          "Each variant at each of `settings.sizes` as the width. Every pixel must equal that of a "
                          "reference which blurs in two passes, along the rows and then down the columns."},
                         {"height", checkedHeight},
                         {"rows", rowsOf(checked, &Observation::checkRow)}};
  file["device"] = blurDevice(workshop, counted, checked);
  return file;
}

}  // namespace

Lesson blurLesson() {
  return {.name = "blur", .compose = composeBlur, .defaultSizes = {1, 15, 16, 17, 1000}, .largestSize = 65536};
}

}  // namespace wc::lessons
