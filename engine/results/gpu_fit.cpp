#include "engine/results/gpu_fit.hpp"

#include "engine/results/result.hpp"

namespace wc {

std::optional<Roofline> GpuFit::cached(const Counts& counts) const {
  if (!bufferBytes || *bufferBytes == 0 || *bufferBytes >= sectorTraffic(counts).bytes) return std::nullopt;
  return rooflineOf(counts, compulsoryTraffic(*bufferBytes), gpu);
}

GpuFit fitOf(const LaunchResult& result, const GpuModel& gpu, const std::optional<KernelResources>& resources) {
  // ptxas drops shared variables that are never read.
  const uint64_t staticBytes = resources ? resources->staticSharedBytes : result.staticSharedBytes;
  BlockNeeds needs{.threads = static_cast<uint32_t>(result.geometry.block.volume()),
                   .sharedBytes = staticBytes + result.geometry.dynamicSharedBytes};
  if (resources) {
    needs.registers = resources->registers;
    needs.barriers = resources->barriers;
  }
  return {gpu, occupancyOf(needs, gpu), resources ? resources->spillStoreBytes : 0};
}

}  // namespace wc
