// Numbers as text, and text as numbers.
#pragma once

#include <charconv>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/split.hpp"

namespace wc::inline base {

/// "1,048,576"
std::string grouped(uint64_t number);

/// Three digits, or the whole number if it has more: "0.125", "31.5", "66,908".
std::string rounded(double number);

/// "1 argument", "2,048 elements"
std::string counted(uint64_t number, std::string_view noun);

/// The number that all of `text` spells. `format` is a radix, or a std::chars_format.
template <class T, class Format = int>
std::optional<T> wholeNumber(std::string_view text, Format format = 10) {
  T value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, format);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(value) : std::nullopt;
}

/// The number that `text` starts with, or 0.
uint32_t leadingNumber(std::string_view text);

}  // namespace wc::inline base
