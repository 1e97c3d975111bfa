#include "engine/results/gpu_fit.hpp"

#include "engine/results/result.hpp"

namespace wc::engine {

std::optional<counts::Roofline> GpuFit::cached(const counts::Counts& counts) const {
  if (!bufferBytes || *bufferBytes == 0 || *bufferBytes >= counts::sectorTraffic(counts).bytes) return std::nullopt;
  return counts::rooflineOf(counts, counts::compulsoryTraffic(*bufferBytes), gpu);
}

GpuFit fitOf(const LaunchResult& result, const counts::GpuModel& gpu,
             const std::optional<cuda::KernelResources>& resources) {
  // ptxas drops shared variables that are never read.
  const uint64_t staticBytes = resources ? resources->staticSharedBytes : result.staticSharedBytes;
  counts::BlockNeeds needs{.threads = static_cast<uint32_t>(result.geometry.block.volume()),
                           .sharedBytes = staticBytes + result.geometry.dynamicSharedBytes};
  if (resources) {
    needs.registers = resources->registers;
    needs.barriers = resources->barriers;
  }
  return {gpu, counts::occupancyOf(needs, gpu), resources ? resources->spillStoreBytes : 0};
}

}  // namespace wc::engine
