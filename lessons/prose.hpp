// The lessons' sentences, which are kept in prose/NAME.txt. Those that a lesson does not word itself are in common.txt.
//
// An entry is `key: text`, and goes on over indented lines. `{name}` in it stands for a value. `{name:style}` chooses
// its form: grouped (1,024), rounded (0.0439), percent (16%), one of fmt's for a float (.1f), or for an object the key
// of another entry. A list has each item in that style and reads "a, b and c", or with `{name:style:;}` "a; b; c".
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "lessons/figures.hpp"

namespace wc::lessons {

struct Prose {
  std::string_view lesson;

  /// The entry, with its placeholders filled from an object. Throws std::out_of_range if either is missing.
  std::string operator()(std::string_view key, const Json& values = Json::object()) const;
};

inline constexpr Prose commonProse{"common"};

/// With a space between each two that are not empty.
std::string paragraph(std::vector<std::string> sentences);

/// "a, b and c"
std::string listed(const std::vector<std::string>& items);

}  // namespace wc::lessons
