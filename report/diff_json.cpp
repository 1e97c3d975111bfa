// A difference as JSON, and as the data of its page.
#include <array>

#include <nlohmann/json.hpp>

#include "report/diff_report.hpp"
#include "report/diff_wording.hpp"
#include "report/page.hpp"
#include "report/result_json.hpp"

namespace wc::report {
namespace {

/// What `make` gives for each side. A side that is null stays so.
template <class Sides, class Make>
Json beforeAndAfter(const Sides& sides, Make make) {
  return {{"before", sides.before != nullptr ? make(*sides.before) : Json()},
          {"after", sides.after != nullptr ? make(*sides.after) : Json()}};
}

Json changesJson(const std::vector<engine::Change>& changes) {
  Json json = Json::object();
  for (const auto& [key, before, after] : changes) json[key] = {{"before", before}, {"after", after}};
  return json;
}

Json remarkJson(const engine::StoredRemark* remark) {
  Json json = {{"kind", remark->kind}, {"severity", remark->severity}, {"message", remark->sentence}};
  if (remark->place) json.update({{"file", remark->place->file}, {"line", remark->place->line}});
  return json;
}

void addRemarksTo(Json& json, const engine::RemarkChanges& remarks) {
  json["gone"] = listOf(remarks.gone, remarkJson);
  json["new"] = listOf(remarks.added, remarkJson);
}

Json sideJson(const engine::StoredKernel& kernel) {
  Json json = {{"kernel", kernel.name}, {"launches", kernel.launches}};
  if (!kernel.lets.empty()) json["size"] = kernel.lets;
  if (const auto& time = kernel.prediction) {
    json["prediction"] = {{"microseconds", time->microseconds}, {"limitedBy", time->limitedBy}, {"gpu", time->gpu}};
  }
  if (const auto& time = kernel.measured) json["measured"] = {{"microseconds", time->microseconds}, {"gpu", time->gpu}};
  if (const auto& occupancy = kernel.occupancy) {
    json["occupancy"] = {
        {"fraction", occupancy->fraction}, {"limitedBy", occupancy->limitedBy}, {"gpu", occupancy->gpu}};
  }
  return json;
}

Json lineDifferenceJson(const engine::LineDifference& line) {
  Json json = beforeAndAfter(line, [](const engine::StoredLine& side) {
    return Json{{"file", side.source.file}, {"line", side.source.line}, {"text", side.text}};
  });
  json["counts"] = changesJson(line.changes);
  return json;
}

Json kernelDifferenceJson(const engine::KernelDifference& kernel) {
  Json json = beforeAndAfter(kernel, sideJson);
  json["counts"] = changesJson(kernel.changes);
  json["lines"] = listOf(kernel.lines, lineDifferenceJson);
  addRemarksTo(json, kernel.remarks);
  return json;
}

/// The page's class for it.
std::string_view toneOf(Trend trend) { return std::array{"", "good", "bad"}.at(static_cast<size_t>(trend)); }

Json sectionJson(const DiffSection& section) {
  const auto figure = [](const DiffSection::Figure& row) {
    return Json{{"name", row.name},
                {"before", row.before},
                {"after", row.after},
                {"change", row.change},
                {"tone", toneOf(row.trend)}};
  };
  const auto line = [](const DiffSection::Line& row) {
    return Json{{"place", row.place}, {"source", row.source}, {"changes", row.changes}, {"tone", toneOf(row.trend)}};
  };
  const auto remark = [](const DiffSection::Remark& row) {
    return Json{{"label", row.label}, {"place", row.place}, {"sentence", row.sentence}, {"tone", toneOf(row.trend)}};
  };
  return {{"title", section.title},
          {"summary", section.summary},
          {"tone", toneOf(section.trend)},
          {"cautions", section.cautions},
          {"figures", listOf(section.figures, figure)},
          {"lines", listOf(section.lines, line)},
          {"remarks", listOf(section.remarks, remark)}};
}

}  // namespace

std::string jsonTextOf(const engine::ResultDifference& difference) {
  Json json = {{"schema", resultSchema},
               {"before", difference.before.path},
               {"after", difference.after.path},
               {"kernels", listOf(difference.kernels, kernelDifferenceJson)}};
  addRemarksTo(json, difference.remarks);
  return textOf(json);
}

std::string diffPage(const engine::ResultDifference& difference) {
  const DiffWording wording = wordingOf(difference);
  return fillTemplate("diff.html", {{"title", wording.title},
                                    {"sections", listOf(wording.sections, sectionJson)},
                                    {"unchanged", wording.unchanged}});
}

}  // namespace wc::report
