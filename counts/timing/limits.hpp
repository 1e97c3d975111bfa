// What can limit a kernel's time, and how much a launch asks of each.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace wc::counts {

enum class Limit : uint8_t {
  // clang-format off
  dram, l2Reads, l2Writes, atomics,                                          // The whole GPU shares these.
  loadPath, constantCache,                                                   // Each SM has these,
  issue, float32, float64, float16, integer, multiply, special, tensor, barriers,  // and these, its pipes,
  copyEngine,                                                                // and this, for bulk copies.
  latency,
  blockStarts, launch, fewBlocks                                             // No instruction asks for these.
  // clang-format on
};

inline constexpr size_t limitCount = static_cast<size_t>(Limit::fewBlocks) + 1;

/// Its name in JSON: "loadPath".
std::string_view keyOf(Limit limit);

/// A figure for each limit.
struct PerLimit {
  std::array<double, limitCount> values{};

  double& operator[](Limit limit) { return values[static_cast<size_t>(limit)]; }
  double operator[](Limit limit) const { return values[static_cast<size_t>(limit)]; }

  /// Adds `times` the other's.
  void add(const PerLimit& other, double times = 1) {
    for (size_t index = 0; index < limitCount; ++index) values[index] += times * other.values[index];
  }
  bool operator==(const PerLimit&) const = default;
};

/// The cycles for which work takes up one SM's share of each. Its latency is the cycles for which blocks wait.
using Demand = PerLimit;

/// The time of work that each limit alone would hold to these times. The pipes work side by side, so only the slowest
/// counts. The other limits overlap well while one of them is far ahead, and poorly as they come close.
double combined(const PerLimit& times);

/// How much of that time each limit answers for. The shares sum to 1.
PerLimit sharesOf(const PerLimit& times);

/// The time of two things that overlap as limits do, and what the second must be to give that time with the first.
double overlapped(double first, double second);
double remainderOf(double time, double first);

}  // namespace wc::counts
