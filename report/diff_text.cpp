// A difference as plain text and as Markdown.
#include <algorithm>
#include <cctype>

#include <fmt/format.h>

#include "base/text.hpp"
#include "report/diff_report.hpp"
#include "report/diff_wording.hpp"
#include "report/table.hpp"
#include "report/text.hpp"

namespace wc::report {
namespace {

constexpr size_t mostChangedLines = 5, mostRemarks = 10;

template <class Item>
std::span<const Item> firstOf(const std::vector<Item>& items, size_t most) {
  return std::span(items).first(std::min(most, items.size()));
}

std::string leftOutText(const DiffSection& section) {
  const size_t lines = section.lines.size() - firstOf(section.lines, mostChangedLines).size();
  const size_t remarks = section.remarks.size() - firstOf(section.remarks, mostRemarks).size();
  if (lines + remarks == 0) return {};
  return fmt::format("The page and the JSON hold {}{}{}.\n", lines > 0 ? counted(lines, "more line") : "",
                     lines > 0 && remarks > 0 ? " and " : "", remarks > 0 ? counted(remarks, "more remark") : "");
}

std::string sectionText(const DiffSection& section) {
  std::string heading = fmt::format("{}: {}\n", section.title, section.summary), lines, remarks;
  for (const std::string& caution : section.cautions) heading += caution + '\n';
  std::vector<Row> rows;
  if (!section.figures.empty()) rows.push_back({"", "before", "after"});
  for (const auto& figure : section.figures) rows.push_back({figure.name, figure.before, figure.after, figure.change});
  for (const auto& line : firstOf(section.lines, mostChangedLines)) {
    lines += tableText({{line.place, line.source}}, "ll") + fmt::format("      {}\n", line.changes);
  }
  for (const auto& remark : firstOf(section.remarks, mostRemarks)) {
    const std::string place = remark.place.empty() ? "" : remark.place + ": ";
    remarks += wrapped(fmt::format("{}{}: {}", place, remark.label, remark.sentence), "", "  ");
  }
  return joinSections({heading, tableText(rows, "lrrr"), lines.empty() ? "" : "Lines that account for it:\n" + lines,
                       remarks, leftOutText(section)});
}

std::string onOneLine(std::string text) {
  std::ranges::replace_if(
      text, [](unsigned char c) { return c < ' '; }, ' ');
  return text;
}

/// Prose in which nothing is markup, a mention or a reference to an issue.
std::string markdownProse(const std::string& text) {
  std::string escaped;
  for (const char c : onOneLine(text)) {
    if (std::string_view("\\`*_[]<>|&~$!").find(c) != std::string_view::npos) escaped += '\\';
    escaped += c;
    if (c == '@' || c == '#') escaped += "&#8203;";
  }
  return escaped;
}

/// Between more backticks than it has in a row. In a table a bar would end the cell even there.
std::string markdownCode(const std::string& text, bool inTable = false) {
  if (text.empty()) return {};
  std::string fence = "`", escaped;
  while (text.find(fence) != std::string::npos) fence += '`';
  for (const char c : onOneLine(text)) escaped += c == '|' && inTable ? "\\|" : std::string(1, c);
  return fmt::format("{0}{1}{2}{1}{0}", fence, fence.size() > 1 ? " " : "", escaped);
}

std::string emphasized(const std::string& text, Trend trend) {
  return trend == Trend::worse && !text.empty() ? "**" + markdownProse(text) + "**" : markdownProse(text);
}

std::string sectionMarkdown(const DiffSection& section) {
  std::string cautions, figures, lines, remarks;
  for (const std::string& caution : section.cautions) cautions += "> " + markdownProse(caution) + '\n';
  for (const auto& figure : section.figures) {
    figures += fmt::format("| {} | {} | {} | {} |\n", markdownProse(figure.name), markdownProse(figure.before),
                           markdownProse(figure.after), emphasized(figure.change, figure.trend));
  }
  for (const auto& line : firstOf(section.lines, mostChangedLines)) {
    lines += fmt::format("| {} | {} | {} |\n", markdownCode(line.place, true), markdownCode(line.source, true),
                         markdownProse(line.changes));
  }
  for (const auto& remark : firstOf(section.remarks, mostRemarks)) {
    remarks +=
        fmt::format("- {}{}: {}\n", emphasized(remark.label, remark.trend),
                    remark.place.empty() ? "" : " at " + markdownCode(remark.place), markdownProse(remark.sentence));
  }
  return joinSections({fmt::format("### {}: {}\n", markdownCode(section.title), markdownProse(section.summary)),
                       cautions, figures.empty() ? "" : "| | Before | After | Change |\n|---|--:|--:|--:|\n" + figures,
                       lines.empty() ? "" : "| Line | Source | Change |\n|---|---|---|\n" + lines, remarks,
                       leftOutText(section)});
}

std::string asLine(const std::string& sentence) { return sentence.empty() ? "" : sentence + '\n'; }

}  // namespace

std::string diffText(const engine::ResultDifference& difference) {
  const DiffWording wording = wordingOf(difference);
  std::string text;
  for (const DiffSection& section : wording.sections) text += (text.empty() ? "" : "\n") + sectionText(section);
  return joinSections({text, asLine(wording.unchanged)});
}

std::string diffMarkdown(const engine::ResultDifference& difference) {
  constexpr size_t mostBytes = 60'000;  // GitHub takes 65,536 characters in a comment.
  const DiffWording wording = wordingOf(difference);
  std::string text;
  size_t leftOut = 0;
  for (const DiffSection& section : wording.sections) {
    const std::string part = sectionMarkdown(section);
    if (text.size() + part.size() > mostBytes) {
      ++leftOut;
    } else {
      text = joinSections({text, part});
    }
  }
  const std::string note = fmt::format("There is no room here for {} that changed.\n", counted(leftOut, "more kernel"));
  return joinSections({text, leftOut > 0 ? note : "", asLine(wording.unchanged)});
}

}  // namespace wc::report
