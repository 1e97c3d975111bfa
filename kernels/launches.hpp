// What the built-in kernels' launches are put together from.
//
// An outline is a launch whose buffers have types and shapes but no bytes. It is enough to look up a recording.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include "emulator/launch/launch.hpp"

namespace wc::kernels {

/// Never 0, since no grid may be empty.
inline uint32_t blocksFor(uint32_t items, uint32_t perBlock) { return std::max(1U, (items + perBlock - 1) / perBlock); }

Buffer zeroedInput(std::string name, ElementType type, std::vector<uint64_t> shape);
Buffer outputOutline(std::string name, ElementType type, std::vector<uint64_t> shape);

/// The outline with all its buffers allocated and zeroed.
Launch allocated(Launch outline);

}  // namespace wc::kernels
