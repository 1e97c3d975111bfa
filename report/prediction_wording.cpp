#include "report/prediction_wording.hpp"

#include <array>

#include <fmt/format.h>

#include "report/text.hpp"

namespace wc::report {

std::string_view nameOf(counts::Limit limit) {
  constexpr std::array<std::string_view, counts::limitCount> names = {"DRAM",
                                                                      "reads from L2",
                                                                      "writes to L2",
                                                                      "contended atomics",
                                                                      "the load path",
                                                                      "the constant cache",
                                                                      "instruction issue",
                                                                      "the float32 pipe",
                                                                      "the float64 pipe",
                                                                      "the float16 pipe",
                                                                      "the integer pipe",
                                                                      "integer multiplies",
                                                                      "the special-function pipe",
                                                                      "the tensor cores",
                                                                      "barriers",
                                                                      "the copy engine",
                                                                      "latency",
                                                                      "the rate at which blocks start",
                                                                      "the launch itself",
                                                                      "too few blocks"};
  return names[static_cast<size_t>(limit)];
}

std::string predictionText(const counts::Prediction& prediction, uint64_t launches) {
  return fmt::format("Predicted on {}{}: {}{} ({} to {}), limited by {}.{}", prediction.gpu,
                     prediction.calibrated ? "" : ", whose model is not calibrated",
                     secondsText(prediction.microseconds / 1e6), launches > 1 ? " in all" : "",
                     secondsText(prediction.low / 1e6), secondsText(prediction.high / 1e6),
                     nameOf(prediction.limitedBy), prediction.scaled ? " It is scaled to the whole grid." : "");
}

}  // namespace wc::report
