// The mean lesson: seven ways to lay threads over one reduction, and what each costs in requests and sectors.
#include "kernels/mean.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include <fmt/format.h>

#include "lessons/kernel_run.hpp"
#include "lessons/lesson.hpp"
#include "lessons/session.hpp"

namespace wc::lessons {
namespace {

constexpr Prose meanProse{"mean"};

using Mapping = kernels::MeanKernel::Mapping;

struct MeanVariant {
  const char* name;
  kernels::MeanKernel kernel;
  bool transposedInput = false;

  kernels::MeanLayout layout(uint32_t r, uint32_t b, uint32_t d) const {
    return transposedInput ? kernels::MeanLayout::transposed(r, b, d) : kernels::MeanLayout::contiguous(r, b, d);
  }
};

constexpr auto meanVariants = std::to_array<MeanVariant>({{"blocks of 768", {Mapping::flat, {768}}},
                                                          {"blocks of 1,024", {Mapping::flat, {1024}}},
                                                          {"blocks of 256", {Mapping::flat, {256}}},
                                                          {"16 x 16, x along B", {Mapping::alongB, {16, 16}}},
                                                          {"16 x 16, x along D", {Mapping::alongD, {16, 16}}},
                                                          {"transposed input", {Mapping::flat, {256}}, true},
                                                          {"float4 along D", {Mapping::quads, {256}}}});

const std::array<std::pair<const char*, kernels::MeanLayout>, 5> awkwardTensors = {
    {{"ragged (7, 33, 45)", kernels::MeanLayout::contiguous(7, 33, 45)},
     {"transposed (5, 20, 12)", kernels::MeanLayout::transposed(5, 20, 12)},
     {"(3, 5, 8) sliced from (3, 6, 9)", {3, 5, 8, 54, 9, 1}},
     {"empty (0, 16, 48)", kernels::MeanLayout::contiguous(0, 16, 48)},
     {"empty (4, 0, 48)", kernels::MeanLayout::contiguous(4, 0, 48)}}};

constexpr uint32_t meanDepth = 4, meanRows = 16, meanColumns = 48;
constexpr uint32_t largeSide = 4096;
constexpr uint64_t largeMovedBytes = (meanDepth + 1) * sizeof(float) * largeSide * largeSide;

Experiment meanExperiment(std::string name, const kernels::MeanLayout& layout, Launch launch,
                          const cuda::MeasureOptions& onGpu = {}) {
  const auto check = [layout](const Launch& done) {
    return kernels::checkMean(layout, done.buffer("x").as<float>(), done.buffer("out").as<float>());
  };
  const counts::ClosedForm closedForm = counts::meanClosedForm(layout.depth, layout.outputs());
  return {std::move(name), kernels::MeanKernel::ptx(), std::move(launch), check, closedForm, onGpu};
}

/// Sectors are what memory moves, so they decide. Requests break a tie.
auto priceOf(const KernelRun& run) { return std::pair(run.counts().globalSectors(), run.counts().globalRequests()); }

std::string meanVerdict(const KernelRuns& counted, const KernelRun& best) {
  const auto figuresOf = [](const KernelRun& run) {
    return merged(
        report::toJson(run.counts()),
        {{"name", run.name}, {"sectors", run.counts().globalSectors()}, {"requests", run.counts().globalRequests()}});
  };
  Json coalesced, scattered;
  for (const KernelRun& other : counted) {
    if (&other != &best)
      (other.counts().globalSectors() > best.counts().globalSectors() ? scattered : coalesced)
          .push_back(figuresOf(other));
  }
  return paragraph({meanProse("counts.best", figuresOf(best)),
                    coalesced.empty() ? "" : meanProse("counts.coalesced", {{"variants", coalesced}}),
                    scattered.empty() ? "" : meanProse("counts.scattered", {{"variants", scattered}})});
}

Json meanDevice(Session& session, const KernelRuns& counted, const KernelRuns& checked, size_t best) {
  KernelRuns timed;
  for (const MeanVariant& variant : meanVariants) {
    const kernels::MeanLayout layout = variant.layout(meanDepth, largeSide, largeSide);
    Experiment large = meanExperiment(variant.name, layout, variant.kernel.outline(layout), timeOnly);
    large.makeLaunch = [&] { return variant.kernel.launch(layout, session.settings().seed); };
    timed.push_back(session.measure(large));
  }
  constexpr uint64_t copied = largeMovedBytes / 2;
  const auto measureCopy = [](cuda::Gpu& gpu) { return gpu.measureCopy(copied); };
  const KernelRun copy{.measurement = session.gpu().obtain(cuda::RecordingKey::ofCopy(copied), measureCopy)};

  const auto rateOf = [](const KernelRun& run) {
    return run.medianMs() ? Json(largeMovedBytes / (*run.medianMs() * 1e6)) : Json();
  };
  const Json rows = listOf(timed, [&](const KernelRun& run) {
    return merged(run.deviceRow("name medianMs"), {{"gigabytesPerSecond", rateOf(run)},
                                                   {"fractionOfCopy", orNull(run.speedOver(copy))},
                                                   {"ok", orNull(run.passedOnGpu())}});
  });
  std::string conclusion;
  if (timed[best].speedOver(copy)) {
    const Json scale = {{"movedMB", largeMovedBytes / 1000000},
                        {"l2MB", session.gpu().gpu()->l2Bytes / 1000000},
                        {"copy", rateOf(copy)}};
    conclusion = meanProse("device.conclusion", merged(rows[best], scale));
  }
  Json device = deviceSummary(session.gpu(), counted, checked, conclusion);
  device["aboutFma"] = meanProse("device.aboutFma");
  device["large"] = {{"about", meanProse("device.large.about")},
                     {"shape", {meanDepth, largeSide, largeSide}},
                     {"bytes", largeMovedBytes},
                     {"copy", {{"medianMs", orNull(copy.medianMs())}, {"gigabytesPerSecond", rateOf(copy)}}},
                     {"rows", rows}};
  return device;
}

Json composeMean(Session& session) {
  session.plan(meanVariants.size() + awkwardTensors.size() * (meanVariants.size() - 1));
  const uint32_t seed = session.settings().seed;
  KernelRuns counted, checked;
  for (const MeanVariant& variant : meanVariants) {
    const kernels::MeanLayout layout = variant.layout(meanDepth, meanRows, meanColumns);
    counted.push_back(session.run(meanExperiment(variant.name, layout, variant.kernel.launch(layout, seed))));
  }
  for (const auto& [tensor, layout] : awkwardTensors) {
    for (const MeanVariant& variant : meanVariants) {
      if (variant.transposedInput) continue;  // Its kernel is another variant's.
      const std::string name = fmt::format("{}: {}", tensor, variant.name);
      checked.push_back(session.run(meanExperiment(name, layout, variant.kernel.launch(layout, seed), outputsOnly)));
    }
  }

  const auto best = std::ranges::min_element(counted, {}, priceOf);
  return {{"counts",
           {{"about", meanProse("counts.about")},
            {"shape", {meanDepth, meanRows, meanColumns}},
            {"rows", listOf(counted, launchRow)},
            {"best", best->name},
            {"verdict", meanVerdict(counted, *best)}}},
          {"correctness", {{"about", meanProse("correctness.about")}, {"rows", listOf(checked, checkRow)}}},
          {"device", meanDevice(session, counted, checked, best - counted.begin())}};
}

}  // namespace

Lesson meanLesson() { return {.name = "mean", .kernelFile = "mean", .compose = composeMean}; }

}  // namespace wc::lessons
