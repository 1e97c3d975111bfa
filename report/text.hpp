// The text reports, in sections that each end in a newline and are empty if they have nothing to say.
#pragma once

#include <initializer_list>
#include <span>
#include <string>

#include "engine/results/program_result.hpp"
#include "report/source_text.hpp"

namespace wc::report {

/// A kernel that a program launches in more shapes than this is shown as their sum.
inline constexpr size_t mostShapesShown = 4;

/// The kernel, how it was launched, and how much of it ran.
std::string headingText(const engine::LaunchResult& result);
/// The totals, the costliest lines with any advice, occupancy and the roofline.
std::string explanationText(const engine::LaunchResult& result, SourceText& sources);
/// Occupancy, the caches and the roofline. Empty if the result has no fit.
std::string fitText(const engine::LaunchResult& result);
/// The first values of each buffer.
std::string buffersText(const Launch& launch);
/// Findings, the outputs against a GPU's, expectations and requirements: all that decides the exit status.
std::string verdictsText(const engine::LaunchResult& result, SourceText& sources);
/// Of those, only the findings and what failed.
std::string failuresText(const engine::LaunchResult& result, SourceText& sources);
/// The expectations and requirements alone.
std::string demandsText(const engine::LaunchResult& result);
/// The one formatter of findings. It writes them as compilers write errors, so that editors can jump to the lines.
std::string findingsText(std::span<const Finding> findings, SourceText& sources,
                         engine::Dialect dialect = engine::Dialect::cuda);

/// The one line that counts waived findings.
std::string allowedText(std::span<const Finding> allowed);

/// A whole program: each kernel, then what concerns the host.
std::string programText(const engine::ProgramResult& result, SourceText& sources);
/// Of that, only the findings and what failed.
std::string failuresText(const engine::ProgramResult& result, SourceText& sources);
/// Its last sentences: what the program lacked, and how it ended if not well.
std::string closingText(const engine::ProgramResult& result);

/// What the `occupancy` command prints: the verdict, and how many blocks each resource would allow.
std::string occupancyText(const counts::Occupancy& occupancy, const counts::GpuModel& gpu);

/// "16x16"
std::string extentsText(const Dim3& extents);
/// "3.21 ms"
std::string secondsText(double seconds);
/// Libraries instantiate kernels with pages of template arguments, which this leaves out. The JSON keeps them.
std::string briefNameOf(const std::string& kernel);

/// The sections that are not empty, with blank lines between them.
std::string joinSections(std::initializer_list<std::string> sections);

}  // namespace wc::report
