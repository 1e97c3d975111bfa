#include "base/text.hpp"

#include <cmath>

#include <fmt/format.h>

namespace wc::inline base {

std::string grouped(uint64_t number) {
  return number < 1000 ? std::to_string(number) : fmt::format("{},{:03}", grouped(number / 1000), number % 1000);
}

std::string rounded(double number) {
  return number >= 999.5 && std::isfinite(number) ? grouped(std::llround(number)) : fmt::format("{:.3g}", number);
}

std::string counted(uint64_t number, std::string_view noun) {
  return fmt::format("{} {}{}", grouped(number), noun, number == 1 ? "" : "s");
}

uint32_t leadingNumber(std::string_view text) {
  uint32_t number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

}  // namespace wc::inline base
