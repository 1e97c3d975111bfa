#include "report/table.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace wc::report {
namespace {

size_t charactersIn(std::string_view utf8) {
  return std::ranges::count_if(utf8, [](unsigned char byte) { return (byte & 0xc0) != 0x80; });
}

}  // namespace

std::string tableText(const std::vector<Row>& rows, std::string_view alignment) {
  std::vector<size_t> widths(alignment.size());
  for (const Row& row : rows) {
    for (size_t i = 0; i < row.size(); ++i) widths.at(i) = std::max(widths.at(i), charactersIn(row[i]));
  }
  std::string text;
  for (const Row& row : rows) {
    std::string line;
    for (size_t i = 0; i < row.size(); ++i) {
      const std::string padding(widths[i] - charactersIn(row[i]), ' ');
      line.append("  ").append(alignment[i] == 'r' ? padding + row[i] : row[i] + padding);
    }
    text.append(line, 0, line.find_last_not_of(' ') + 1).append("\n");
  }
  return text;
}

std::string wrapped(std::string_view text, std::string_view firstIndent, std::string_view indent) {
  std::string paragraph, line(firstIndent);
  std::string_view space;
  for (const std::string_view word : splitAt(text, ' ')) {
    if (!space.empty() && charactersIn(line) + 1 + charactersIn(word) > screenColumns) {
      paragraph.append(line).append("\n");
      line = indent;
      space = "";
    }
    line.append(space).append(word);
    space = " ";
  }
  return paragraph + line + '\n';
}

}  // namespace wc::report
