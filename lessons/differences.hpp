// Where a stored lesson differs from a fresh one.
#pragma once

#include <string>
#include <vector>

#include "report/result_json.hpp"

namespace wc::lessons {

/// One line for each difference, such as "counts.rows[3].fma is 7 in the file and 8 in this run".
/// Whatever lies at or under a path that matches one of `ignored` is passed over (see Lesson::timedPaths).
std::vector<std::string> differences(const report::Json& stored, const report::Json& fresh,
                                     const std::vector<std::string>& ignored);

}  // namespace wc::lessons
