#include "report/estimate_json.hpp"

#include <nlohmann/json.hpp>

#include "report/prediction_wording.hpp"

namespace wc::report {

Json toJson(const counts::MemoryTraffic& memory) {
  Json json = Json::object();
  for (const counts::MemoryMetric& metric : counts::memoryMetrics())
    json[std::string(metric.key)] = memory.*metric.member;
  return json;
}

Json toJson(const counts::Prediction& prediction) {
  Json limits = Json::object();
  for (size_t index = 0; index < counts::limitCount; ++index) {
    const auto limit = static_cast<counts::Limit>(index);
    if (prediction.limits[limit] > 0) limits[std::string(keyOf(limit))] = prediction.limits[limit];
  }
  return {{"microseconds", prediction.microseconds},
          {"low", prediction.low},
          {"high", prediction.high},
          {"limitedBy", keyOf(prediction.limitedBy)},
          {"gpu", prediction.gpu},
          {"calibrated", prediction.calibrated},
          {"scaled", prediction.scaled},
          {"limits", std::move(limits)}};
}

void addEstimate(const counts::Estimate& estimate, Json& json) {
  json["optimized"] = toJson(estimate.optimized);
  json["memory"] = toJson(estimate.memory);
  json["prediction"] = toJson(estimate.prediction);
}

}  // namespace wc::report
