#include "frontends/cli/values.hpp"

#include <algorithm>
#include <charconv>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/errors.hpp"
#include "engine/arrays/elements.hpp"

namespace wc::cli {

uint64_t parseWhole(std::string_view text, uint64_t least, uint64_t most) {
  uint64_t value = 0;
  const char* end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, value);
  if (error != std::errc() || stop != end || value < least || value > most) {
    throw InputError(fmt::format("'{}' is not a whole number from {} to {}", text, least, most));
  }
  return value;
}

size_t parseChoice(std::string_view text, std::span<const std::string_view> choices) {
  const auto found = std::find(choices.begin(), choices.end(), text);
  if (found == choices.end()) throw InputError(fmt::format("'{}' is not one of {}", text, fmt::join(choices, ", ")));
  return found - choices.begin();
}

double parseNonNegative(std::string_view text) {
  const auto value = engine::parseNumber(text);
  if (!value || !(*value >= 0 && *value <= std::numeric_limits<double>::max())) {
    throw InputError(fmt::format("'{}' is not a number of 0 or more", text));
  }
  return static_cast<double>(*value);
}

Option threadsOption(uint32_t& threads) {
  constexpr uint32_t mostThreads = 1024;
  return {"--threads", "N", "CPU workers (default: all cores)",
          [&threads](const std::string& text) { threads = parseWhole(text, 1, mostThreads); }};
}

Option seedOption(uint32_t& seed) {
  return {"--seed", "N", "Seed of the random inputs (default: 1)",
          [&seed](const std::string& text) { seed = parseWhole(text, 0, UINT32_MAX); }};
}

}  // namespace wc::cli
