#include "report/source_text.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "base/errors.hpp"
#include "base/files.hpp"
#include "base/input.hpp"
#include "base/text.hpp"

namespace wc::report {

void SourceText::add(const std::string& file, std::string_view text) {
  const std::vector<std::string_view> lines = splitAt(text, '\n');
  files_[file].assign(lines.begin(), lines.end());
}

const std::vector<std::string>& SourceText::linesOf(const std::string& file) {
  if (files_.try_emplace(file).second && isFile(file)) {
    try {
      add(file, readText(file));
    } catch (const InputError&) {
      return files_[file];  // The report does without quotations.
    }
  }
  return files_[file];
}

std::string SourceText::lineAt(const SourceLine& place, size_t longest) {
  const std::vector<std::string>& lines = linesOf(place.file);
  if (place.line == 0 || place.line > lines.size()) return {};

  std::string line = lines[place.line - 1];
  std::ranges::replace_if(
      line, [](unsigned char c) { return c < ' ' || c == 0x7f; }, ' ');
  line.erase(line.find_last_not_of(' ') + 1).erase(0, line.find_first_not_of(' '));
  if (line.size() <= longest) return line;
  constexpr std::string_view ellipsis = "...";
  longest -= std::min(longest, ellipsis.size());
  while (longest > 0 && (static_cast<unsigned char>(line[longest]) & 0xc0) == 0x80) --longest;
  return line.substr(0, longest).append(ellipsis);
}

std::string pathText(std::string_view file) {
  const std::string prefix = resolvedPath(".") + '/';
  return std::string(file.starts_with(prefix) ? file.substr(prefix.size()) : file);
}

std::string placeText(const SourceLine& place) { return fmt::format("{}:{}", pathText(place.file), place.line); }

}  // namespace wc::report
