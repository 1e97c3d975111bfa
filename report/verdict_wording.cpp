#include "report/verdict_wording.hpp"

#include <fmt/format.h>

namespace wc::report {

std::string outcomeText(const engine::Verdict& verdict) {
  if (!verdict.baseline.empty()) {
    if (verdict.ok) return "none is higher than in " + verdict.baseline;
    std::string text =
        fmt::format("it is {}, up from {} in {}", verdict.actual.text(), verdict.bound.text(), verdict.baseline);
    for (const auto& [place, rise] : verdict.figures) text += fmt::format("; {} adds {}", place, rise.text());
    return text;
  }
  if (verdict.sides.empty()) return "the count is " + verdict.actual.text();
  std::string text;
  for (const auto& [side, value] : verdict.sides) {
    text += fmt::format("{}{} is {}", text.empty() ? "" : " and ", side, value.text());
  }
  const char* separator = ", where ";
  for (const auto& [name, value] : verdict.figures) {
    text += fmt::format("{}{} = {}", separator, name, value.text());
    separator = ", ";
  }
  return text;
}

}  // namespace wc::report
