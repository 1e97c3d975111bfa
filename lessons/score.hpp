// Of the times that a question could be asked, how often the answer was yes.
#pragma once

#include <cstddef>
#include <optional>

namespace wc::lessons {

struct Score {
  size_t asked = 0, held = 0;

  void add(std::optional<bool> answer) {
    if (answer.has_value()) ++asked;
    if (answer == true) ++held;
  }
};

}  // namespace wc::lessons
