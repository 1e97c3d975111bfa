// Where a stored lesson differs from a fresh one.
#pragma once

#include <string>
#include <vector>

#include "lessons/figures.hpp"

namespace wc::lessons {

struct Difference {
  std::string path;            ///< "counts.rows[3].fma"
  std::string keys;            ///< "counts.rows.fma"
  const Json *stored, *fresh;  ///< Null where it is absent.

  /// "counts.rows[3].fma is 7 in the file and 8 in this run"
  std::string text() const;
  /// Whether the file lacks a key that the first release of that lesson did not write.
  bool isLaterKey(const std::string& lesson) const;
  /// Whether prose has changed in its words. One sentence with two sets of numbers is a changed figure instead.
  bool isRewording() const;
};

/// Whatever lies at or under a path that matches one of `ignored` is passed over (see Lesson::timedPaths).
std::vector<Difference> differences(const Json& stored, const Json& fresh, const std::vector<std::string>& ignored);

}  // namespace wc::lessons
