// Gets the user's program ready to run: builds it if it is source, and refuses what the stand-in cannot serve.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/files.hpp"
#include "cuda_backend/toolkit.hpp"

namespace wc::cli {

struct UserProgram {
  std::string path;
  /// Those that the loader would look for in the program's own folders first.
  std::vector<std::string> boundLibraries;
  std::string interpreter;  ///< For a Python script.
};

/// `files` are sources, which are built into `scratch`, or one executable or script. Throws InputError if a flag would
/// mend the program, and MissingError if it needs another major version of CUDA. `standIns` is their folder.
UserProgram prepareProgram(const std::vector<std::string>& files, cuda::CompileOptions options,
                           const TemporaryDirectory& scratch, const std::string& standIns);

/// What an executable's own tables say about how it uses CUDA.
struct ElfOutline {
  std::vector<std::string> neededLibraries;
  bool hasDeviceCode = false;
  bool hasRpath = false;  ///< The old kind, which the loader prefers to LD_LIBRARY_PATH.

  /// Empty for what is no 64-bit ELF file, such as a script. Damaged tables are read as far as they go.
  static std::optional<ElfOutline> of(std::string_view file);
};

}  // namespace wc::cli
