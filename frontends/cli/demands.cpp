#include "frontends/cli/demands.hpp"

#include <cstdio>
#include <map>
#include <utility>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/errors.hpp"
#include "base/files.hpp"
#include "engine/diff/difference.hpp"
#include "frontends/cli/common_options.hpp"
#include "report/result_files.hpp"

namespace wc::cli {
namespace {

using report::Json;

void addRequirement(CommonRequest& request, const std::string& text) {
  const engine::Requirement& requirement = request.demands.requirements.emplace_back(engine::Requirement::parse(text));
  requirement.checkNames(request.demands.lets);
  request.run.buffers = request.run.buffers || requirement.mayNameBuffer();
}

void setBaseline(CommonRequest& request, const std::string& path) {
  if (request.json && isSameFile(*request.json, path)) {
    throw InputError(fmt::format("--json would overwrite '{}', and a count that rose would pass the next time", path));
  }
  request.demands.baseline = std::make_shared<const engine::StoredResult>(engine::readResult(path));
}

void judgeRequirement(const engine::Requirement& requirement, const engine::Bindings& lets, const Json& results,
                      std::span<engine::LaunchResult> kernels) {
  bool applied = false;
  for (size_t index = 0; index < kernels.size(); ++index) {
    const auto verdict =
        inContext("in " + kernels[index].kernel, [&] { return requirement.judge(results[index], lets); });
    if (verdict) kernels[index].requirements.push_back(*verdict);
    applied = applied || verdict;
  }
  if (applied) return;
  throw InputError(fmt::format(
      "'{}' could not be judged: {}", requirement.text(),
      kernels.empty() ? "no kernel was counted" : "no kernel ran, touched a buffer or ran a line that it names"));
}

void publishJson(const CommonRequest& request, Json result) {
  report::annotate(result, request.demands.lets);
  if (request.demands.collect) return request.demands.collect(std::move(result));
  const CommonRequest* only = &request;
  publish({&only, 1}, {&result, 1});
}

bool wantsJson(const CommonRequest& request) { return request.json || request.demands.sarif; }

}  // namespace

void addDemandOptions(std::vector<Option>& options, CommonRequest& request) {
  const Option added[] = {{"--require", "CONDITION",
                           "Fail unless this holds, as in 'globalLoads<=2*n^3/T' or 'bankConflicts==0 @scan.cu:16'",
                           [&](const std::string& text) { addRequirement(request, text); }, Option::anyNumber},
                          {"--baseline", "FILE.json", "Fail if a count is higher than in this earlier result",
                           [&](const std::string& path) { setBaseline(request, path); }},
                          {"--sarif", "FILE", "Write the findings and advice as SARIF, for a pull request's lines",
                           [&](const std::string& path) {
                             if (isStandardOutput(path))
                               throw InputError("stdout has the report, so SARIF needs a file");
                             request.demands.sarif = path;
                           }},
                          {"--quiet", "", "Print only findings and failures", sets(request.demands.quiet)}};
  options.insert(options.end(), std::begin(added), std::end(added));
}

std::string judge(const Demands& demands, std::span<engine::LaunchResult> kernels) {
  if (demands.requirements.empty() && !demands.baseline) return {};
  Json program = {
      {"kernels", report::listOf(kernels, [](const engine::LaunchResult& each) { return report::toJson(each); })}};
  std::string refusal;
  for (const engine::Requirement& requirement : demands.requirements) {
    try {
      judgeRequirement(requirement, demands.lets, program["kernels"], kernels);
    } catch (const InputError& error) {
      if (refusal.empty()) refusal = fmt::format("--require: {}", error.what());
    }
  }
  if (!demands.baseline) return refusal;
  if (kernels.empty() && !demands.baseline->kernels.empty()) return "--baseline: no kernel was counted";
  report::annotate(program, demands.lets);
  const engine::StoredResult now = engine::storedResultOf(program);
  const engine::ResultDifference difference = engine::differenceOf(*demands.baseline, now);
  for (size_t index = 0; index < kernels.size(); ++index) {
    if (const engine::KernelDifference& pair = difference.kernels[index]; !engine::coverAlike(pair)) {
      return fmt::format("--baseline: {} ran on another part of its grid in {}, so their counts cannot be compared",
                         pair.after->name, demands.baseline->path);
    }
    std::ranges::move(engine::baselineVerdicts(difference.kernels[index], demands.baseline->path),
                      std::back_inserter(kernels[index].requirements));
  }
  return refusal;
}

std::string letsHeading(const Demands& demands) {
  return demands.lets.empty() ? "" : fmt::format("== {}\n", engine::bindingsText(demands.lets));
}

std::string underLets(const Demands& demands, const std::string& report) {
  return report.empty() ? report : letsHeading(demands) + report;
}

void publish(const CommonRequest& request, const engine::LaunchResult& result) {
  if (wantsJson(request)) publishJson(request, report::toJson(result));
}

void publish(const CommonRequest& request, const engine::ProgramResult& result) {
  if (wantsJson(request)) publishJson(request, Json::parse(report::jsonTextOf(result)));
}

void publish(std::span<const CommonRequest* const> requests, std::span<const Json> results) {
  std::map<std::string, std::vector<Json>> jsonFiles, sarifFiles;
  for (size_t index = 0; index < results.size(); ++index) {
    if (const auto& path = requests[index]->json) jsonFiles[*path].push_back(results[index]);
    if (const auto& path = requests[index]->demands.sarif) sarifFiles[*path].push_back(results[index]);
  }
  for (const auto& [path, runs] : jsonFiles) writeReport(path, report::textOf(report::joinRuns(runs)));
  for (const auto& [path, runs] : sarifFiles) writeFile(path, report::textOf(report::sarifOf(runs, programVersion())));
}

void writeReport(const std::string& path, const std::string& text) {
  if (!isStandardOutput(path)) return writeFile(path, text);
  std::fwrite(text.data(), 1, text.size(), stdout);
}

}  // namespace wc::cli
