#include "report/page.hpp"

#include <algorithm>
#include <map>
#include <set>

#include <nlohmann/json.hpp>

#include "base/embedded.hpp"
#include "base/text.hpp"
#include "report/prediction_wording.hpp"
#include "report/result_json.hpp"
#include "report/text.hpp"

namespace wc::report {

EmbeddedFiles pageAssets();

namespace {

/// Without a '<' the text can neither end its element nor open a comment in it.
std::string inertJson(const Json& data) {
  std::string text;
  for (const char letter : data.dump(-1, ' ', false, Json::error_handler_t::replace)) {
    text += letter == '<' ? "\\u003c" : std::string_view(&letter, 1);
  }
  return text;
}

std::map<std::string, std::set<uint32_t>> linesNamedBy(const engine::LaunchResult& result) {
  std::map<std::string, std::set<uint32_t>> named;
  for (const counts::LineExplanation& line : explainLines(result)) named[line.source.file].insert(line.source.line);
  for (const Finding& finding : result.findings) {
    for (const FindingSite& site : finding.sites) named[site.source.file].insert(site.source.line);
  }
  return named;
}

/// Pairs of number and text: the named lines, a margin around them, and the short stretches between.
Json excerptOf(const std::vector<std::string>& text, const std::set<uint32_t>& named) {
  constexpr uint64_t margin = 1, longestBridge = 12, longestLine = 2000;
  std::set<uint64_t> shown(named.begin(), named.end());
  uint64_t previous = 0;
  for (const uint64_t line : named) {
    const bool bridges = previous != 0 && line - previous <= longestBridge;
    const uint64_t last = std::min<uint64_t>(line + margin, text.size());
    for (uint64_t each = bridges ? previous : std::max(line, margin + 1) - margin; each <= last; ++each) {
      shown.insert(each);
    }
    previous = line;
  }
  Json excerpt = Json::array();
  for (const uint64_t line : shown) {
    const std::string quoted = line - 1 < text.size() ? text[line - 1].substr(0, longestLine) : "";
    const bool isMargin = !named.contains(line) && !(shown.contains(line - 1) && shown.contains(line + 1));
    if (isMargin && quoted.find_first_not_of(" \t\r") == std::string::npos) continue;
    excerpt.push_back(Json::array({line, quoted}));
  }
  return excerpt;
}

Json kernelsData(std::span<const engine::LaunchResult> kernels, SourceText& sources) {
  Json data = {{"metrics", Json::object()}, {"kernels", Json::array()}};
  for (const counts::Metric& metric : counts::metrics()) data["metrics"][std::string(metric.key)] = metric.description;
  for (size_t index = 0; index < counts::limitCount; ++index) {
    const auto limit = static_cast<counts::Limit>(index);
    data["limits"][std::string(keyOf(limit))] = nameOf(limit);
  }
  for (const engine::LaunchResult& result : kernels) {
    Json files = Json::array();
    for (const auto& [file, named] : linesNamedBy(result)) {
      files.push_back({{"file", file}, {"shown", pathText(file)}, {"lines", excerptOf(sources.linesOf(file), named)}});
    }
    data["kernels"].push_back({{"result", toJson(result)}, {"sources", std::move(files)}});
  }
  return data;
}

}  // namespace

std::string fillTemplate(std::string_view name, const Json& data) {
  std::string page;
  for (const std::string_view line : splitAt(findEmbedded(pageAssets(), name)->text, '\n')) {
    if (!line.starts_with("{{")) {
      page.append(line).append("\n");
      continue;
    }
    const std::string_view part = line.substr(2, line.find('}') - 2);
    page += part == "data" ? inertJson(data) + '\n' : std::string(findEmbedded(pageAssets(), part)->text);
  }
  return page;
}

std::string kernelPage(const engine::LaunchResult& result, SourceText& sources) {
  return fillTemplate("kernels.html", kernelsData({&result, 1}, sources));
}

std::string programPage(const engine::ProgramResult& result, SourceText& sources) {
  std::vector<engine::LaunchResult> shapes;
  for (const engine::LaunchResult& kernel : result.kernels) {
    const bool isApart = !kernel.shapes.empty() && kernel.shapes.size() <= mostShapesShown;
    isApart ? void(shapes.insert(shapes.end(), kernel.shapes.begin(), kernel.shapes.end())) : shapes.push_back(kernel);
  }
  Json data = kernelsData(shapes, sources);
  data["program"] = {{"findings", Json::array()}, {"remarks", closingText(result) + result.cannotRun}};
  for (const Finding& finding : result.findings) data["program"]["findings"].push_back(toJson(finding, result.dialect));
  return fillTemplate("kernels.html", data);
}

std::string lessonsPage(std::span<const LessonFile> lessons) {
  Json data = Json::object();
  for (const LessonFile& lesson : lessons) data[lesson.name] = Json::parse(lesson.json);
  return fillTemplate("lessons.html", data);
}

}  // namespace wc::report
