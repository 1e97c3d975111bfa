// Holds every #include to the layers of docs/architecture.md.
#include <algorithm>
#include <filesystem>
#include <sstream>

#include "base/files.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/program.hpp"

namespace wc::test {
namespace {

struct Layer {
  std::string folder;
  std::vector<std::string> mayUse;
};

/// A file belongs to the first layer whose folder holds it.
const std::vector<Layer>& layers() {
  static const std::vector<Layer> table = {
      {"base/", {}},
      {"emulator/launch/", {}},
      {"emulator/", {"emulator/launch/"}},
      {"counts/", {"emulator/launch/", "emulator/"}},
      {"kernels/", {"emulator/launch/"}},
      {"cuda_backend/", {"emulator/launch/"}},
      {"app/library/", {"emulator/launch/", "emulator/", "counts/", "kernels/", "cuda_backend/"}},
      {"app/", {"emulator/launch/", "emulator/", "counts/", "kernels/", "cuda_backend/", "app/library/"}}};
  return table;
}

const Layer* layerOf(const std::string& path) {
  for (const Layer& layer : layers()) {
    if (path.starts_with(layer.folder)) return &layer;
  }
  return nullptr;
}

/// The #include lines of `text` that a file at `path` may not have.
std::vector<std::string> forbiddenIncludes(const std::string& path, const std::string& text) {
  const Layer* own = layerOf(path);
  std::vector<std::string> forbidden;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) {
    const size_t open = line.find_first_of("\"<");
    if (!line.starts_with("#include") || open == std::string::npos) continue;
    std::string included = line.substr(open + 1, line.find_first_of("\">", open + 1) - open - 1);
    if (included.starts_with("warpcount/")) included = "app/library/";
    const Layer* used = layerOf(included);
    if (used == nullptr && line[open] == '<') continue;
    const bool allowed = used != nullptr && included.find("..") == std::string::npos &&
                         (used == own || used->folder == "base/" ||
                          std::count(own->mayUse.begin(), own->mayUse.end(), used->folder) != 0);
    if (!allowed) forbidden.push_back(line);
  }
  return forbidden;
}

}  // namespace

TEST_CASE("a folder includes only the layers below it") {
  namespace fs = std::filesystem;
  size_t files = 0;
  for (const char* top : {"emulator", "counts", "kernels", "cuda_backend"}) {
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(sourcePath(top))) {
      const std::string extension = entry.path().extension();
      if (!extension.starts_with(".c") && !extension.starts_with(".h")) continue;
      const std::string path = entry.path().lexically_relative(sourcePath(""));
      const std::vector<std::string> forbidden = forbiddenIncludes(path, readFile(entry.path()));
      CAPTURE(path, forbidden);
      CHECK(forbidden.empty());
      ++files;
    }
  }
  CHECK(files > 100);
}

TEST_CASE("an include against the layers is caught however it is written") {
  for (const char* line :
       {"#include \"counts/counts.hpp\"", "#include <counts/counts.hpp>", "#include \"../counts/counts.hpp\"",
        "#include \"kernels/../frontends/cli/command.hpp\"", "#include \"emulator/exec/device.hpp\"",
        "#include \"tests/support/catch.hpp\"", "#include <warpcount/warpcount.hpp>"}) {
    INFO(line);
    CHECK(forbiddenIncludes("kernels/product.cpp", line).size() == 1);
  }
}

}  // namespace wc::test
