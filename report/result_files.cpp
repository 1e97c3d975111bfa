#include "report/result_files.hpp"

#include <cctype>
#include <set>
#include <utility>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/files.hpp"
#include "report/source_text.hpp"

namespace wc::report {
namespace {

/// A program's kernels, or the result itself. `Result` is Json, const or not.
template <class Result>
std::span<Result> kernelsIn(Result& result) {
  if (!result.contains("kernels")) return {&result, 1};
  return result["kernels"].empty() ? std::span<Result>() : std::span(&result["kernels"][0], result["kernels"].size());
}

/// With a slash at its end.
std::string checkoutRoot() {
  const std::string here = resolvedPath(".");
  for (std::string folder = here; !folder.empty(); folder.resize(folder.rfind('/'))) {
    if (isDirectory(folder + "/.git") || isFile(folder + "/.git")) return folder + '/';
  }
  return here.ends_with('/') ? here : here + '/';
}

std::string percentEncoded(std::string_view path) {
  std::string encoded;
  for (const unsigned char c : path) {
    const bool isPlain = std::isalnum(c) != 0 || std::string_view("/-._~").find(c) != std::string_view::npos;
    encoded += isPlain ? std::string(1, c) : fmt::format("%{:02X}", c);
  }
  return encoded;
}

class SarifLog {
 public:
  void addRun(const Json& run) {
    const auto kernels = kernelsIn(run);
    // GitHub refuses a result without a place, so one that has none stands on a kernel's first line.
    Json fallback = Json::array();
    for (const Json& kernel : kernels) {
      if (!kernel["lines"].empty()) fallback = Json::array({kernel["lines"][0]});
      addFindings(kernel, fallback);
      for (const Json& line : kernel["lines"]) {
        for (const Json& advice : line.value("advice", Json::array())) {
          const std::string text = advice["cause"].get<std::string>() + ' ' + advice.value("cure", "");
          add(resultOf(advice["kind"], "note", text, Json::array({line})));
        }
      }
    }
    if (run.contains("kernels")) addFindings(run, fallback);
  }

  Json finish(std::string_view version) const {
    Json driver = {{"name", "warpcount"}, {"version", version}};
    driver["rules"] = listOf(rules_, [](const std::string& kind) {
      return Json{{"id", kind}, {"shortDescription", {{"text", "CUDA kernel: " + kind}}}};
    });
    Json run = {{"tool", {{"driver", driver}}}, {"results", results_}};
    run["originalUriBaseIds"]["SRCROOT"]["uri"] = "file://" + percentEncoded(root_);
    return {{"$schema", "https://json.schemastore.org/sarif-2.1.0.json"},
            {"version", "2.1.0"},
            {"runs", Json::array({run})}};
  }

 private:
  void addFindings(const Json& owner, const Json& fallback) {
    for (const std::string list : {"findings", "allowed"}) {
      for (const Json& finding : owner.value(list, Json::array())) {
        const Json& sites = finding["sites"].empty() ? fallback : finding["sites"];
        Json result = resultOf(finding["kind"], finding["severity"], finding["message"], sites);
        result["occurrenceCount"] = finding["count"];
        if (list == "allowed") result["suppressions"] = Json::array({{{"kind", "external"}}});
        add(std::move(result));
      }
    }
  }

  Json resultOf(const std::string& kind, const std::string& level, const std::string& text, const Json& sites) const {
    Json result = {{"ruleId", kind}, {"level", level}, {"message", {{"text", text}}}, {"locations", Json::array()}};
    for (size_t index = 0; index < sites.size(); ++index) {
      Json location = {{"physicalLocation", locationOf(sites[index])}};
      if (index > 0) location["id"] = index;
      result[index == 0 ? "locations" : "relatedLocations"].push_back(std::move(location));
    }
    return result;
  }

  Json locationOf(const Json& site) const {
    const std::string path = resolvedPath(site["file"]);
    Json file = {{"uri", (path.starts_with('/') ? "file://" : "") + percentEncoded(path)}};
    if (path.starts_with(root_)) file = {{"uri", percentEncoded(path.substr(root_.size()))}, {"uriBaseId", "SRCROOT"}};
    Json location = {{"artifactLocation", file}};
    if (site["line"] > 0) location["region"]["startLine"] = site["line"];
    return location;
  }

  /// What each size or each instance of a template repeats stands once.
  void add(Json result) {
    const Json identity = {result["ruleId"], result["level"], result["locations"],
                           result.value("relatedLocations", Json())};
    if (!known_.insert(textOf(identity)).second) return;
    rules_.insert(result["ruleId"].get<std::string>());
    results_.push_back(std::move(result));
  }

  std::string root_ = checkoutRoot();
  std::set<std::string> rules_, known_;
  Json results_ = Json::array();
};

}  // namespace

Json toJson(const engine::Rational& number) {
  const engine::Rational::Whole whole = number.numerator();
  if (!number.isWhole() || whole > UINT64_MAX || whole < INT64_MIN) return number.toDouble();
  return whole < 0 ? Json(static_cast<int64_t>(whole)) : Json(static_cast<uint64_t>(whole));
}

Json toJson(const engine::Bindings& bindings) {
  Json json = Json::object();
  for (const auto& [name, value] : bindings) json[name] = toJson(value);
  return json;
}

void annotate(Json& result, const engine::Bindings& lets) {
  if (!lets.empty()) result["let"] = toJson(lets);
  SourceText sources;
  for (Json& kernel : kernelsIn(result)) {
    for (Json& line : kernel["lines"]) {
      const std::string text = sources.lineAt({line["file"], line["line"]});
      if (!text.empty()) line["text"] = text;
    }
  }
}

Json joinRuns(std::span<const Json> runs) {
  if (runs.size() == 1) return runs[0];
  return {{"schema", resultSchema}, {"runs", listOf(runs, std::identity())}};
}

Json sarifOf(std::span<const Json> runs, std::string_view version) {
  SarifLog log;
  for (const Json& run : runs) log.addRun(run);
  return log.finish(version);
}

}  // namespace wc::report
