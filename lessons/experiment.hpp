// A launch of a built-in kernel, and how to tell that it is right: the unit of every lesson.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "counts/closed_forms.hpp"
#include "cuda_backend/gpu.hpp"
#include "kernels/agreement.hpp"

namespace wc::lessons {

struct Experiment {
  std::string name;
  Ptx ptx;
  Launch launch;
  /// Holds the output of a launch that has run against the reference.
  std::function<kernels::Agreement(const Launch&)> check;
  std::optional<counts::ClosedForm> closedForm;
  cuda::MeasureOptions onGpu;
  /// For large inputs that follow from the seed. `launch` is then only an outline, which is enough to find a recording.
  std::function<Launch()> makeLaunch;
  uint32_t n = 0;     ///< The side of the matrices, if it is a product.
  bool racy = false;  ///< If so, a wrong output is no failure of the lesson.

  Launch freshLaunch() const { return makeLaunch ? makeLaunch() : launch; }
};

/// For launches whose only question to a GPU is whether they are right there too.
inline constexpr cuda::MeasureOptions outputsOnly{.time = false, .counters = false};
/// For launches that are not emulated, so that counters and bits have nothing to be held against.
inline constexpr cuda::MeasureOptions timeOnly{.counters = false, .digest = false};

}  // namespace wc::lessons
