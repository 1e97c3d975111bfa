// Holds every #include and every namespace to the layers of docs/architecture.md.
#include <algorithm>

#include "base/split.hpp"
#include "tests/structure/sources.hpp"
#include "tests/support/catch.hpp"

namespace wc::test {
namespace {

struct Layer {
  std::string folder, ownNamespace;
  std::vector<std::string> restsOn;  ///< It may use these, and whatever they may use.
};

const std::vector<Layer>& layers() {
  static const std::vector<Layer> table = {{"base/", "wc::inline base", {}},
                                           {"emulator/launch/", "wc::inline launch", {"base/"}},
                                           {"emulator/ptx/", "wc::ptx", {"emulator/launch/"}},
                                           {"emulator/isa/", "wc::isa", {"emulator/ptx/"}},
                                           {"emulator/passes/", "wc::passes", {"emulator/isa/"}},
                                           {"emulator/exec/", "wc::exec", {"emulator/passes/"}},
                                           {"emulator/checks/", "wc::checks", {"emulator/exec/"}},
                                           {"counts/", "wc::counts", {"emulator/checks/"}},
                                           {"kernels/", "wc::kernels", {"emulator/launch/"}},
                                           {"cuda_backend/", "wc::cuda", {"emulator/launch/"}},
                                           {"engine/", "wc::engine", {"counts/", "kernels/", "cuda_backend/"}},
                                           {"report/", "wc::report", {"engine/"}},
                                           {"lessons/", "wc::lessons", {"report/"}},
                                           {"frontends/cli/", "wc::cli", {"lessons/"}},
                                           {"frontends/cpp/", "warpcount", {"report/"}},
                                           {"frontends/cudart/", "wc::cudart", {"report/"}},
                                           {"frontends/python/", "wc::python", {"frontends/cudart/"}}};
  return table;
}

const Layer* layerOf(const std::string& path) {
  for (const Layer& layer : layers()) {
    if (path.starts_with(layer.folder)) return &layer;
  }
  return nullptr;
}

bool mayUse(const Layer& own, const Layer& used) {
  return &own == &used || std::any_of(own.restsOn.begin(), own.restsOn.end(),
                                      [&](const std::string& below) { return mayUse(*layerOf(below), used); });
}

/// The #include lines of `text` that a file at `path` may not have.
std::vector<std::string> forbiddenIncludes(const std::string& path, const std::string& text) {
  const Layer& own = *layerOf(path);
  const bool mayUseCuda = path.starts_with("cuda_backend/") || path.starts_with("frontends/cudart/");
  std::vector<std::string> forbidden;
  for (const std::string_view line : splitAt(text, '\n')) {
    const size_t open = line.find_first_of("\"<");
    if (!line.starts_with("#include") || open == std::string::npos) continue;
    std::string included(line.substr(open + 1, line.find_first_of("\">", open + 1) - open - 1));
    if (included.starts_with("warpcount/")) included = "frontends/cpp/";
    const Layer* used = layerOf(included);
    const bool isCuda = included.starts_with("cu") || included.starts_with("driver_types");
    const bool allowed = used == nullptr ? line[open] == '<' && (mayUseCuda || !isCuda || included == "cuchar")
                                         : included.find("..") == std::string::npos && mayUse(own, *used);
    if (!allowed) forbidden.emplace_back(line);
  }
  return forbidden;
}

}  // namespace

TEST_CASE("a folder includes only the layers below it") {
  const auto sources = productSources();
  for (const auto& [path, text] : sources) {
    CAPTURE(path);
    REQUIRE(layerOf(path) != nullptr);
    const std::vector<std::string> forbidden = forbiddenIncludes(path, text);
    CAPTURE(forbidden);
    CHECK(forbidden.empty());
  }
  CHECK(sources.size() > 100);
}

TEST_CASE("a folder opens only its own namespace") {
  for (const auto& [path, text] : productSources()) {
    for (const std::string_view line : splitAt(text, '\n')) {
      if (!line.starts_with("namespace w") || !line.ends_with("{")) continue;
      CAPTURE(path, line);
      CHECK(line.starts_with("namespace " + layerOf(path)->ownNamespace));
    }
  }
}

TEST_CASE("an include against the layers is caught however it is written") {
  for (const char* line :
       {"#include \"counts/counts.hpp\"", "#include <counts/counts.hpp>", "#include \"../counts/counts.hpp\"",
        "#include \"kernels/../frontends/cli/command.hpp\"", "#include \"emulator/exec/device.hpp\"",
        "#include \"tests/support/catch.hpp\"", "#include <warpcount/warpcount.hpp>"}) {
    INFO(line);
    CHECK(forbiddenIncludes("kernels/product.cpp", line).size() == 1);
  }
  CHECK(forbiddenIncludes("emulator/isa/lower.cpp", "#include \"emulator/passes/ir.hpp\"").size() == 1);
  CHECK(forbiddenIncludes("frontends/cudart/launch.cpp", "#include \"frontends/cli/values.hpp\"").size() == 1);
  CHECK(forbiddenIncludes("engine/run.cpp", "#include <cuda_runtime_api.h>").size() == 1);
}

}  // namespace wc::test
