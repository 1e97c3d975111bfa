// The words for a predicted time, which always say that it is one.
#pragma once

#include <string>
#include <string_view>

#include "counts/timing/prediction.hpp"

namespace wc::report {

/// Its name in a sentence: "the load path".
std::string_view nameOf(counts::Limit limit);

/// "Predicted on NVIDIA H200: 57.1 us (42.3 us to 77.1 us), limited by DRAM."
std::string predictionText(const counts::Prediction& prediction, uint64_t launches);

}  // namespace wc::report
