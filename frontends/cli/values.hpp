// Readers for the values of options. Each throws InputError, quoting the text and saying what would do.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "base/text.hpp"
#include "frontends/cli/command.hpp"

namespace wc::cli {

/// A decimal whole number from `least` to `most`.
uint64_t parseWhole(std::string_view text, uint64_t least, uint64_t most);

/// The place of `text` among `choices`.
size_t parseChoice(std::string_view text, std::span<const std::string_view> choices);

/// A finite number that is not negative.
double parseNonNegative(std::string_view text);

/// --threads and --seed, which mean the same to every command. The setting must outlive the option.
Option threadsOption(uint32_t& threads);
Option seedOption(uint32_t& seed);

}  // namespace wc::cli
