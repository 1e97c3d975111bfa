// Runs the user's program with our CUDA runtime library in the place of NVIDIA's, and gathers what that reports.
#pragma once

#include <string>
#include <vector>

#include "engine/results/program_result.hpp"
#include "frontends/cli/common_options.hpp"

namespace wc::cli {

struct ExecRequest : CommonRequest {
  std::vector<std::string> files, arguments;
  std::string kernelPattern;
  exec::WorkgroupRange launches{0, UINT64_MAX};
  /// Set if the program is a build, whose nvcc is to make PTX for at most this architecture.
  std::optional<uint32_t> buildsFor;

  /// With no files, the first of the arguments is the program. Throws InputError if there is none either.
  void takeProgramFromArguments();
};

/// Builds the program if need be, and returns once it has ended, in whatever way. A signal that would end us goes to
/// the program instead. Throws as prepareProgram does, and MissingError if this build has no stand-in.
engine::ProgramResult watchProgram(const ExecRequest& request);

}  // namespace wc::cli
