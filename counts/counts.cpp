#include "counts/counts.hpp"

#include <array>
#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/errors.hpp"

namespace wc::counts {
namespace {

constexpr auto metricTable = std::to_array<Metric>({
    {"globalLoads", &Counts::globalLoads, "elements", "Read from global memory, per active thread; a float4 is 4"},
    {"globalStores", &Counts::globalStores, "elements", "Written to global memory, per active thread"},
    {"sharedLoads", &Counts::sharedLoads, "elements", "Read from shared memory, per active thread"},
    {"sharedStores", &Counts::sharedStores, "elements", "Written to shared memory, per active thread"},
    {"constantLoads", &Counts::constantLoads, "elements", "Read from constant memory, per active thread"},
    {"localLoads", &Counts::localLoads, "elements", "Read from local memory, per active thread"},
    {"localStores", &Counts::localStores, "elements", "Written to local memory, per active thread"},
    {"globalBytes", &Counts::globalBytes, "bytes", "Asked of global memory by loads and stores"},
    {"sharedBytes", &Counts::sharedBytes, "bytes", "Asked of shared memory by loads and stores"},
    {"barriers", &Counts::barriers, "barriers", "Completed, per workgroup"},
    {"barrierArrivals", &Counts::barrierArrivals, "arrivals", "At barriers, per thread"},
    {"workgroups", &Counts::workgroups, "workgroups", "Thread blocks that ran"},
    {"atomics", &Counts::atomics, "operations", "Atomics and reductions in any memory, per thread"},
    {"fma", &Counts::fma, "operations", "Floating-point multiply-adds, per thread"},
    {"flops", &Counts::flops, "flops", "Twice fma, plus adds, multiplies and tensor-core flops"},
    {"mma", &Counts::mma, "operations", "Matrix multiply-accumulates, per warp"},
    {"globalLoadRequests", &Counts::globalLoadRequests, "requests", "Global loads, per warp with an active lane"},
    {"globalStoreRequests", &Counts::globalStoreRequests, "requests", "Global stores, per warp with an active lane"},
    {"sharedLoadRequests", &Counts::sharedLoadRequests, "requests", "Shared loads, per warp with an active lane"},
    {"sharedStoreRequests", &Counts::sharedStoreRequests, "requests", "Shared stores, per warp with an active lane"},
    {"globalLoadSectors", &Counts::globalLoadSectors, "sectors",
     "Distinct 32-byte sectors of each global load request"},
    {"globalStoreSectors", &Counts::globalStoreSectors, "sectors",
     "Distinct 32-byte sectors of each global store request"},
    {"sharedLoadWavefronts", &Counts::sharedLoadWavefronts, "wavefronts",
     "Passes through the banks that shared loads need"},
    {"sharedStoreWavefronts", &Counts::sharedStoreWavefronts, "wavefronts",
     "Passes through the banks that shared stores need"},
    {"bankConflicts", &Counts::bankConflicts, "wavefronts", "Wavefronts beyond one for each group of lanes"},
    {"warpInstructions", &Counts::warpInstructions, "instructions", "PTX instructions issued, per warp"},
    {"threadInstructions", &Counts::threadInstructions, "instructions", "PTX instructions issued, per active thread"},
    {"branches", &Counts::branches, "branches", "PTX branches issued, per warp"},
    {"divergentBranches", &Counts::divergentBranches, "branches", "Branches at which a warp's lanes went both ways"},
});
static_assert(sizeof(Counts) == metricTable.size() * sizeof(uint64_t), "every count needs a row");

}  // namespace

Counts& Counts::operator+=(const Counts& other) {
  for (const Metric& metric : metricTable) this->*metric.member += other.*metric.member;
  return *this;
}

std::span<const Metric> metrics() { return metricTable; }

const Metric& metricNamed(std::string_view key) {
  std::vector<std::string_view> keys;
  for (const Metric& metric : metricTable) {
    if (metric.key == key) return metric;
    keys.push_back(metric.key);
  }
  throw InputError(fmt::format("no count is named '{}'; the counts are {}", key, fmt::join(keys, ", ")));
}

}  // namespace wc::counts
