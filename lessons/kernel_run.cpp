#include "lessons/kernel_run.hpp"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "lessons/prose.hpp"
#include "report/prediction_wording.hpp"

namespace wc::lessons {
namespace {

struct Formula {
  const char* key;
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
    return commonProse(any() ? "counter.changes" : "counter.stays",
                       {{"unit", unit}, {"from", plain}, {"to", optimized}});
  }
};

Change changeOf(const cuda::Measurement& measurement, const std::string& key) {
  const auto plain = measurement.counters.find(key), optimized = measurement.countersOptimized.find(key);
  if (plain == measurement.counters.end() || optimized == measurement.countersOptimized.end()) return {};
  return {plain->second, optimized->second};
}

Json checkOf(const KernelRun& run, const std::string& key) {
  return run.measurement != nullptr && run.measurement->checks.contains(key) ? Json(run.measurement->checks.at(key))
                                                                             : Json();
}

/// Under each key, what the emulator, the closed form and the GPU's two builds say of it.
Json countsSideBySide(const KernelRun& run) {
  Json json = Json::object();
  const auto addEmulated = [&](const char* key) {
    if (run.emulation) json[key]["emulated"] = run.count(key);
  };
  for (const Formula& formula : formulas) {
    addEmulated(formula.key);
    if (run.closedForm) json[formula.key]["closedForm"] = (*run.closedForm).*formula.member;
  }
  for (const Traffic& traffic : traffics) {
    for (const char* key : {traffic.requests, traffic.cost}) addEmulated(key);
  }
  addEmulated("bankConflicts");
  if (run.measurement == nullptr) return json;
  for (const auto& [key, value] : run.measurement->counters) json[key]["measured"] = value;
  for (const auto& [key, value] : run.measurement->countersOptimized) json[key]["measuredOptimized"] = value;
  return json;
}

/// More would say nothing, and might differ between machines.
double inThreeDigits(double number) { return std::stod(fmt::format("{:.3g}", number)); }

}  // namespace

std::optional<double> KernelRun::medianMs() const {
  if (measurement == nullptr || !measurement->timing) return std::nullopt;
  return measurement->timing->medianMs;
}

std::optional<double> KernelRun::speedOver(const KernelRun& other) const {
  return medianMs() && other.medianMs() ? std::optional(*other.medianMs() / *medianMs()) : std::nullopt;
}

std::optional<bool> KernelRun::passedOnGpu() const {
  const Json mismatches = checkOf(*this, "mismatches");
  return mismatches.is_null() ? std::nullopt : std::optional(mismatches == 0);
}

std::optional<bool> KernelRun::matchesClosedForm() const {
  if (!emulation || !closedForm) return std::nullopt;
  return std::ranges::all_of(
      formulas, [this](const Formula& formula) { return count(formula.key) == (*closedForm).*formula.member; });
}

std::optional<bool> KernelRun::matchesCounters(std::string_view except) const {
  if (!emulation || measurement == nullptr || measurement->counters.empty()) return std::nullopt;
  return std::ranges::all_of(measurement->counters, [&](const auto& counter) {
    return counter.first == except || count(counter.first) == counter.second;
  });
}

std::string KernelRun::whyBuildsDiffer() const {
  if (measurement == nullptr) return {};
  std::vector<std::string> reasons;
  for (const Traffic& traffic : traffics) {
    const Change requests = changeOf(*measurement, traffic.requests), cost = changeOf(*measurement, traffic.cost);
    if (!requests.any() && !cost.any()) continue;
    const Json values = {{"accesses", traffic.name},
                         {"requests", requests.text("requests")},
                         {"cost", cost.text(counts::metricNamed(traffic.cost).unit)}};
    reasons.push_back(commonProse(requests.optimized < requests.plain ? "build.merges" : "build.moves", values));
  }
  if (const Change fma = changeOf(*measurement, "fma"); fma.any()) {
    const char* cause = fma.optimized > fma.plain ? "build.fuses" : "build.folds";
    reasons.push_back(commonProse(cause, {{"fma", fma.text("multiply-adds")}}));
  }
  return paragraph(reasons);
}

Json KernelRun::deviceRow(std::string_view columns) const {
  const std::string why = whyBuildsDiffer();
  const counts::Estimate* estimate = emulation && emulation->estimate ? &*emulation->estimate : nullptr;
  const Json all = {
      {"name", name},
      {"n", n},
      {"medianMs", orNull(medianMs())},
      {"predictedMs", estimate != nullptr ? Json(inThreeDigits(estimate->prediction.microseconds / 1e3)) : Json()},
      {"predictedLimit", estimate != nullptr ? Json(report::nameOf(estimate->prediction.limitedBy)) : Json()},
      {"gflops", medianMs() ? Json(2 * workAt(n) / (*medianMs() * 1e6)) : Json()},
      {"ok", orNull(passedOnGpu())},
      {"mismatches", checkOf(*this, "mismatches")},
      {"rowsChecked", checkOf(*this, "rowsChecked")},
      {"sameBitsAsEmulator", orNull(sameBits)},
      {"matchesClosedForm", orNull(matchesClosedForm())},
      {"matchesCounters", orNull(matchesCounters())},
      {"matchesMemoryCounters", orNull(matchesMemoryCounters())},
      {"whyBuildsDiffer", why.empty() ? Json() : Json(why)},
      {"counts", countsSideBySide(*this)}};
  return picked(all, columns);
}

Json checkRow(const KernelRun& run) {
  return {{"name", run.name},
          {"ok", run.agreement.ok()},
          {"checked", run.agreement.checked},
          {"mismatches", run.agreement.mismatches},
          {"maxErr", run.agreement.maxErr},
          {"matchesClosedForm", orNull(run.matchesClosedForm())}};
}

Json launchRow(const KernelRun& run) {
  const auto extents = [](const Dim3& size) { return Json::array({size.x, size.y, size.z}); };
  return merged(checkRow(run), {{"kernel", run.emulation->kernel},
                                {"grid", extents(run.emulation->geometry.grid)},
                                {"block", extents(run.emulation->geometry.block)},
                                {"counts", report::toJson(run.counts())}});
}

}  // namespace wc::lessons
