// The text report of one launch, in sections that each end in a newline and are empty if they have nothing to say.
#pragma once

#include <initializer_list>
#include <string>

#include "emulator/launch/launch.hpp"
#include "engine/results/result.hpp"
#include "report/source_text.hpp"

namespace wc::report {

/// The kernel, how it was launched, and how much of it ran.
std::string headingText(const engine::LaunchResult& result);

/// The totals, the costliest lines with any advice, occupancy and the roofline.
std::string explanationText(const engine::LaunchResult& result, SourceText& sources);

/// The first values of each buffer.
std::string buffersText(const Launch& launch);

/// Findings, the outputs against a GPU's, expectations and requirements: all that decides the exit status.
std::string verdictsText(const engine::LaunchResult& result, SourceText& sources);

/// The sections that are not empty, with blank lines between them.
std::string joinSections(std::initializer_list<std::string> sections);

}  // namespace wc::report
