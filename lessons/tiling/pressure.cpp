#include "lessons/tiling/pressure.hpp"

#include <algorithm>
#include <array>

namespace wc::lessons {
namespace {

/// From the table of instruction throughput in the CUDA C++ Programming Guide.
double fmaLanesPerMultiprocessor(uint32_t architecture) { return architecture <= 80 ? 64 : 128; }

}  // namespace

Pressure::Limit Pressure::limit() const {
  constexpr double busy = 0.5;
  if (std::max(loadPathShare(), fmaShare) < busy) return gridShare < 1 ? Limit::smallGrid : Limit::latency;
  if (fmaShare >= loadPathShare()) return Limit::arithmetic;
  return globalRequests > sharedWavefronts ? Limit::globalLoads : Limit::sharedLoads;
}

std::string_view nameOf(Pressure::Limit limit) {
  constexpr std::array<std::string_view, 5> names = {"global loads", "shared loads", "arithmetic", "too few workgroups",
                                                     "latency"};
  return names.at(static_cast<size_t>(limit));
}

std::optional<Pressure> pressureOf(const Trial& counted, const Trial& timed, uint64_t workgroups) {
  const std::optional<double> ms = timed.evidence.medianMs();
  if (!ms || !counted.evidence.emulated) return std::nullopt;
  const cuda::GpuInfo& gpu = timed.evidence.measurement->gpu;
  const cuda::Counters counters = counted.onGpu() ? counted.evidence.measurement->countersOptimized : cuda::Counters();
  const double clocks = *ms * gpu.clockKhz * gpu.multiprocessors;
  const double scale = ProductBench::workAt(timed.n) / ProductBench::workAt(counted.n);
  const auto perClock = [&](const char* key) {
    const uint64_t count =
        counters.contains(key) ? counters.at(key) : (*counted.evidence.emulated).*counts::metricNamed(key).member;
    return scale * static_cast<double>(count) / clocks;
  };
  return Pressure{.globalRequests = perClock("globalLoadRequests"),
                  .globalSectors = perClock("globalLoadSectors"),
                  .sharedWavefronts = perClock("sharedLoadWavefronts") + perClock("sharedStoreWavefronts"),
                  .fmaShare = perClock("fma") / fmaLanesPerMultiprocessor(gpu.architecture),
                  .gridShare = std::min(1.0, static_cast<double>(workgroups) / gpu.multiprocessors),
                  .fromCounters = !counters.empty()};
}

}  // namespace wc::lessons
