// Times work on the GPU with events, leaving out the time that the host takes to queue it.
#pragma once

#include <functional>

#include "cuda_backend/driver.hpp"
#include "cuda_backend/measurement.hpp"

namespace wc::cuda {

/// `queueOnce` puts one launch on the driver's stream, and must have run before: a first launch may load code, which
/// cannot be done while the stream is held. `prepare`, if given, runs untimed before every single launch.
Timing timeOnGpu(const Driver& driver, const std::function<void()>& queueOnce,
                 const std::function<void()>& prepare = {});

}  // namespace wc::cuda
