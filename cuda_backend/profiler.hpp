// Hardware counters, through CUPTI's range profiler.
//
// Every failure of CUPTI is a MissingError of one line, since the rest of a measurement can do without counters.
#pragma once

#include <functional>
#include <memory>

#include "cuda_backend/driver.hpp"
#include "cuda_backend/measurement.hpp"

namespace wc::cuda {

class Profiler {
 public:
  explicit Profiler(const Driver& driver);
  ~Profiler();

  /// `runOnce` must launch exactly one kernel and wait for it. CUPTI replays it as often as the counters need, each
  /// time from the same memory.
  Counters count(const std::function<void()>& runOnce);

 private:
  class Cupti;
  std::unique_ptr<Cupti> cupti_;
};

}  // namespace wc::cuda
