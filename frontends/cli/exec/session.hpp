// Runs the user's program, and gathers what the stand-in inside it reports.
#pragma once

#include "base/files.hpp"
#include "base/process.hpp"
#include "engine/device/options.hpp"
#include "engine/results/program_result.hpp"

namespace wc::cli {

/// Where the program's standard output goes.
enum class Stdout : uint8_t { shared, toStderr };

/// Returns once the program has ended, in whatever way. A signal that would end us goes to the program instead.
engine::ProgramResult watchProgram(wc::Command command, Stdout output, const engine::DeviceOptions& options,
                                   const TemporaryDirectory& scratch);

}  // namespace wc::cli
