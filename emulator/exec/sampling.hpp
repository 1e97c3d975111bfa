// How much a sampler hears. See Interests::sampledAccesses.
#pragma once

#include <cstdint>

namespace wc::exec {

/// Once it has heard of so many requests by one instruction of a workgroup in one allocation, the rest may come in a
/// few events before the next workgroup, which only tell their number in `requests`.
inline constexpr uint64_t mostSampledRequests = 2048;

}  // namespace wc::exec
