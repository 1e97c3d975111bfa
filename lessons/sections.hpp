// Parts of a lesson's file that need to know nothing of its subject.
#pragma once

#include <string>

#include "lessons/gpu_source.hpp"
#include "lessons/kernel_run.hpp"

namespace wc::lessons {

/// The name, and what the check and the closed form said of the emulator.
Json checkRow(const KernelRun& run);
/// That, with the launch and all its counts.
Json launchRow(const KernelRun& run);

/// A `device` section with rows for `counted`, and a summary of `checked`. Its verdict says how the GPU bore out the
/// emulator, and then `conclusion`. Call it after the last measurement.
Json deviceSummary(const GpuSource& gpu, const KernelRuns& counted, const KernelRuns& checked,
                   const std::string& conclusion);

}  // namespace wc::lessons
