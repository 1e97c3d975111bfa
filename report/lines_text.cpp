#include "report/lines_text.hpp"

#include <algorithm>
#include <array>
#include <tuple>

#include <fmt/format.h>

#include "base/text.hpp"
#include "report/advice_wording.hpp"
#include "report/table.hpp"

namespace wc::report {
namespace {

constexpr size_t mostLines = 5, mostAdvice = 3;

struct LineColumn {
  std::string_view title;
  /// Empty where the line does nothing of the kind.
  std::string (*cell)(const counts::Counts&);
};

std::string perRequest(uint64_t transfers, uint64_t requests) {
  return requests == 0 ? "" : rounded(counts::perUnit(transfers, requests));
}

constexpr auto lineColumns = std::to_array<LineColumn>({
    {"sectors",
     [](const counts::Counts& c) {
       return perRequest(c.globalLoadSectors + c.globalStoreSectors, c.globalLoadRequests + c.globalStoreRequests);
     }},
    {"wavefronts",
     [](const counts::Counts& c) {
       return perRequest(c.sharedLoadWavefronts + c.sharedStoreWavefronts,
                         c.sharedLoadRequests + c.sharedStoreRequests);
     }},
    {"divergent",
     [](const counts::Counts& c) {
       return c.divergentBranches == 0 ? "" : fmt::format("{}/{}", grouped(c.divergentBranches), grouped(c.branches));
     }},
    {"lanes", [](const counts::Counts& c) { return rounded(activeLanesOf(c)); }},
});

std::string shortPlaceText(const SourceLine& place) {
  return fmt::format("{}:{}", place.file.substr(place.file.rfind('/') + 1), place.line);
}

std::string costTable(std::span<const counts::LineExplanation> lines, const counts::Counts& total,
                      SourceText& sources) {
  std::vector<Row> rows = {{"", "cost"}};
  rows.reserve(lines.size() + 1);
  for (const counts::LineExplanation& line : lines) {
    const double share = counts::perUnit(costOf(line.counts), costOf(total));
    rows.push_back({shortPlaceText(line.source) + (line.mergeable ? "*" : ""), fmt::format("{:.0f}%", 100 * share)});
  }
  std::string alignment = "lr";
  for (const LineColumn& column : lineColumns) {
    const auto isBlank = [&](const counts::LineExplanation& line) { return column.cell(line.counts).empty(); };
    if (std::all_of(lines.begin(), lines.end(), isBlank)) continue;
    alignment += 'r';
    rows[0].emplace_back(column.title);
    for (size_t i = 0; i < lines.size(); ++i) rows[i + 1].push_back(column.cell(lines[i].counts));
  }

  constexpr size_t leastRoom = 40;
  const size_t taken = tableText(rows, alignment).find('\n') + 2;
  const size_t room = std::max(screenColumns, taken + leastRoom) - taken;
  for (size_t i = 0; i < lines.size(); ++i) rows[i + 1].push_back(sources.lineAt(lines[i].source, room));
  return "Costliest lines (sectors and wavefronts per request; lanes active of 32):\n" +
         tableText(rows, alignment + 'l');
}

std::string mergeNote(const std::vector<counts::LineExplanation>& lines) {
  std::vector<const counts::LineExplanation*> marked;
  for (const counts::LineExplanation& line : lines) {
    if (line.mergeable) marked.push_back(&line);
  }
  if (marked.empty()) return {};
  const std::string others = marked.size() > 1 ? " and " + counted(marked.size() - 1, "other line") : "";
  return wrapped(fmt::format("* ptxas can merge the neighbouring shared loads of {}{}, so a profiler may show fewer.",
                             shortPlaceText(marked.front()->source), others),
                 "  ", "    ");
}

std::string adviceText(const std::vector<counts::LineExplanation>& lines) {
  std::string text;
  size_t given = 0;
  for (const counts::LineExplanation& line : lines) {
    for (const counts::Advice& advice : line.advice) {
      if (++given > mostAdvice) continue;
      text += wrapped(fmt::format("{}: advice: {} {}", placeText(line.source), causeText(advice), cureText(advice)), "",
                      "  ");
    }
  }
  if (given > mostAdvice) text += fmt::format("--html and --json hold {} more.\n", given - mostAdvice);
  return text.empty() ? text : '\n' + text;
}

}  // namespace

std::string linesText(const engine::LaunchResult& result, SourceText& sources) {
  std::vector<counts::LineExplanation> lines = explainLines(result);
  if (lines.empty()) return {};
  std::stable_sort(lines.begin(), lines.end(), [](const counts::LineExplanation& a, const counts::LineExplanation& b) {
    return std::tuple(!a.advice.empty(), costOf(a.counts)) > std::tuple(!b.advice.empty(), costOf(b.counts));
  });
  std::vector<counts::LineExplanation> shown(lines.begin(), lines.begin() + std::min(mostLines, lines.size()));
  std::stable_sort(shown.begin(), shown.end(), [](const counts::LineExplanation& a, const counts::LineExplanation& b) {
    return costOf(a.counts) > costOf(b.counts);
  });
  return costTable(shown, result.counts, sources) + mergeNote(lines) + adviceText(lines);
}

}  // namespace wc::report
