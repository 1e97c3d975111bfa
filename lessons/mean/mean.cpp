#include "lessons/mean/mean.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include <fmt/format.h>

#include "kernels/mean.hpp"
#include "lessons/experiment.hpp"
#include "lessons/figures.hpp"

namespace wc::lessons {
namespace {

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

struct AwkwardTensor {
  const char* name;
  kernels::MeanLayout layout;
};

const std::array<AwkwardTensor, 5> awkwardTensors = {
    {{"ragged (7, 33, 45)", kernels::MeanLayout::contiguous(7, 33, 45)},
     {"transposed (5, 20, 12)", kernels::MeanLayout::transposed(5, 20, 12)},
     {"(3, 5, 8) sliced from (3, 6, 9)", {3, 5, 8, 54, 9, 1}},
     {"empty (0, 16, 48)", kernels::MeanLayout::contiguous(0, 16, 48)},
     {"empty (4, 0, 48)", kernels::MeanLayout::contiguous(4, 0, 48)}}};

constexpr uint32_t meanDepth = 4, meanRows = 16, meanColumns = 48;
constexpr uint32_t largeSide = 4096;
constexpr uint64_t largeOutputBytes = uint64_t{largeSide} * largeSide * sizeof(float);
constexpr uint64_t largeMovedBytes = (meanDepth + 1) * largeOutputBytes;

Experiment meanExperiment(std::string name, const kernels::MeanLayout& layout, const cuda::MeasureOptions& onGpu) {
  const auto check = [layout](const Launch& launch) {
    return kernels::checkMean(layout, launch.buffer("x").as<float>(), launch.buffer("out").as<float>());
  };
  return {std::move(name), kernels::MeanKernel::ptx(), check, counts::meanClosedForm(layout.depth, layout.outputs()),
          onGpu};
}

Observations countMeans(Workshop& workshop) {
  Observations counted;
  for (const MeanVariant& variant : meanVariants) {
    const kernels::MeanLayout layout = variant.layout(meanDepth, meanRows, meanColumns);
    counted.push_back(observe(workshop, meanExperiment(variant.name, layout, {}),
                              variant.kernel.launch(layout, workshop.settings().seed)));
  }
  return counted;
}

Observations checkMeans(Workshop& workshop) {
  Observations checked;
  for (const AwkwardTensor& tensor : awkwardTensors) {
    for (const MeanVariant& variant : meanVariants) {
      if (variant.transposedInput) continue;  // Its kernel is another variant's.
      const std::string name = fmt::format("{}: {}", tensor.name, variant.name);
      checked.push_back(observe(workshop, meanExperiment(name, tensor.layout, outputsOnly),
                                variant.kernel.launch(tensor.layout, workshop.settings().seed)));
    }
  }
  return checked;
}

Observations timeMeans(Workshop& workshop) {
  Observations timed;
  for (const MeanVariant& variant : meanVariants) {
    const kernels::MeanLayout layout = variant.layout(meanDepth, largeSide, largeSide);
    timed.push_back(observeOnGpu(workshop, meanExperiment(variant.name, layout, timeOnly),
                                 variant.kernel.outline(layout),
                                 [&] { return variant.kernel.launch(layout, workshop.settings().seed); }));
  }
  return timed;
}

uint64_t sectorsMoved(const counts::Counts& counts) { return counts.globalLoadSectors + counts.globalStoreSectors; }
uint64_t requestsMade(const counts::Counts& counts) { return counts.globalLoadRequests + counts.globalStoreRequests; }

/// Sectors are what memory moves, so they decide. Requests break a tie.
size_t cheapestMean(const Observations& counted) {
  const auto cost = [](const Observation& one) {
    return std::pair(sectorsMoved(one.counts()), requestsMade(one.counts()));
  };
  const auto cheaper = [&](const Observation& left, const Observation& right) { return cost(left) < cost(right); };
  return std::min_element(counted.begin(), counted.end(), cheaper) - counted.begin();
}

std::string meanVerdict(const Observations& counted, const Observation& best) {
  const uint64_t fewest = sectorsMoved(best.counts());
  std::string verdict =
      fmt::format("The best is '{}', which loads {} floats and stores {} in {} sectors and {} requests.", best.name,
                  grouped(best.counts().globalLoads), grouped(best.counts().globalStores), grouped(fewest),
                  grouped(requestsMade(best.counts())));
  std::vector<std::string> coalesced, scattered;
  for (const Observation& other : counted) {
    const uint64_t sectors = sectorsMoved(other.counts());
    if (sectors > fewest) {
      scattered.push_back(fmt::format("'{}' ({})", other.name, grouped(sectors)));
    } else if (&other != &best) {
      coalesced.push_back(fmt::format("'{}' ({})", other.name, grouped(requestsMade(other.counts()))));
    }
  }
  if (!coalesced.empty()) verdict += fmt::format(" The same sectors take more requests with {}.", listed(coalesced));
  if (!scattered.empty()) {
    verdict += fmt::format(" Neighbouring lanes do not touch neighbouring floats, and so take more sectors, with {}.",
                           listed(scattered));
  }
  return verdict;
}

std::optional<double> gigabytesPerSecond(uint64_t bytes, const Evidence& evidence) {
  const std::optional<double> ms = evidence.medianMs();
  if (!ms) return std::nullopt;
  return static_cast<double>(bytes) / (*ms * 1e6);
}

report::Json meanDevice(Workshop& workshop, const Observations& counted, const Observations& checked, size_t best) {
  const Observations timed = timeMeans(workshop);
  constexpr uint64_t copied = largeMovedBytes / 2;
  const Evidence copy{.measurement = workshop.gpu().obtain(cuda::RecordingKey::ofCopy(copied),
                                                           [](cuda::Gpu& gpu) { return gpu.measureCopy(copied); })};
  const std::optional<double> copyRate = gigabytesPerSecond(largeMovedBytes, copy);

  report::Json rows = report::Json::array();
  std::string conclusion;
  for (const Observation& one : timed) {
    const std::optional<double> rate = gigabytesPerSecond(largeMovedBytes, one.evidence);
    const std::optional<double> fraction = rate && copyRate ? std::optional(*rate / *copyRate) : std::nullopt;
    rows.push_back({{"name", one.name},
                    {"medianMs", figure(one.evidence.medianMs())},
                    {"gigabytesPerSecond", figure(rate)},
                    {"fractionOfCopy", figure(fraction)},
                    {"ok", flag(one.passedOnGpu())}});
    if (&one != &timed[best] || !fraction) continue;
    conclusion =
        fmt::format("Moving {} MB past an L2 cache of {} MB, '{}' reaches {} GB/s, which is {} of a copy's {}.",
                    largeMovedBytes / 1000000, workshop.gpu().gpu()->l2Bytes / 1000000, one.name, roughly(*rate),
                    percent(*fraction), roughly(*copyRate));
  }
  report::Json device = deviceBlock(workshop.gpu(), counted, checked, conclusion);
  device["aboutFma"] = "The kernels have no multiply-add. The hardware counts some, because it divides with them.";
  device["large"] = {
      {"about",
       "Each variant beside a device-to-device copy that moves as many bytes. Both count bytes read plus written."},
      {"shape", {meanDepth, largeSide, largeSide}},
      {"bytes", largeMovedBytes},
      {"copy", {{"medianMs", figure(copy.medianMs())}, {"gigabytesPerSecond", figure(copyRate)}}},
      {"rows", rows}};
  return device;
}

report::Json composeMean(Workshop& workshop) {
  workshop.plan(meanVariants.size() + awkwardTensors.size() * (meanVariants.size() - 1));
  const Observations counted = countMeans(workshop), checked = checkMeans(workshop);
  const size_t best = cheapestMean(counted);

  report::Json file = openingOf("mean", "The mean over the first axis of a float32 tensor (R, B, D).");
  file["counts"] = {
      {"about",
       "Every variant makes R loads and one store for each output. They differ in how a warp's accesses "
       "fall into requests and 32-byte sectors. `best` has the fewest sectors, then the fewest requests."},
      {"shape", {meanDepth, meanRows, meanColumns}},
      {"rows", rowsOf(counted, &Observation::countsRow)},
      {"best", counted[best].name},
      {"verdict", meanVerdict(counted, counted[best])}};
  file["correctness"] = {{"about",
                          "Each kernel on awkward tensors, against a float64 mean. An output passes within gamma_R "
                          "times the mean of the magnitudes. With R = 0 it must be NaN, as in PyTorch."},
                         {"rows", rowsOf(checked, &Observation::checkRow)}};
  file["device"] = meanDevice(workshop, counted, checked, best);
  return file;
}

}  // namespace

Lesson meanLesson() { return {.name = "mean", .compose = composeMean}; }

}  // namespace wc::lessons
