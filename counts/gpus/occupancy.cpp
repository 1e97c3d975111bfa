#include "counts/gpus/occupancy.hpp"

#include <algorithm>
#include <array>

namespace wc::counts {
namespace {

struct ResourceNames {
  std::string_view key, name;
};

constexpr auto resourceNames = std::to_array<ResourceNames>({{"warps", "warp slots"},
                                                             {"threads", "threads"},
                                                             {"blocks", "block slots"},
                                                             {"registers", "registers"},
                                                             {"sharedMemory", "shared memory"},
                                                             {"barriers", "barriers"}});

uint64_t unitsFor(uint64_t amount, uint32_t unit) { return (amount + unit - 1) / unit; }

uint64_t blocksByRegisters(uint32_t registers, uint64_t warps, const GpuModel& gpu) {
  if (registers > gpu.registersPerThread) return 0;
  const uint64_t perWarp = unitsFor(uint64_t{registers} * lanesPerWarp, gpu.registerUnit) * gpu.registerUnit;
  const uint64_t warpsPerPartition = gpu.registersPerSm / gpu.registerPartitions / perWarp;
  return warpsPerPartition * gpu.registerPartitions / warps;
}

uint64_t blocksBySharedMemory(uint64_t bytes, const GpuModel& gpu) {
  if (bytes > gpu.sharedBytesPerBlock) return 0;
  return gpu.sharedBytesPerSm / (unitsFor(bytes + gpu.reservedSharedBytes, gpu.sharedUnit) * gpu.sharedUnit);
}

}  // namespace

std::string_view keyOf(Resource resource) { return resourceNames[static_cast<size_t>(resource)].key; }
std::string_view nameOf(Resource resource) { return resourceNames[static_cast<size_t>(resource)].name; }

std::optional<uint32_t> Occupancy::blocksAllowedBy(Resource resource) const {
  for (const BlockLimit& limit : limits) {
    if (limit.resource == resource) return limit.blocks;
  }
  return std::nullopt;
}

Occupancy occupancyOf(const BlockNeeds& needs, const GpuModel& gpu) {
  Occupancy occupancy{.needs = needs, .mostWarpsPerSm = std::min(gpu.warpsPerSm, gpu.threadsPerSm / lanesPerWarp)};
  const auto allow = [&](Resource resource, uint64_t blocks) {
    occupancy.limits.push_back({resource, static_cast<uint32_t>(blocks)});
  };

  const uint64_t warps = unitsFor(needs.threads, lanesPerWarp);
  allow(Resource::warps, gpu.warpsPerSm / warps);
  allow(Resource::threads, needs.threads > gpu.threadsPerBlock ? 0 : gpu.threadsPerSm / (warps * lanesPerWarp));
  allow(Resource::blocks, gpu.blocksPerSm);
  if (const uint32_t registers = needs.registers.value_or(0); registers != 0) {
    allow(Resource::registers, blocksByRegisters(registers, warps, gpu));
  }
  if (needs.sharedBytes != 0 || gpu.reservedSharedBytes != 0) {
    allow(Resource::sharedMemory, blocksBySharedMemory(needs.sharedBytes, gpu));
  }
  if (needs.barriers != 0 && gpu.barriersPerSm != 0) allow(Resource::barriers, gpu.barriersPerSm / needs.barriers);

  const BlockLimit binding = *std::min_element(occupancy.limits.begin(), occupancy.limits.end(),
                                               [](BlockLimit a, BlockLimit b) { return a.blocks < b.blocks; });
  occupancy.blocksPerSm = binding.blocks;
  occupancy.warpsPerSm = static_cast<uint32_t>(binding.blocks * warps);
  occupancy.limitedBy = binding.resource;
  return occupancy;
}

}  // namespace wc::counts
