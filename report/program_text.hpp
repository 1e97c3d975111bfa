// The text report of a whole program: each kernel, then what concerns the host.
#pragma once

#include <string>

#include "engine/results/program_result.hpp"
#include "report/source_text.hpp"

namespace wc::report {

std::string programText(const engine::ProgramResult& result, SourceText& sources);

/// Its last sentences: what the program lacked, and how it ended if not well.
std::string closingText(const engine::ProgramResult& result);

}  // namespace wc::report
