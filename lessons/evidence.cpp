#include "lessons/evidence.hpp"

#include <algorithm>
#include <array>
#include <string_view>
#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "lessons/figures.hpp"

namespace wc::lessons {
namespace {

struct Formula {
  std::string_view key;
  uint64_t counts::ClosedForm::*member;
};

constexpr auto formulas = std::to_array<Formula>({{"globalLoads", &counts::ClosedForm::globalLoads},
                                                  {"globalStores", &counts::ClosedForm::globalStores},
                                                  {"sharedLoads", &counts::ClosedForm::sharedLoads},
                                                  {"sharedStores", &counts::ClosedForm::sharedStores},
                                                  {"barriers", &counts::ClosedForm::barriers},
                                                  {"fma", &counts::ClosedForm::fma}});

/// One kind of memory instruction, by the counters of its requests and of their cost.
struct Traffic {
  const char *requests, *cost, *name;
};

constexpr auto traffics = std::to_array<Traffic>({{"globalLoadRequests", "globalLoadSectors", "global loads"},
                                                  {"globalStoreRequests", "globalStoreSectors", "global stores"},
                                                  {"sharedLoadRequests", "sharedLoadWavefronts", "shared loads"},
                                                  {"sharedStoreRequests", "sharedStoreWavefronts", "shared stores"}});

/// One counter, in both builds.
struct Change {
  uint64_t plain = 0, optimized = 0;

  bool any() const { return plain != optimized; }
  std::string text(std::string_view unit) const {
    if (!any()) return fmt::format("{} stay at {}", unit, grouped(plain));
    return fmt::format("{} {} become {}", grouped(plain), unit, grouped(optimized));
  }
};

Change changeOf(const cuda::Measurement& measurement, const std::string& key) {
  const auto plain = measurement.counters.find(key), optimized = measurement.countersOptimized.find(key);
  if (plain == measurement.counters.end() || optimized == measurement.countersOptimized.end()) return {};
  return {plain->second, optimized->second};
}

}  // namespace

std::optional<bool> Evidence::matchesClosedForm() const {
  if (!emulated || !closedForm) return std::nullopt;
  return std::all_of(formulas.begin(), formulas.end(), [this](const Formula& formula) {
    return (*emulated).*counts::metricNamed(formula.key).member == (*closedForm).*formula.member;
  });
}

std::optional<bool> Evidence::matchesCounters() const {
  if (!emulated || measurement == nullptr || measurement->counters.empty()) return std::nullopt;
  return std::all_of(measurement->counters.begin(), measurement->counters.end(), [this](const auto& counter) {
    return (*emulated).*counts::metricNamed(counter.first).member == counter.second;
  });
}

std::optional<double> Evidence::medianMs() const {
  if (measurement == nullptr || !measurement->timing) return std::nullopt;
  return measurement->timing->medianMs;
}

std::string Evidence::whyBuildsDiffer() const {
  if (measurement == nullptr) return {};
  std::vector<std::string> reasons;
  for (const Traffic& traffic : traffics) {
    const Change requests = changeOf(*measurement, traffic.requests), cost = changeOf(*measurement, traffic.cost);
    if (!requests.any() && !cost.any()) continue;
    const char* cause = requests.optimized < requests.plain ? "merges neighbouring {} into wider ones"
                                                            : "moves or splits {} as it schedules them";
    reasons.push_back(fmt::format("The normal build {}: {}, and {}.", fmt::format(fmt::runtime(cause), traffic.name),
                                  requests.text("requests"), cost.text(counts::metricNamed(traffic.cost).unit)));
  }
  if (const Change fma = changeOf(*measurement, "fma"); fma.any()) {
    const char* cause = fma.optimized > fma.plain ? "fuses multiplies with adds, or runs a short branch in all lanes"
                                                  : "folds arithmetic away";
    reasons.push_back(fmt::format("The normal build {}: {}.", cause, fma.text("multiply-adds")));
  }
  return fmt::format("{}", fmt::join(reasons, " "));
}

report::Json Evidence::countsJson() const {
  report::Json counts = report::Json::object();
  const auto addEmulated = [&](std::string_view key) {
    if (emulated) counts[std::string(key)]["emulated"] = (*emulated).*counts::metricNamed(key).member;
  };
  for (const Formula& formula : formulas) {
    addEmulated(formula.key);
    if (closedForm) counts[std::string(formula.key)]["closedForm"] = (*closedForm).*formula.member;
  }
  for (const Traffic& traffic : traffics) {
    addEmulated(traffic.requests);
    addEmulated(traffic.cost);
  }
  addEmulated("bankConflicts");
  if (measurement != nullptr) {
    for (const auto& [key, value] : measurement->counters) counts[key]["measured"] = value;
    for (const auto& [key, value] : measurement->countersOptimized) counts[key]["measuredOptimized"] = value;
  }
  return counts;
}

}  // namespace wc::lessons
