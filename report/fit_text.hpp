// Occupancy and the roofline as text.
#pragma once

#include <string>

#include "engine/results/result.hpp"

namespace wc::report {

/// What the `occupancy` command prints: the verdict, and how many blocks each resource would allow.
std::string occupancyText(const counts::Occupancy& occupancy, const counts::GpuModel& gpu);

/// A few lines on both for a kernel's report. Empty if the result has no fit.
std::string fitText(const engine::LaunchResult& result);

}  // namespace wc::report
