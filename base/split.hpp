// Cuts text into pieces, which point into it.
#pragma once

#include <string_view>
#include <vector>

namespace wc::inline base {

/// The pieces between separators, empty ones too.
std::vector<std::string_view> splitAt(std::string_view text, char separator);

}  // namespace wc::inline base
