// What `run`, `compare` and `exec` hold their results to, and the files in which they report them to other programs.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "engine/diff/stored_result.hpp"
#include "engine/forms/requirement.hpp"
#include "engine/results/program_result.hpp"
#include "frontends/cli/command.hpp"

namespace wc::cli {

struct CommonRequest;

struct Demands {
  engine::Bindings lets;
  std::vector<engine::Requirement> requirements;
  std::shared_ptr<const engine::StoredResult> baseline;
  std::optional<std::string> sarif;
  bool quiet = false;
  /// If set, it takes the result's JSON, which is then written nowhere.
  std::function<void(nlohmann::ordered_json)> collect;
};

/// --require, --baseline, --sarif and --quiet.
void addDemandOptions(std::vector<Option>& options, CommonRequest& request);

/// Gives the kernels their verdicts. Returns why a requirement could not be judged, if one could not: that is bad
/// input, but no reason to lose the reports.
std::string judge(const Demands& demands, std::span<engine::LaunchResult> kernels);

/// The line that tells the values of --let, if there are any.
std::string letsHeading(const Demands& demands);
/// A report under that line, if it says anything.
std::string underLets(const Demands& demands, const std::string& report);

/// Writes --json and --sarif.
void publish(const CommonRequest& request, const engine::LaunchResult& result);
void publish(const CommonRequest& request, const engine::ProgramResult& result);
/// The same for several runs, each to its own request's files. Those that name one file share it.
void publish(std::span<const CommonRequest* const> requests, std::span<const nlohmann::ordered_json> results);

/// To a file, or with `-` to stdout.
void writeReport(const std::string& path, const std::string& text);

}  // namespace wc::cli
