#include "counts/gpus/fit.hpp"

#include <algorithm>
#include <array>
#include <limits>

#include "counts/warp_cost.hpp"

namespace wc::counts {
namespace {

// In the order of Resource.
constexpr std::array resourceKeys = {"warps", "threads", "blocks", "registers", "sharedMemory", "barriers"};
constexpr std::array resourceNames = {"warp slots", "threads", "block slots", "registers", "shared memory", "barriers"};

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

std::string_view keyOf(Resource resource) { return resourceKeys[static_cast<size_t>(resource)]; }
std::string_view nameOf(Resource resource) { return resourceNames[static_cast<size_t>(resource)]; }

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

  const BlockLimit binding = std::ranges::min(occupancy.limits, {}, &BlockLimit::blocks);
  occupancy.blocksPerSm = binding.blocks;
  occupancy.warpsPerSm = static_cast<uint32_t>(binding.blocks * warps);
  occupancy.limitedBy = binding.resource;
  return occupancy;
}

Traffic sectorTraffic(const Counts& counts, uint64_t bulkBytes) {
  return {counts.globalSectors() * sectorBytes + bulkBytes,
          bulkBytes != 0 ? "the bytes of each bulk copy and of each other global sector, as if no cache ever hit"
                         : "32 bytes for each sector that a global load or store touches, as if no cache ever hit"};
}

Traffic compulsoryTraffic(uint64_t bufferBytes) {
  return {bufferBytes, "each byte of each buffer once, as if caches served every repeat"};
}

double Roofline::intensity() const {
  if (flops == 0) return 0;
  if (traffic.bytes == 0) return std::numeric_limits<double>::infinity();
  return static_cast<double>(flops) / static_cast<double>(traffic.bytes);
}

double Roofline::roofGflops() const { return std::min(peakGflops, intensity() * gbPerSecond); }

double peakGflopsOf(isa::Precision precision, const GpuModel& gpu) {
  const double tensor = gpu.tensorGflops != 0 ? gpu.tensorGflops : gpu.fp32Gflops;
  switch (precision) {
    case isa::Precision::float32: return gpu.fp32Gflops;
    case isa::Precision::float64: return gpu.fp64Gflops();
    case isa::Precision::float16: return gpu.fp16Gflops();
    case isa::Precision::tensor16: return tensor;
    case isa::Precision::tensorTf32: return tensor / 2;
    case isa::Precision::tensor64: return gpu.fp64Gflops() * (2 * gpu.fp64Gflops() < gpu.fp32Gflops ? 1 : 2);
    case isa::Precision::tensorInteger:
    case isa::Precision::tensor8: return tensor * 2;
  }
  return 0;
}

Roofline rooflineOf(std::span<const uint64_t, isa::precisionCount> flops, const Traffic& traffic, const GpuModel& gpu) {
  Roofline roofline{.traffic = traffic,
                    .peakGflops = static_cast<double>(gpu.fp32Gflops),
                    .gbPerSecond = static_cast<double>(gpu.memoryGBPerSecond)};
  for (size_t index = 0; index < flops.size(); ++index) {
    const auto precision = static_cast<isa::Precision>(index);
    const double peak = peakGflopsOf(precision, gpu);
    if (static_cast<double>(flops[index]) / peak <= static_cast<double>(roofline.flops) / roofline.peakGflops) continue;
    roofline = {flops[index], traffic, precision, peak, roofline.gbPerSecond};
  }
  return roofline;
}

Roofline rooflineOf(const Counts& counts, const Traffic& traffic, const GpuModel& gpu) {
  const bool onTensorCores = counts.mma != 0 && gpu.tensorGflops != 0;
  std::array<uint64_t, isa::precisionCount> flops{};
  flops[static_cast<size_t>(onTensorCores ? isa::Precision::tensor16 : isa::Precision::float32)] = counts.flops;
  return rooflineOf(flops, traffic, gpu);
}

}  // namespace wc::counts
