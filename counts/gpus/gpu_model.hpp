// A GPU as a table of limits and peaks, read from a JSON file whose keys are the members' names. The peaks are the
// maker's; the rates are measurements, if the model is calibrated.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "counts/gpus/rates.hpp"
#include "emulator/launch/limits.hpp"

namespace wc::counts {

inline constexpr std::string_view defaultGpuName = "h100";

struct GpuModel {
  std::string name;                ///< As the driver would give it.
  std::string source;              ///< Where the figures come from.
  uint32_t computeCapability = 0;  ///< 89 for 8.9.
  uint32_t multiprocessors = 0;
  uint32_t threadsPerBlock = 0;
  uint32_t threadsPerSm = 0, warpsPerSm = 0, blocksPerSm = 0;
  uint32_t barriersPerSm = 0;  ///< 0 where they never limit.
  uint32_t registersPerSm = 0, registersPerThread = 0;
  uint32_t registerUnit = 0;        ///< A warp is granted a multiple of so many registers,
  uint32_t registerPartitions = 0;  ///< all from one of so many equal parts of the SM's.
  uint32_t sharedBytesPerSm = 0;
  uint32_t sharedBytesPerBlock = 0;  ///< For a kernel that opts in to more than 48 KiB.
  uint32_t reservedSharedBytes = 0;  ///< What the driver adds to each block's.
  uint32_t sharedUnit = 0;           ///< A block is granted a multiple of so many bytes.
  uint32_t clockMHz = 0;
  uint32_t fp32Gflops = 0;
  uint32_t tensorGflops = 0;  ///< Dense, on 16-bit floats. 0 without tensor cores.
  uint32_t memoryMiB = 0, memoryBusBits = 0, memoryGBPerSecond = 0;
  uint32_t l2Bytes = 0;
  std::string calibration;  ///< Where the rates were measured. If empty, they are guessed from the peaks.
  Rates rates;

  bool isCalibrated() const { return !calibration.empty(); }
  /// What an SM's L1 cache and shared memory have between them.
  uint32_t l1AndSharedBytes() const;
  double fp64Gflops() const;
  double fp16Gflops() const;

  Limits limits() const;
  /// What users' source is compiled for: this GPU, but nothing older than nvcc or newer than the emulator knows.
  uint32_t compileArchitecture() const;
  /// The double-data-rate clock that gives the bandwidth over the bus.
  uint32_t memoryClockKHz() const;
};

/// "a100", "exam", "h100"...
std::vector<std::string> builtInGpuNames();

/// A built-in model, whose name may be written "RTX 4090" too, or the path of a file. Throws InputError.
GpuModel loadGpuModel(std::string_view nameOrPath = defaultGpuName);

/// Throws InputError, which starts with `origin` and names the key at fault.
GpuModel parseGpuModel(std::string_view json, std::string_view origin);

/// The text of a file that holds the model.
std::string fileTextOf(const GpuModel& model);

}  // namespace wc::counts
