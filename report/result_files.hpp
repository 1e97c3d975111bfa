// What is made of a result's JSON before it is written: the text of its lines, its sizes, and SARIF.
#pragma once

#include <span>
#include <string>

#include "engine/forms/expression.hpp"
#include "report/result_json.hpp"

namespace wc::report {

/// A whole number stays one.
Json toJson(const engine::Rational& number);
Json toJson(const engine::Bindings& bindings);

/// Adds `let`, and to each line its `text`, by which `diff` knows a line that has moved.
void annotate(Json& result, const engine::Bindings& lets);

/// One run's result as it is, and several as `{"runs": [...]}`.
Json joinRuns(std::span<const Json> runs);

/// The runs' findings and advice in SARIF 2.1.0, which code-scanning services show on a pull request's lines. Paths
/// are relative to the git checkout that holds the working directory, or else to that directory.
Json sarifOf(std::span<const Json> runs, std::string_view version);

}  // namespace wc::report
