// Numbers and lists of sizes as people type them, in the habits of C, Python and the shell.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace wc::inline base {

/// Without spaces at either end.
std::string_view trimSpaces(std::string_view text);

/// What stands between (), [] or {}, or else all of the text.
std::string_view withoutBrackets(std::string_view text);

/// "-3", "0x1f", "1e6", "-.5", "inf", "1_000", "1'000", "0.5f", "10ull", and "48K" or "48Ki" for 48 * 1024; likewise M,
/// G.
std::optional<long double> parseNumber(std::string_view text);

/// Such a number, if it is whole and not negative. "1.000" is none, since much of the world means a thousand by it.
std::optional<uint64_t> parseCount(std::string_view text);

/// "16", "16,16", "16, 16", "16x16", "(16, 16)", "dim3(16,16)".
std::optional<std::vector<uint64_t>> parseSizes(std::string_view text);

/// The one number that a list may have been meant as: 1024 for "1,024" and 65536 for "65,536", but none for "4,256".
std::optional<uint64_t> numberWithThousands(std::string_view list);

/// Why text that looks like a number was not taken for one, to go after an error: "; for a decimal point write 0.5".
/// Empty if there is nothing to say.
std::string spellingHint(std::string_view text);

}  // namespace wc::inline base
