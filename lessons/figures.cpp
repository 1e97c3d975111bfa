#include "lessons/figures.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

#include <fmt/format.h>

namespace wc::lessons {
namespace {

void layOut(const report::Json& value, size_t depth, std::string& text) {
  const auto isShort = [](const report::Json& item) { return item.is_number() || item.is_array(); };
  if (!value.is_structured() || value.empty() ||
      (value.is_array() && std::all_of(value.begin(), value.end(), isShort))) {
    text += value.dump();
    return;
  }
  const char* separator = value.is_object() ? "{\n" : "[\n";
  for (const auto& item : value.items()) {
    text.append(separator).append(2 * (depth + 1), ' ');
    if (value.is_object()) {
      text += report::Json(item.key()).dump() + ": ";
      layOut(item.value(), depth + 1, text);
    } else {
      text += item.value().dump();
    }
    separator = ",\n";
  }
  text.append("\n").append(2 * depth, ' ').append(value.is_object() ? "}" : "]");
}

}  // namespace

report::Json figure(double value) {
  if (!std::isfinite(value)) return nullptr;
  // Through decimal text, which rounds the exact value once.
  const std::string digits = std::abs(value) < 1e-4 ? fmt::format("{:.2e}", value) : fmt::format("{:.4f}", value);
  double rounded = value;
  std::from_chars(digits.data(), digits.data() + digits.size(), rounded);
  if (rounded == std::trunc(rounded) && std::abs(rounded) < 0x1p53) return static_cast<int64_t>(rounded);
  return rounded;
}

report::Json figure(std::optional<double> value) { return value ? figure(*value) : report::Json(); }

report::Json flag(std::optional<bool> value) { return value ? report::Json(*value) : report::Json(); }

std::string roughly(double value) {
  return value >= 100 && value < 0x1p63 ? grouped(std::llround(value)) : fmt::format("{:.3g}", value);
}

std::string percent(double fraction) { return fmt::format("{:.0f}%", 100 * fraction); }

std::string listed(const std::vector<std::string>& items) {
  std::string text;
  for (size_t index = 0; index < items.size(); ++index) {
    if (index > 0) text += index + 1 == items.size() ? " and " : ", ";
    text += items[index];
  }
  return text;
}

std::string lessonText(const report::Json& lesson) {
  std::string text;
  layOut(lesson, 0, text);
  return text + '\n';
}

}  // namespace wc::lessons
