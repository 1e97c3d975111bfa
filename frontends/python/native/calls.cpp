#include "frontends/python/native/calls.hpp"

#include <map>
#include <mutex>

#include <fmt/format.h>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "report/page.hpp"
#include "report/text.hpp"

namespace wc::python {
namespace {

std::mutex sourcesMutex;
std::map<std::string, std::string> sourcesInMemory;

/// Fresh each time, since files change while an interpreter lives.
report::SourceText currentSources() {
  const std::lock_guard lock(sourcesMutex);
  report::SourceText sources;
  for (const auto& [file, text] : sourcesInMemory) sources.add(file, text);
  return sources;
}

exec::Schedule scheduleNamed(const std::string& name) {
  using Kind = exec::Schedule::Kind;
  const uint64_t seed = wholeNumber<uint64_t>(name.substr(name.find(':') + 1)).value_or(0);
  for (const Kind kind : {Kind::lockstep, Kind::forward, Kind::reverse, Kind::random, Kind::stale}) {
    if (nameOf(exec::Schedule{kind, seed}) == name) return {kind, seed};
  }
  throw InputError(fmt::format("'{}' is not one of lockstep, forward, reverse, random:SEED, stale", name));
}

const engine::LaunchResult& resultBehind(uint64_t handle) { return *reinterpret_cast<engine::LaunchResult*>(handle); }

}  // namespace

const char* answer(std::string text) {
  thread_local std::string kept;
  kept = std::move(text);
  return kept.c_str();
}

const char* attempt(const char* request, const std::function<Json(const Json&)>& work) {
  Json outcome;
  try {
    outcome = {{"value", work(Json::parse(request))}};
  } catch (const std::exception& error) {
    outcome = {{"error", error.what()}, {"missing", dynamic_cast<const MissingError*>(&error) != nullptr}};
  }
  return answer(report::textOf(outcome));
}

engine::DeviceOptions deviceOptionsOf(const Json& keywords) {
  engine::DeviceOptions options{counts::loadGpuModel(keywords.at("gpu").get<std::string>())};
  options.run.checks = keywords.at("checks");
  options.run.predict = keywords.at("predict");
  exec::EmulationOptions& emulation = options.run.emulation;
  emulation.threads = keywords.at("threads");
  emulation.fuse = keywords.at("fuse");
  emulation.schedule = scheduleNamed(keywords.at("schedule"));
  emulation.limits = options.gpu.limits();
  if (const Json& seconds = keywords.at("timeout"); !seconds.is_null()) emulation.timeoutSeconds = seconds;
  for (const Json& waiver : keywords.at("allow"))
    options.waivers.push_back(engine::Waiver::parse(waiver.get<std::string>()));
  return options;
}

Json newsOf(const Finding& finding, engine::Dialect dialect) {
  report::SourceText sources = currentSources();
  Json news = report::toJson(finding, dialect);
  news["text"] = report::findingsText({&finding, 1}, sources, dialect);
  news["stops"] = finding.stopsThreads;
  return news;
}

void addSource(const std::string& file, const std::string& text) {
  const std::lock_guard lock(sourcesMutex);
  sourcesInMemory[file] = text;
}

uint64_t handleFor(engine::LaunchResult result) {
  return reinterpret_cast<uint64_t>(new engine::LaunchResult(std::move(result)));
}

extern "C" const char* warpcountShowLaunch(const char* request) {
  return attempt(request, [](const Json& asked) -> Json {
    const engine::LaunchResult& result = resultBehind(asked.at("launch"));
    const std::string form = asked.at("form");
    report::SourceText sources = currentSources();
    if (form == "page") return report::kernelPage(result, sources);
    if (form == "text") {
      return report::joinSections({report::headingText(result), report::explanationText(result, sources),
                                   report::verdictsText(result, sources)});
    }
    if (form == "findings")
      return report::listOf(result.findings, [&](const Finding& each) { return newsOf(each, result.variant.dialect); });
    return report::toJson(result);
  });
}

extern "C" void warpcountReleaseLaunch(uint64_t handle) { delete &resultBehind(handle); }

}  // namespace wc::python
