// The one formatter of findings. It writes them as compilers write errors, so that editors can jump to the lines.
#pragma once

#include <span>
#include <string>

#include "emulator/launch/finding.hpp"
#include "report/source_text.hpp"

namespace wc::report {

std::string findingsText(std::span<const Finding> findings, SourceText& sources);

}  // namespace wc::report
