#include "lessons/prose.hpp"

#include <stdexcept>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/embedded.hpp"
#include "base/text.hpp"

namespace wc::lessons {

EmbeddedFiles proseFiles();

namespace {

std::string entryOf(std::string_view lesson, std::string_view key) {
  const std::string opening = fmt::format("\n{}: ", key);
  for (const std::string_view name : {lesson, commonProse.lesson}) {
    const EmbeddedFile* file = findEmbedded(proseFiles(), fmt::format("{}.txt", name));
    const size_t start = file == nullptr ? std::string_view::npos : file->text.find(opening);
    if (start == std::string_view::npos) continue;
    std::string entry;
    for (const std::string_view line : splitAt(file->text.substr(start + opening.size()), '\n')) {
      if (!entry.empty() && !line.starts_with("  ")) break;
      entry += entry.empty() ? line : line.substr(1);
    }
    return entry;
  }
  throw std::out_of_range(fmt::format("the {} lesson has no prose for {}", lesson, key));
}

std::string styled(const Prose& prose, const Json& value, std::string_view style) {
  if (value.is_object()) return prose(style, value);
  if (value.is_null()) return "an unknown number";
  if (value.is_string()) return value.get<std::string>();
  if (style == "grouped") return grouped(value.get<uint64_t>());
  if (style == "rounded") return rounded(value.get<double>());
  if (style == "percent") return fmt::format("{:.0f}%", 100 * value.get<double>());
  if (!value.is_number_float()) return value.dump();
  return fmt::format(fmt::runtime(fmt::format("{{:{}}}", style)), value.get<double>());
}

}  // namespace

std::string Prose::operator()(std::string_view key, const Json& values) const {
  std::string text = entryOf(lesson, key);
  for (size_t open = text.find('{'); open != std::string::npos; open = text.find('{', open)) {
    const std::string placeholder = text.substr(open + 1, text.find('}', open) - open - 1);
    std::vector<std::string_view> parts = splitAt(placeholder, ':');
    parts.resize(3);
    const std::string name(parts[0]);
    if (!values.contains(name)) throw std::out_of_range(fmt::format("the prose for {} needs {}", key, name));
    const Json list = values[name].is_array() ? values[name] : Json::array({values[name]});
    const std::vector<std::string> items =
        listOf(list, [&](const Json& item) { return styled(*this, item, parts[1]); });
    const std::string value = parts[2] == ";" ? fmt::format("{}", fmt::join(items, "; ")) : listed(items);
    text.replace(open, placeholder.size() + 2, value);
    open += value.size();
  }
  return text;
}

std::string paragraph(std::vector<std::string> sentences) {
  std::erase(sentences, "");
  return fmt::format("{}", fmt::join(sentences, " "));
}

std::string listed(const std::vector<std::string>& items) {
  std::string text;
  for (size_t index = 0; index < items.size(); ++index) {
    if (index > 0) text += index + 1 == items.size() ? " and " : ", ";
    text += items[index];
  }
  return text;
}

}  // namespace wc::lessons
