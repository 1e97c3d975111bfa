// What a GPU allows of a launch. The defaults are an H100's.
#pragma once

#include <cstdint>

#include "emulator/launch/launch.hpp"

namespace wc::inline launch {

struct Limits {
  uint32_t threadsPerBlock = 1024;
  Dim3 block = {1024, 1024, 64};
  Dim3 grid = {2147483647, 65535, 65535};
  uint32_t sharedBytesPerBlock = 232448;  ///< Static plus dynamic, for a kernel that opts in.
  uint32_t multiprocessors = 132;
  uint32_t blocksPerMultiprocessor = 32;
  uint32_t threadsPerMultiprocessor = 2048;
};

/// Throws InputError, naming the limit, if such a GPU would refuse the launch.
void checkGeometry(const Geometry& geometry, uint64_t staticSharedBytes, const Limits& limits);

/// How many workgroups of this size can be alive at once, registers and shared memory aside.
uint32_t residentWorkgroups(const Geometry& geometry, const Limits& limits);

}  // namespace wc::inline launch
