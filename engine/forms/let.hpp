// Names for numbers, as --let gives them, and the words of a command line that use them. All of it throws InputError.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/forms/expression.hpp"

namespace wc::engine {

struct Let {
  /// One value, or FIRST..LAST, FIRST..LAST:STEP or FIRST..LAST:xFACTOR.
  struct Item {
    Expression first;
    std::optional<Expression> last, step;
    bool multiplies = false;
  };

  std::string name;
  std::vector<Item> items;

  /// NAME=ITEM[,ITEM...]. An item may use the names of earlier lets.
  static Let parse(std::string_view text);

  bool hasOneValue() const { return items.size() == 1 && !items[0].last; }
};

/// Every combination of their values, once, with the last name running fastest. Without lets that is one, and empty.
std::vector<Bindings> combinationsOf(std::span<const Let> lets);

/// The parts of a word that stand in braces and use one of these names. Other braces, as around a structure, are not
/// ours.
std::vector<Expression> placeholdersIn(std::string_view word, const Bindings& bindings);

/// The word with each of those replaced by its value: "f32:{n}x{n/2}" becomes "f32:64x32".
std::string fillPlaceholders(std::string_view word, const Bindings& bindings);

}  // namespace wc::engine
