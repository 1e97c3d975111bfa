#include "base/spelling.hpp"

#include <algorithm>
#include <bit>
#include <cctype>
#include <cerrno>
#include <cmath>
#include <cstdlib>

#include <fmt/format.h>

#include "base/split.hpp"

namespace wc::inline base {
namespace {

std::string withReplaced(std::string_view text, std::string_view old, std::string_view fresh) {
  std::string result(text);
  for (size_t at = 0; (at = result.find(old, at)) != std::string::npos; at += fresh.size()) {
    result.replace(at, old.size(), fresh);
  }
  return result;
}

std::string withoutDigitSeparators(std::string text) {
  const auto isDigit = [&](size_t at) { return std::isxdigit(static_cast<unsigned char>(text[at])) != 0; };
  for (size_t at = 1; at + 1 < text.size(); ++at) {
    if ((text[at] == '_' || text[at] == '\'') && isDigit(at - 1) && isDigit(at + 1)) text.erase(at, 1);
  }
  return text;
}

/// What a number's suffix multiplies it by. C's suffixes name only a type.
std::optional<long double> factorOfSuffix(std::string suffix) {
  const size_t power = suffix.empty() ? std::string_view::npos : std::string_view("KMG").find(suffix.front());
  if (power != std::string_view::npos && (suffix.size() == 1 || suffix.substr(1) == "i")) {
    return std::ldexp(1024.0L, static_cast<int>(10 * power));
  }
  for (char& letter : suffix) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  constexpr std::string_view types[] = {"", "f", "u", "l", "ul", "lu", "ll", "ull", "llu"};
  return std::ranges::count(types, suffix) != 0 ? std::optional(1.0L) : std::nullopt;
}

/// "1,024" and "12,345,678", with that mark.
bool isGroupedInThousands(std::string_view text, char mark) {
  const std::vector<std::string_view> groups = splitAt(text.substr(text.starts_with('-') ? 1 : 0), mark);
  const auto isDigits = [](std::string_view group) {
    return group.find_first_not_of("0123456789") == std::string_view::npos;
  };
  const std::string_view first = groups.front();
  return groups.size() > 1 && std::ranges::all_of(groups, isDigits) && !first.empty() && first.size() <= 3 &&
         first[0] != '0' && std::all_of(groups.begin() + 1, groups.end(), [](auto group) { return group.size() == 3; });
}

}  // namespace

std::string_view trimSpaces(std::string_view text) {
  // A script saved on Windows ends its last word with CR.
  constexpr std::string_view spaces = " \t\r";
  text.remove_prefix(std::min(text.size(), text.find_first_not_of(spaces)));
  return text.substr(0, text.find_last_not_of(spaces) + 1);
}

std::string_view withoutBrackets(std::string_view text) {
  text = trimSpaces(text);
  for (const std::string_view pair : {"()", "[]", "{}"}) {
    if (text.starts_with(pair[0]) && text.ends_with(pair[1])) return trimSpaces(text.substr(1, text.size() - 2));
  }
  return text;
}

std::optional<long double> parseNumber(std::string_view text) {
  constexpr std::string_view typesetMinus = "\xe2\x88\x92";
  const std::string plain = withoutDigitSeparators(withReplaced(trimSpaces(text), typesetMinus, "-"));
  char* end = nullptr;
  errno = 0;
  const long double value = std::strtold(plain.c_str(), &end);
  if (end == plain.c_str() || errno != 0) return std::nullopt;
  const auto factor = factorOfSuffix(plain.substr(end - plain.c_str()));
  return factor ? std::optional(value * *factor) : std::nullopt;
}

std::optional<uint64_t> parseCount(std::string_view text) {
  const auto value = parseNumber(text);
  const bool isCount = value && *value >= 0 && *value <= UINT64_MAX && *value == std::trunc(*value);
  return isCount && !isGroupedInThousands(text, '.') ? std::optional(static_cast<uint64_t>(*value)) : std::nullopt;
}

std::optional<std::vector<uint64_t>> parseSizes(std::string_view text) {
  constexpr std::string_view constructor = "dim3", timesSign = "\xc3\x97";
  if (text.starts_with(constructor)) text.remove_prefix(constructor.size());
  std::string list(withoutBrackets(text));
  if (list.size() < text.size() && list.ends_with(',')) list.pop_back();  // Python's (16,).
  for (const std::string_view times : {std::string_view("x"), std::string_view("X"), timesSign}) {
    list = withReplaced(list, times, ",");
  }
  std::vector<uint64_t> sizes;
  for (const std::string_view piece : splitAt(list, ',')) {
    const auto size = parseCount(piece);
    if (!size) return std::nullopt;
    sizes.push_back(*size);
  }
  return sizes;
}

std::optional<uint64_t> numberWithThousands(std::string_view list) {
  if (!isGroupedInThousands(list, ',')) return std::nullopt;
  const auto number = parseCount(withReplaced(list, ",", ""));
  return number && (list.find(",0") != std::string_view::npos || std::has_single_bit(*number)) ? number : std::nullopt;
}

std::string spellingHint(std::string_view text) {
  const std::string pointed = withReplaced(text, ",", ".");
  const bool mayBeDecimal = pointed != text && parseNumber(pointed);
  if (isGroupedInThousands(text, ',')) {
    return fmt::format("; write {} without a comma{}", withReplaced(text, ",", ""),
                       mayBeDecimal ? fmt::format(", or {} if it is a decimal comma", pointed) : "");
  }
  if (mayBeDecimal) return fmt::format("; for a decimal comma write a point, as in {}", pointed);
  if (isGroupedInThousands(text, '.')) {
    return fmt::format("; if the point stands between thousands, write {}", withReplaced(text, ".", ""));
  }
  if (const std::string_view number = text.substr(0, text.size() - 1); text.ends_with('k') && parseNumber(number)) {
    return fmt::format("; write {0}e3 for {0} times 1000, or {0}K for {0} times 1024", number);
  }
  return {};
}

}  // namespace wc::inline base
