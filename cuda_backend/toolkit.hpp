// The CUDA Toolkit: where it is, and its programs nvcc and ptxas. Neither needs a GPU.
//
// A tool is looked for in $CUDA_HOME/bin, $CUDA_PATH/bin, on PATH, then where installers, conda and pip put it.
// WARPCOUNT_CUDA_HOME names the only toolkit to use, so a folder that holds none hides the toolkit.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/errors.hpp"
#include "emulator/launch/launch.hpp"

namespace wc::cuda {

struct CompileOptions {
  std::vector<std::string> includeDirectories;  ///< -I
  std::vector<std::string> definitions;         ///< -D, as NAME or NAME=VALUE.
  std::vector<std::string> flags;               ///< Anything else, one argument each.
  uint32_t architecture = 80;                   ///< compute_80, unless one of `flags` names an architecture.
  bool lineInfo = true;                         ///< -lineinfo, unless `flags` has -G, which includes it.
  std::string ownArchitecture = "90a";  ///< The GPU's, for source that needs more than `architecture`. May be empty.

  /// These options for `ownArchitecture`, unless there is none or `flags` has chosen.
  std::optional<CompileOptions> forOwnArchitecture() const;
  /// The line that tells of that choice.
  std::string noteOfOwnArchitecture(const std::string& path) const;
};

/// <cuda/ptx> calls an undefined function with this in its name, in place of an instruction that the target lacks.
inline constexpr std::string_view missingInstructionMark = "_is_not_supported_before_SM_90";

/// nvcc failed. The message has its own words.
class CompileError : public InputError {
 public:
  CompileError(const std::string& message, std::vector<std::string> undefined)
      : InputError(message), undefinedSymbols(std::move(undefined)) {}

  std::vector<std::string> undefinedSymbols;  ///< Those that the linker could not find.
};

struct Compiled {
  Ptx ptx;
  std::string warnings;  ///< What nvcc printed, for the caller to pass on.
};

/// The path of "nvcc" or "ptxas", if it is installed.
std::optional<std::string> findTool(std::string_view name);

/// Compiles a .cu file. Throws MissingError without nvcc, and CompileError if it fails.
Compiled compileToPtx(const std::string& path, const CompileOptions& options = {});

/// Builds a program that loads the CUDA runtime as a shared library and holds its kernels as plain PTX. Returns nvcc's
/// warnings, and throws as compileToPtx does.
std::string compileProgram(const std::vector<std::string>& sources, const std::string& program,
                           const CompileOptions& options = {});

struct KernelResources {
  uint32_t registers = 0;  ///< Per thread.
  uint32_t staticSharedBytes = 0;
  uint32_t spillStoreBytes = 0, spillLoadBytes = 0;
  uint32_t barriers = 0;
};

/// What `ptxas -v` says of a kernel (by its PTX name) on an architecture such as 90. Empty if there is no ptxas, or
/// if it cannot build this PTX for that architecture. `Ptxas` says why, and serves those who ask often.
std::optional<KernelResources> kernelResources(const Ptx& ptx, const std::string& kernel, uint32_t architecture);

/// WARPCOUNT_CUDA_HOME: the only toolkit to use, if the user named one.
std::optional<std::string> chosenToolkit();

/// In order of preference. A folder need not exist.
std::vector<std::string> toolkitLibraryFolders();

}  // namespace wc::cuda
