#include "lessons/tiling/utilization.hpp"

#include <algorithm>
#include <array>

namespace wc::lessons {
namespace {

/// From the table of instruction throughput in the CUDA C++ Programming Guide.
double fmaLanesPerMultiprocessor(uint32_t architecture) { return architecture <= 80 ? 64 : 128; }

}  // namespace

Utilization::Limit Utilization::limit() const {
  constexpr double busy = 0.5;
  if (std::max(loadPathShare(), fmaShare) < busy) return gridShare < 1 ? Limit::smallGrid : Limit::latency;
  if (fmaShare >= loadPathShare()) return Limit::arithmetic;
  return globalRequests > sharedWavefronts ? Limit::globalLoads : Limit::sharedLoads;
}

std::string_view nameOf(Utilization::Limit limit) {
  constexpr std::array<std::string_view, 5> names = {"global loads", "shared loads", "arithmetic", "too few workgroups",
                                                     "latency"};
  return names.at(static_cast<size_t>(limit));
}

std::optional<Utilization> utilizationOf(const KernelRun& counted, const KernelRun& timed, uint64_t workgroups) {
  const std::optional<double> ms = timed.medianMs();
  if (!ms || !counted.emulation) return std::nullopt;
  const cuda::GpuInfo& gpu = timed.measurement->gpu;
  const cuda::Counters counters =
      counted.measurement != nullptr ? counted.measurement->countersOptimized : cuda::Counters();
  const double clocks = *ms * gpu.clockKhz * gpu.multiprocessors;
  const double scale = workAt(timed.n) / workAt(counted.n);
  const auto perClock = [&](const char* key) {
    const uint64_t count = counters.contains(key) ? counters.at(key) : counted.count(key);
    return scale * static_cast<double>(count) / clocks;
  };
  return Utilization{.globalRequests = perClock("globalLoadRequests"),
                     .globalSectors = perClock("globalLoadSectors"),
                     .sharedWavefronts = perClock("sharedLoadWavefronts") + perClock("sharedStoreWavefronts"),
                     .fmaShare = perClock("fma") / fmaLanesPerMultiprocessor(gpu.architecture),
                     .gridShare = std::min(1.0, static_cast<double>(workgroups) / gpu.multiprocessors),
                     .clocks = clocks,
                     .fromCounters = !counters.empty()};
}

}  // namespace wc::lessons
