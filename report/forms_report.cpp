#include "report/forms_report.hpp"

#include <algorithm>
#include <array>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include "base/text.hpp"
#include "report/result_files.hpp"
#include "report/table.hpp"
#include "report/text.hpp"

namespace wc::report {
namespace {

using FitOutcome = engine::FittedForms::Outcome;

std::string kernelsOf(const engine::FittedForms& fitted) {
  std::vector<std::string> names;
  for (const auto& size : fitted.sizes) {
    if (std::ranges::count(names, size.run.kernel) == 0) names.push_back(size.run.kernel);
  }
  return fmt::format("{}", fmt::join(names, ", "));
}

/// The names or the values of the variables: "n", or "(n,T)".
template <class Part>
std::string tupleText(const engine::Bindings& variables, Part part) {
  std::vector<std::string> parts;
  parts.reserve(variables.size());
  for (const engine::Binding& variable : variables) parts.push_back(std::invoke(part, variable));
  return parts.size() == 1 ? parts[0] : fmt::format("({})", fmt::join(parts, ","));
}

std::string sizesText(const engine::FittedForms& fitted, bool heldOut) {
  constexpr size_t mostListed = 24;
  std::vector<std::string> listed;
  for (const auto& size : fitted.sizes) {
    if (size.heldOut != heldOut) continue;
    listed.push_back(tupleText(size.variables, [](const engine::Binding& each) { return each.value.text(); }));
  }
  const size_t more = listed.size() - std::min(listed.size(), mostListed);
  listed.resize(listed.size() - more);
  return fmt::format("{} = {}{}", tupleText(fitted.sizes[0].variables, &engine::Binding::name), fmt::join(listed, ", "),
                     more > 0 ? fmt::format(" and {} more that --json lists", more) : "");
}

template <class Chooses>
std::string listOfCounts(const engine::FittedForms& fitted, std::string_view lead, Chooses chooses) {
  std::vector<std::string_view> keys;
  for (const auto& form : fitted.forms) {
    if (chooses(form)) keys.push_back(form.metric->key);
  }
  if (keys.size() == fitted.forms.size()) keys = {"every count"};
  return keys.empty() ? "" : wrapped(fmt::format("{}: {}.", lead, fmt::join(keys, ", ")), "", "  ");
}

}  // namespace

std::string formsText(const engine::FittedForms& fitted) {
  std::vector<Row> rows;
  for (const auto& form : fitted.forms) {
    if (form.outcome == FitOutcome::found && form.text != "0")
      rows.push_back({std::string(form.metric->key), "== " + form.text});
  }
  const auto lacking = [&](std::string_view lead, FitOutcome outcome) {
    return listOfCounts(fitted, lead, [=](const auto& form) { return form.outcome == outcome; });
  };
  const std::string others =
      listOfCounts(fitted, "0 at every size", [](const auto& form) { return form.text == "0"; }) +
      lacking("No form fits, since other random data gives other counts", FitOutcome::dependsOnData) +
      lacking("No form fits, at least not without more sizes", FitOutcome::needsMoreSizes) +
      lacking("No form fits", FitOutcome::noneFits);
  const bool wasSearched = std::ranges::any_of(fitted.sizes, &engine::FittedForms::Size::heldOut);
  const std::string evidence =
      !wasSearched   ? "fit needs more sizes: at least three, and two more than a form has terms.\n"
      : rows.empty() ? ""
                     : wrapped(fmt::format("Found from {}.", sizesText(fitted, false)), "", "  ") +
                           wrapped(fmt::format("They also held at {}.", sizesText(fitted, true)), "", "  ");
  return joinSections(
      {fmt::format("{}: closed forms from {}\n", kernelsOf(fitted), counted(fitted.sizes.size(), "size")),
       tableText(rows, "ll"), wasSearched ? others : "", evidence});
}

std::string jsonTextOf(const engine::FittedForms& fitted) {
  constexpr std::array<std::string_view, 4> outcomes = {"found", "needs-more-sizes", "depends-on-data", "none-fits"};
  Json json = {{"schema", resultSchema},
               {"kernel", kernelsOf(fitted)},
               {"variables", listOf(fitted.sizes[0].variables, &engine::Binding::name)},
               {"forms", Json::object()},
               {"unfitted", Json::object()}};
  for (const auto& [metric, outcome, text] : fitted.forms) {
    const std::string key(metric->key);
    json["forms"][key] = outcome == FitOutcome::found ? Json(text) : Json();
    if (outcome != FitOutcome::found) json["unfitted"][key] = outcomes.at(static_cast<size_t>(outcome));
  }
  json["sizes"] = listOf(fitted.sizes, [](const engine::FittedForms::Size& size) {
    return Json{{"let", toJson(size.run.lets)}, {"heldOut", size.heldOut}, {"counts", toJson(size.run.counts)}};
  });
  return textOf(json);
}

}  // namespace wc::report
