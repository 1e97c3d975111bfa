// How lessons write numbers, in their files and in their sentences.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <nlohmann/json.hpp>

#include "base/text.hpp"
#include "report/result_json.hpp"

namespace wc::lessons {

/// Whole numbers stay whole. Others keep 4 decimals, or 3 significant digits below 1e-4. Null if not finite.
report::Json figure(double value);
/// Null for what is absent.
report::Json figure(std::optional<double> value);
report::Json flag(std::optional<bool> value);

/// Three significant digits, but never fewer than the whole part: "0.0439", "1.58", "8,131".
std::string roughly(double value);
/// "16%"
std::string percent(double fraction);
/// "a, b and c"
std::string listed(const std::vector<std::string>& items);

/// The text of a lesson's file. Each row of a table takes one line, so that a change shows as a short diff.
std::string lessonText(const report::Json& lesson);

}  // namespace wc::lessons
