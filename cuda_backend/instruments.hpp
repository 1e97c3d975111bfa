// What measures work on the GPU: its events for time, and CUPTI's range profiler for hardware counters.
#pragma once

#include <functional>

#include "cuda_backend/driver.hpp"
#include "cuda_backend/measurement.hpp"

namespace wc::cuda {

/// Leaves out the time that the host takes to queue the work.
/// `queueOnce` puts one launch on the driver's stream, and must have run before: a first launch may load code, which
/// cannot be done while the stream is held. `prepare`, if given, runs untimed before every single launch.
Timing timeOnGpu(const Driver& driver, const std::function<void()>& queueOnce,
                 const std::function<void()>& prepare = {});

/// `runOnce` must launch exactly one kernel and wait for it. CUPTI replays it as often as the counters need, each time
/// from the same memory.
using Profiler = std::function<Counters(const std::function<void()>& runOnce)>;

/// Every failure of CUPTI is a MissingError of one line, since the rest of a measurement can do without counters.
Profiler openProfiler(const Driver& driver);

}  // namespace wc::cuda
