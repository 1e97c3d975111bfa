// The made-up figures of the stand-in GPU.
#pragma once

#include <cstdint>
#include <cstdlib>

namespace wc::test {

inline constexpr const char* standInName = "Stand-in GPU";

/// With STAND_IN_T4 in the environment it has a T4's name and architecture.
inline bool isStandInT4() { return std::getenv("STAND_IN_T4") != nullptr; }
inline int standInArchitecture() { return isStandInT4() ? 75 : 90; }

/// Each launch, copy or product takes this long, plus a latency unless it was queued while the stream was held.
inline constexpr float standInLaunchMs = 0.25F, standInLatencyMs = 1;

/// The value of every counter, in each build.
inline constexpr uint64_t standInCountUnoptimized = 1000, standInCountOptimized = 625;

}  // namespace wc::test
