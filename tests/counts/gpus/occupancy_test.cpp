#include <climits>
#include <string>

#include <fmt/format.h>

#include "counts/gpus/fit.hpp"
#include "tests/support/catch.hpp"

#ifdef WARPCOUNT_HAS_CUDA_HEADERS
#include <cuda_occupancy.h>
#endif

namespace wc::test {
namespace {

std::optional<uint32_t> blocksAllowedBy(const Occupancy& occupancy, Resource resource) {
  for (const BlockLimit& limit : occupancy.limits) {
    if (limit.resource == resource) return limit.blocks;
  }
  return std::nullopt;
}

}  // namespace
namespace {

TEST_CASE("registers are granted per warp, in units, from four partitions") {
  const GpuModel gpu = loadGpuModel("h100");
  const Occupancy occupancy = occupancyOf({256, 33}, gpu);
  CHECK((occupancy.blocksPerSm == 6 && occupancy.limitedBy == Resource::registers && occupancy.fraction() == 0.75));
  CHECK(occupancyOf({800, 80}, gpu).blocksPerSm == 0);
  CHECK(occupancyOf({32, 256}, gpu).blocksPerSm == 0);
  CHECK_FALSE(blocksAllowedBy(occupancyOf({256}, gpu), Resource::registers));
}

TEST_CASE("the exam's limits on threads and on warps differ") {
  const Occupancy occupancy = occupancyOf({256, 40, 4096}, loadGpuModel("exam"));
  std::string limits;
  for (const BlockLimit& limit : occupancy.limits)
    limits += fmt::format("{} {}, ", keyOf(limit.resource), limit.blocks);
  CHECK(limits == "warps 4, threads 8, blocks 16, registers 6, sharedMemory 16, ");
  CHECK((occupancy.limitedBy == Resource::warps && occupancy.warpsPerSm == 32 && occupancy.fraction() == 1));
}

#ifdef WARPCOUNT_HAS_CUDA_HEADERS
cudaOccResult nvidiasOccupancy(const BlockNeeds& needs, const GpuModel& gpu) {
  cudaOccDeviceProp device;
  device.computeMajor = static_cast<int>(gpu.computeCapability / 10);
  device.computeMinor = static_cast<int>(gpu.computeCapability % 10);
  device.maxThreadsPerBlock = static_cast<int>(gpu.threadsPerBlock);
  device.maxThreadsPerMultiprocessor = static_cast<int>(gpu.threadsPerSm);
  device.regsPerBlock = device.regsPerMultiprocessor = static_cast<int>(gpu.registersPerSm);
  device.warpSize = lanesPerWarp;
  device.numSms = static_cast<int>(gpu.multiprocessors);
  device.sharedMemPerBlock = 48 << 10;
  device.sharedMemPerMultiprocessor = gpu.sharedBytesPerSm;
  device.sharedMemPerBlockOptin = gpu.sharedBytesPerBlock;
  device.reservedSharedMemPerBlock = gpu.reservedSharedBytes;

  cudaOccFuncAttributes kernel;
  kernel.maxThreadsPerBlock = INT_MAX;
  kernel.numRegs = static_cast<int>(needs.registers.value_or(0));
  kernel.numBlockBarriers = static_cast<int>(needs.barriers);
  kernel.shmemLimitConfig = FUNC_SHMEM_LIMIT_OPTIN;
  kernel.maxDynamicSharedSizeBytes = gpu.sharedBytesPerBlock;

  const cudaOccDeviceState state;
  cudaOccResult result{};
  const cudaOccError error = cudaOccMaxActiveBlocksPerMultiprocessor(
      &result, &device, &kernel, &state, static_cast<int>(needs.threads), needs.sharedBytes);
  if (error != CUDA_OCC_SUCCESS) FAIL("cuda_occupancy.h refuses " << gpu.name);
  return result;
}

bool agreesWithNvidia(const BlockNeeds& needs, const GpuModel& gpu) {
  const cudaOccResult theirs = nvidiasOccupancy(needs, gpu);
  const Occupancy ours = occupancyOf(needs, gpu);
  const auto limit = [&](Resource resource) {
    return static_cast<int>(blocksAllowedBy(ours, resource).value_or(INT_MAX));
  };
  return static_cast<int>(ours.blocksPerSm) == theirs.activeBlocksPerMultiprocessor &&
         limit(ours.limitedBy) == theirs.activeBlocksPerMultiprocessor &&
         std::min(limit(Resource::warps), limit(Resource::threads)) == theirs.blockLimitWarps &&
         limit(Resource::blocks) == theirs.blockLimitBlocks && limit(Resource::registers) == theirs.blockLimitRegs &&
         limit(Resource::sharedMemory) == theirs.blockLimitSharedMem &&
         limit(Resource::barriers) == theirs.blockLimitBarriers;
}

TEST_CASE("occupancy and each of its limits equal those of cuda_occupancy.h") {
  for (const char* name : {"t4", "a100", "rtx3090", "rtx4090", "h100", "h200"}) {
    const GpuModel gpu = loadGpuModel(name);
    uint64_t step = 0;
    std::string firstDifference;
    // Shared bytes and barriers go round their ranges while every block size at a warp's edge meets every register
    // count. The last few bytes lie on both sides of the limit.
    for (uint32_t threads = 1; threads <= 1057; threads += threads % lanesPerWarp == 1 ? 31 : 1) {
      for (uint32_t registers = 0; registers <= 255; ++registers, ++step) {
        for (const uint64_t shared : {uint64_t{0}, step % 8192, step * 16, gpu.sharedBytesPerBlock - 1 + step % 3}) {
          const BlockNeeds needs{threads, registers, shared, static_cast<uint32_t>(step % 17)};
          if (!firstDifference.empty() || agreesWithNvidia(needs, gpu)) continue;
          firstDifference = fmt::format("{}: {} threads, {} registers, {} bytes", name, threads, registers, shared);
        }
      }
    }
    INFO(firstDifference);
    CHECK(firstDifference.empty());
  }
}
#else
TEST_CASE("occupancy and each of its limits equal those of cuda_occupancy.h") { skip(Need::toolkit); }
#endif

}  // namespace
}  // namespace wc::test
