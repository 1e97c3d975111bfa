// What a launch counted, in total and line by line.
#include <algorithm>
#include <array>
#include <functional>
#include <vector>

#include <fmt/format.h>

#include "base/text.hpp"
#include "report/advice_wording.hpp"
#include "report/dialect_wording.hpp"
#include "report/table.hpp"
#include "report/text.hpp"

namespace wc::report {
namespace {

/// Pairs of key and figure, down as many columns as fit the screen.
std::string columnsText(const std::vector<Row>& pairs) {
  for (size_t columns = 3;; --columns) {
    std::vector<Row> rows((pairs.size() + columns - 1) / columns);
    for (size_t i = 0; i < pairs.size(); ++i) {
      Row& row = rows[i % rows.size()];
      row.push_back(row.empty() ? pairs[i][0] : "  " + pairs[i][0]);
      row.push_back(pairs[i][1]);
    }
    std::string text = tableText(rows, "lrlrlr");
    if (columns == 2 || text.empty() || text.find('\n') <= screenColumns) return text;
  }
}

std::string counterCell(const cuda::Counters& counters, std::string_view key) {
  const auto counter = counters.find(std::string(key));
  return counter == counters.end() ? "" : grouped(counter->second);
}

bool isBlankCount(const std::string& cell) { return cell.empty() || cell == "0"; }

/// Under the keys that JSON and --require use: the counts that are not zero, and then those for which a GPU has
/// counters.
std::string countsText(const engine::LaunchResult& result) {
  const cuda::Measurement* measured = result.device ? &result.device->measurement : nullptr;
  std::vector<Row> emulated, compared;
  for (const counts::Metric& metric : counts::metrics()) {
    Row row = {std::string(metric.key), grouped(result.counts.*metric.member)};
    if (measured != nullptr && measured->counters.contains(row[0])) {
      row.push_back(counterCell(measured->counters, metric.key));
      if (result.estimate) row.push_back(grouped(result.estimate->optimized.*metric.member));
      row.push_back(counterCell(measured->countersOptimized, metric.key));
    }
    if (std::all_of(row.begin() + 1, row.end(), isBlankCount)) continue;
    (row.size() > 2 ? compared : emulated).push_back(std::move(row));
  }

  std::string text = columnsText(emulated);
  if (!compared.empty()) {
    Row heading = {"", "emulated", "GPU -O0", "GPU optimized"};
    if (result.estimate) heading.insert(heading.end() - 1, "predicted optimized");
    compared.insert(compared.begin(), heading);
    text += '\n' + tableText(compared, "lrrrr");
    if (result.counts.sharedRequests() != 0 && measured->counters.contains("sharedLoadRequests") &&
        std::ranges::any_of(result.sites, &counts::SiteCounts::bulkBytes))
      text += "  The GPU's shared counters leave out mbarriers, ldmatrix and stmatrix.\n";
  }
  return measured != nullptr && !measured->countersMissing.empty() ? text + measured->countersMissing + '\n' : text;
}

constexpr size_t mostLines = 5, mostAdvice = 3;

struct LineColumn {
  std::string_view title;
  /// Empty where the line does nothing of the kind.
  std::string (*cell)(const counts::Counts&);
  counts::Counts counts::LineExplanation::*of = &counts::LineExplanation::optimized;
};

std::string perRequest(uint64_t transfers, uint64_t requests) {
  return requests == 0 ? "" : rounded(counts::perUnit(transfers, requests));
}

constexpr auto lineColumns = std::to_array<LineColumn>({
    {"sectors", [](const counts::Counts& c) { return perRequest(c.globalSectors(), c.globalRequests()); }},
    {"wavefronts", [](const counts::Counts& c) { return perRequest(c.sharedWavefronts(), c.sharedRequests()); }},
    {"divergent",
     [](const counts::Counts& c) {
       return c.divergentBranches == 0 ? "" : fmt::format("{}/{}", grouped(c.divergentBranches), grouped(c.branches));
     }},
    // The normal build also issues for lanes that a predicate turns off.
    {"lanes", [](const counts::Counts& c) { return c.warpInstructions == 0 ? "" : rounded(activeLanesOf(c)); },
     &counts::LineExplanation::counts},
});

std::string shortPlaceText(const SourceLine& place) {
  return fmt::format("{}:{}", place.file.substr(place.file.rfind('/') + 1), place.line);
}

/// Its predicted time, where there is one.
double weightOf(const counts::LineExplanation& line, bool isPredicted) {
  return isPredicted ? line.microseconds : static_cast<double>(costOf(line.counts));
}

std::string costTable(std::span<const counts::LineExplanation> lines, double total, bool isPredicted,
                      SourceText& sources) {
  std::vector<Row> rows = {{"", isPredicted ? "time" : "cost"}};
  rows.reserve(lines.size() + 1);
  for (const counts::LineExplanation& line : lines) {
    const double share = total > 0 ? weightOf(line, isPredicted) / total : 0;
    rows.push_back({shortPlaceText(line.source) + (line.mergeable ? "*" : ""), fmt::format("{:.0f}%", 100 * share)});
  }
  std::string alignment = "lr";
  for (const LineColumn& column : lineColumns) {
    const auto isBlank = [&](const counts::LineExplanation& line) { return column.cell(line.*column.of).empty(); };
    if (std::ranges::all_of(lines, isBlank)) continue;
    alignment += 'r';
    rows[0].emplace_back(column.title);
    for (size_t i = 0; i < lines.size(); ++i) rows[i + 1].push_back(column.cell(lines[i].*column.of));
  }

  constexpr size_t leastRoom = 40;
  const size_t taken = tableText(rows, alignment).find('\n') + 2;
  const size_t room = std::max(screenColumns, taken + leastRoom) - taken;
  for (size_t i = 0; i < lines.size(); ++i) rows[i + 1].push_back(sources.lineAt(lines[i].source, room));
  return fmt::format("Costliest lines{} (sectors and wavefronts per request; lanes active of 32):\n{}",
                     isPredicted ? " by predicted time" : "", tableText(rows, alignment + 'l'));
}

std::string mergeNote(const std::vector<counts::LineExplanation>& lines) {
  const size_t marked = std::ranges::count(lines, true, &counts::LineExplanation::mergeable);
  if (marked == 0) return {};
  const SourceLine& first = std::ranges::find(lines, true, &counts::LineExplanation::mergeable)->source;
  const std::string others = marked > 1 ? " and " + counted(marked - 1, "other line") : "";
  return wrapped(fmt::format("* ptxas merges the neighbouring shared loads of {}{}, and they count as merged here.",
                             shortPlaceText(first), others),
                 "  ", "    ");
}

/// The most valuable first.
std::string adviceText(const std::vector<counts::LineExplanation>& lines, Dialect dialect) {
  std::vector<std::pair<const SourceLine*, const counts::Advice*>> all;
  for (const counts::LineExplanation& line : lines) {
    for (const counts::Advice& advice : line.advice) all.emplace_back(&line.source, &advice);
  }
  std::ranges::stable_sort(all, std::greater(), [](const auto& each) { return each.second->saving; });
  std::string text;
  for (const auto& [place, advice] : std::span(all).first(std::min(mostAdvice, all.size()))) {
    text += wrapped(fmt::format("{}: advice: {} {}{}", placeText(*place), causeText(*advice),
                                cureText(*advice, dialect), advice->saving ? ' ' + savingText(*advice->saving) : ""),
                    "", "  ");
    if (!advice->inlining.empty()) text += wrapped(inliningText(*advice), "  ", "  ");
  }
  if (all.size() > mostAdvice) text += fmt::format("--html and --json hold {} more.\n", all.size() - mostAdvice);
  return text.empty() ? text : '\n' + text;
}

/// The few costliest lines with their source, and then the advice.
std::string linesText(const engine::LaunchResult& result, SourceText& sources) {
  std::vector<counts::LineExplanation> lines = explainLines(result);
  if (lines.empty()) return {};
  const auto weight = [&](const counts::LineExplanation& line) { return weightOf(line, result.estimate.has_value()); };
  std::ranges::stable_sort(lines, std::greater(), weight);
  double total = 0;
  for (const counts::LineExplanation& line : lines) total += weight(line);
  return costTable(std::span(lines).first(std::min(mostLines, lines.size())), total, result.estimate.has_value(),
                   sources) +
         mergeNote(lines) + adviceText(lines, result.variant.dialect);
}

}  // namespace

std::string explanationText(const engine::LaunchResult& result, SourceText& sources) {
  return joinSections({countsText(result), linesText(result, sources), fitText(result)});
}

}  // namespace wc::report
