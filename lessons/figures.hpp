// How lessons write numbers and rows in their files.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include <nlohmann/json.hpp>

#include "report/result_json.hpp"

namespace wc::lessons {

using report::Json;
using report::listOf;

/// Whole numbers stay whole. Others keep 4 decimals, or 3 significant digits below 1e-4. Null if not finite.
Json figure(double value);
/// With every number as a figure. A lesson composes exact values, and its whole file is rounded once.
Json withFigures(Json value);

template <class T>
Json orNull(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

/// The keys of `first`, and then those of `second`, which win.
inline Json merged(Json first, const Json& second) {
  first.update(second);
  return first;
}

/// The members of `object` that `keys` names, with spaces between, in that order.
Json picked(const Json& object, std::string_view keys);

inline double ratio(uint64_t above, uint64_t below) { return static_cast<double>(above) / static_cast<double>(below); }

/// Of the checks that could be made, how many passed.
struct PassCount {
  size_t total = 0, passed = 0;

  void add(std::optional<bool> outcome) {
    if (outcome.has_value()) ++total;
    if (outcome == true) ++passed;
  }
  std::string text() const { return std::to_string(passed) + " of " + std::to_string(total); }
};

/// The text of a lesson's file. Each row of a table takes one line, so that a change shows as a short diff.
std::string lessonText(const Json& lesson);

}  // namespace wc::lessons
