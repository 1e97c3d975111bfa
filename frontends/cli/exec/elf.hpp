// What an executable's own tables say about how it uses CUDA.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace wc::cli {

struct ElfOutline {
  std::vector<std::string> neededLibraries;
  bool hasDeviceCode = false;
  bool hasRpath = false;  ///< The old kind, which the loader prefers to LD_LIBRARY_PATH.

  /// Empty for what is no 64-bit ELF file, such as a script. Damaged tables are read as far as they go.
  static std::optional<ElfOutline> of(std::string_view file);
};

}  // namespace wc::cli
