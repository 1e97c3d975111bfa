#include "lessons/figures.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <utility>

#include <fmt/format.h>

#include "base/split.hpp"

namespace wc::lessons {
namespace {

void layOut(const Json& value, size_t depth, std::string& text) {
  const auto isShort = [](const Json& item) { return item.is_number() || item.is_array(); };
  if (!value.is_structured() || value.empty() || (value.is_array() && std::ranges::all_of(value, isShort))) {
    text += value.dump();
    return;
  }
  const char* separator = value.is_object() ? "{\n" : "[\n";
  for (const auto& item : value.items()) {
    text.append(separator).append(2 * (depth + 1), ' ');
    if (value.is_object()) {
      text += Json(item.key()).dump() + ": ";
      layOut(item.value(), depth + 1, text);
    } else {
      text += item.value().dump();
    }
    separator = ",\n";
  }
  text.append("\n").append(2 * depth, ' ').append(value.is_object() ? "}" : "]");
}

}  // namespace

Json figure(double value) {
  if (!std::isfinite(value)) return nullptr;
  // Through decimal text, which rounds the exact value once.
  const std::string digits = std::abs(value) < 1e-4 ? fmt::format("{:.2e}", value) : fmt::format("{:.4f}", value);
  double rounded = value;
  std::from_chars(digits.data(), digits.data() + digits.size(), rounded);
  if (rounded == std::trunc(rounded) && std::abs(rounded) < 0x1p53) return static_cast<int64_t>(rounded);
  return rounded;
}

Json withFigures(Json value) {
  if (value.is_number_float()) return figure(value.get<double>());
  if (!value.is_structured()) return value;
  for (Json& part : value) part = withFigures(std::move(part));
  return value;
}

Json picked(const Json& object, std::string_view keys) {
  Json part;
  for (const std::string_view key : splitAt(keys, ' ')) part[std::string(key)] = object.at(std::string(key));
  return part;
}

std::string lessonText(const Json& lesson) {
  std::string text;
  layOut(lesson, 0, text);
  return text + '\n';
}

}  // namespace wc::lessons
