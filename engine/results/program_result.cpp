#include "engine/results/program_result.hpp"

#include <algorithm>
#include <utility>

#include <nlohmann/json.hpp>

#include "report/finding_wording.hpp"
#include "report/result_json.hpp"

namespace wc::engine {
namespace {

/// Two files may each have a static kernel of one name, so the place of the first instruction counts too.
bool isSameKernel(const LaunchResult& a, const LaunchResult& b) {
  return a.entry == b.entry && (a.sites.empty() || b.sites.empty() || a.sites[0].source == b.sites[0].source);
}

std::string withoutNumbers(std::string message) {
  std::erase_if(message, [](char letter) { return (letter >= '0' && letter <= '9') || letter == ','; });
  return message;
}

}  // namespace

void ProgramResult::addCounted(LaunchResult launch) {
  const auto known = std::find_if(kernels.begin(), kernels.end(),
                                  [&](const LaunchResult& kernel) { return isSameKernel(kernel, launch); });
  if (known != kernels.end()) {
    known->add(launch);
  } else {
    kernels.push_back(std::move(launch));
  }
}

void ProgramResult::addFinding(Finding finding) {
  const std::string gist = withoutNumbers(report::messageOf(finding));
  const auto known = std::find_if(findings.begin(), findings.end(), [&](const Finding& other) {
    // A digit may be all that tells two kernels' names apart.
    const bool alike = other.kind == FindingKind::launchFailure ? report::messageOf(other) == report::messageOf(finding)
                                                                : withoutNumbers(report::messageOf(other)) == gist;
    return other.kind == finding.kind && other.severity == finding.severity && alike;
  });
  if (known != findings.end()) {
    known->count += finding.count;
  } else {
    findings.push_back(std::move(finding));
  }
}

uint64_t ProgramResult::countedLaunches() const {
  uint64_t count = 0;
  for (const LaunchResult& kernel : kernels) count += kernel.launches;
  return count;
}

bool ProgramResult::hasFinding(Severity severity) const {
  const auto holdsOne = [&](const std::vector<Finding>& list) {
    return std::any_of(list.begin(), list.end(), [&](const Finding& finding) { return finding.severity == severity; });
  };
  return holdsOne(findings) || std::any_of(kernels.begin(), kernels.end(),
                                           [&](const LaunchResult& kernel) { return holdsOne(kernel.findings); });
}

std::string jsonTextOf(const ProgramResult& result) {
  report::Json kernels = report::Json::array(), findings = report::Json::array();
  for (const LaunchResult& kernel : result.kernels) kernels.push_back(report::toJson(kernel));
  for (const Finding& finding : result.findings) findings.push_back(report::toJson(finding));
  report::Json program = {{"exitStatus", result.exit.status},
                          {"signal", result.exit.signal},
                          {"launches", result.launches},
                          {"missingCalls", result.missingCalls}};
  if (!result.cannotRun.empty()) program["cannotRun"] = result.cannotRun;
  return report::textOf({{"schema", report::resultSchema},
                         {"kernels", std::move(kernels)},
                         {"findings", std::move(findings)},
                         {"program", std::move(program)}});
}

}  // namespace wc::engine
