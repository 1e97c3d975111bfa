// The blur lesson: why storing four pixels at once also saves loads.
#include "kernels/blur.hpp"

#include <array>
#include <utility>

#include <fmt/format.h>

#include "lessons/kernel_run.hpp"
#include "lessons/lesson.hpp"
#include "lessons/session.hpp"

namespace wc::lessons {
namespace {

constexpr Prose blurProse{"blur"};

struct BlurVariant {
  const char* name;
  kernels::BlurKernel kernel;
  bool quadStores;
  counts::WeightLoads weightLoads;
};

/// In the order of BlurKernel, which therefore indexes their runs.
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

Experiment blurExperiment(std::string name, const BlurVariant& variant, ImageSize size, Launch launch,
                          const cuda::MeasureOptions& onGpu) {
  const auto check = [](const Launch& done) { return kernels::checkBlur(done.buffer("in"), done.buffer("out")); };
  const auto closedForm = counts::blurClosedForm(size.width, size.height, variant.quadStores, variant.weightLoads);
  return {std::move(name), kernels::blurPtx(), std::move(launch), check, closedForm, onGpu};
}

/// Every variant on both machines, with `prefix` before its name.
void runBlurs(Session& session, const std::string& prefix, ImageSize size, const cuda::MeasureOptions& onGpu,
              KernelRuns& runs) {
  for (const BlurVariant& variant : blurVariants) {
    Launch launch = kernels::blurLaunch(variant.kernel, size.width, size.height, session.settings().seed);
    runs.push_back(session.run(blurExperiment(prefix + variant.name, variant, size, std::move(launch), onGpu)));
  }
}

Json perThread(const KernelRun& run) {
  constexpr uint64_t threads = uint64_t{countedImage.width} / kernels::blurPixelsPerThread * countedImage.height;
  const counts::Counts& counts = run.counts();
  // A weight is three bytes wider than a pixel, and nothing else is in global memory.
  const uint64_t weightLoads = (counts.globalBytes - counts.globalLoads - counts.globalStores) / 3;
  return {{"globalLoads", counts.globalLoads / threads},
          {"weightLoads", weightLoads / threads},
          {"constantLoads", counts.constantLoads / threads},
          {"storeInstructions", counts.globalStoreRequests * lanesPerWarp / threads}};
}

Json blurCounts(const KernelRuns& counted) {
  const auto of = [&](kernels::BlurKernel kernel) { return perThread(counted[static_cast<size_t>(kernel)]); };
  const Json quads = of(kernels::BlurKernel::quads), restricted = of(kernels::BlurKernel::bytesRestrict);
  const Json both = {{"bytes", of(kernels::BlurKernel::bytes)}, {"quads", quads}};
  const bool endsReloads = restricted["weightLoads"] <= quads["weightLoads"];
  const std::string verdict = paragraph(
      {blurProse("counts.quads", both.flatten()), blurProse("counts.constant", of(kernels::BlurKernel::bytesConstant)),
       blurProse(endsReloads ? "counts.restrictHelps" : "counts.restrictFails", restricted)});
  const auto row = [](const KernelRun& run) { return merged(launchRow(run), {{"perThread", perThread(run)}}); };
  return {{"about", blurProse("counts.about")},
          {"width", countedImage.width},
          {"height", countedImage.height},
          {"rows", listOf(counted, row)},
          {"verdict", verdict}};
}

Json blurDevice(Session& session, const KernelRuns& counted, const KernelRuns& checked) {
  const uint32_t width = timedImage.width, height = timedImage.height;
  KernelRuns timed;
  Json rows, speeds;
  for (const BlurVariant& variant : blurVariants) {
    Experiment large = blurExperiment(variant.name, variant, timedImage,
                                      kernels::blurOutline(variant.kernel, width, height), timeOnly);
    large.makeLaunch = [&] { return kernels::blurLaunch(variant.kernel, width, height, session.settings().seed); };
    const KernelRun& run = timed.emplace_back(session.measure(large));
    const std::optional<double> speed = run.speedOver(timed.front());
    rows.push_back(merged(run.deviceRow("name medianMs"),
                          {{"speedVsByteStores", orNull(speed)}, {"ok", orNull(run.passedOnGpu())}}));
    if (speed && timed.size() > 1) speeds.push_back(rows.back());
  }
  const std::string conclusion =
      speeds.empty() ? "" : blurProse("device.conclusion", {{"first", timed.front().name}, {"speeds", speeds}});
  return merged(deviceSummary(session.gpu(), counted, checked, conclusion),
                {{"large", {{"width", width}, {"height", height}, {"rows", rows}}}});
}

Json composeBlur(Session& session) {
  const std::vector<uint32_t>& widths = session.settings().sizes;
  session.plan(static_cast<double>(blurVariants.size() * (1 + widths.size())));
  KernelRuns counted, checked;
  runBlurs(session, "", countedImage, {}, counted);
  for (const uint32_t width : widths) {
    runBlurs(session, fmt::format("width {}: ", width), {width, checkedHeight}, outputsOnly, checked);
  }
  return {{"counts", blurCounts(counted)},
          {"correctness",
           {{"about", blurProse("correctness.about")}, {"height", checkedHeight}, {"rows", listOf(checked, checkRow)}}},
          {"device", blurDevice(session, counted, checked)}};
}

}  // namespace

Lesson blurLesson() {
  return {.name = "blur",
          .kernelFile = "blur",
          .compose = composeBlur,
          .defaultSizes = {1, 15, 16, 17, 1000},
          .largestSize = 65536};
}

}  // namespace wc::lessons
