// Small helpers for reading and writing the words of a command line.
#pragma once

#include <cstdint>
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

}  // namespace wc::inline base
