// The keys of a result that come from models: `optimized`, `memory` and `prediction`.
#pragma once

#include "report/result_json.hpp"

namespace wc::report {

Json toJson(const counts::MemoryTraffic& memory);
Json toJson(const counts::Prediction& prediction);

void addEstimate(const counts::Estimate& estimate, Json& json);

}  // namespace wc::report
