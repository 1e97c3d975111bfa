// The part of the text report that goes line by line.
#pragma once

#include <string>

#include "engine/results/result.hpp"
#include "report/source_text.hpp"

namespace wc::report {

/// The few costliest lines with their source, those with advice first, and then that advice.
std::string linesText(const engine::LaunchResult& result, SourceText& sources);

}  // namespace wc::report
