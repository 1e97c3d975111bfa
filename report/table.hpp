// Columns of plain text.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace wc::report {

inline constexpr size_t screenColumns = 100;

using Row = std::vector<std::string>;

/// `alignment` has an 'l' or an 'r' for each column. Rows are indented, and may have fewer cells than that.
std::string tableText(const std::vector<Row>& rows, std::string_view alignment);

/// A paragraph, broken at spaces to fit the screen. Its first line has one indentation and the rest another.
std::string wrapped(std::string_view text, std::string_view firstIndent, std::string_view indent);

}  // namespace wc::report
