// The product's C++ files, for the tests that read them.
#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "base/files.hpp"
#include "tests/support/program.hpp"

namespace wc::test {

/// Each file's text, by its path in the repository.
inline std::map<std::string, std::string> productSources() {
  std::map<std::string, std::string> sources;
  for (const char* top :
       {"base", "emulator", "counts", "kernels", "cuda_backend", "engine", "report", "lessons", "frontends"}) {
    for (const auto& entry : std::filesystem::recursive_directory_iterator(sourcePath(top))) {
      const std::string extension = entry.path().extension();
      if (extension == ".cpp" || extension == ".hpp") {
        sources[entry.path().lexically_relative(sourcePath(""))] = readFile(entry.path());
      }
    }
  }
  return sources;
}

}  // namespace wc::test
