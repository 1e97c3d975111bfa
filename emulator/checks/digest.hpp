// A fingerprint of what some lanes stored. It stands in for the values themselves, which would double the memory that a
// launch touches, when the question is whether two racing stores agree.
#pragma once

#include <cstddef>
#include <cstdint>

#include "emulator/checks/accessor.hpp"

namespace wc::checks {

/// Element e of lane i is at `first + e * elementStride + i * laneStride`.
struct LaneValues {
  const std::byte* first = nullptr;
  ptrdiff_t laneStride = 0, elementStride = 0;
  uint32_t lanes = 0;
};

uint32_t digestOf(const LaneValues& values, Accessor store);

}  // namespace wc::checks
