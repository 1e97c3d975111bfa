#include "engine/instantiation.hpp"

#include <algorithm>
#include <cctype>
#include <filesystem>

#include <fmt/format.h>

#include "base/files.hpp"
#include "base/signals.hpp"
#include "engine/arguments/names.hpp"

namespace wc::engine {
namespace {

/// The name becomes C++, so it may hold only what a template's name and arguments do.
bool namesAnInstance(std::string_view kernel) {
  const auto belongs = [](unsigned char letter) {
    return std::isalnum(letter) != 0 ||
           std::string_view("_:<>,* -").find(static_cast<char>(letter)) != std::string_view::npos;
  };
  return kernel.ends_with('>') && std::ranges::all_of(kernel, belongs);
}

bool hasKernel(const ptx::Module& module, const std::string& kernel) {
  try {
    findKernel(module, kernel);
    return true;
  } catch (const InputError&) {
    return false;
  }
}

}  // namespace

LoadedFile loadFileWith(const std::string& kernel, const std::string& path, const cuda::CompileOptions& options) {
  LoadedFile plain = loadFile(path, options);
  if (!isCudaSource(path) || !namesAnInstance(kernel) || hasKernel(*plain.module, kernel)) return plain;
  const DeferredSignals deferred;
  const TemporaryDirectory scratch;
  const std::string source = std::filesystem::absolute(path).lexically_normal();
  writeFile(scratch / "instance.cu", fmt::format("#include \"{}\"\nauto* warpcountInstance = &{};\n", source, kernel));
  try {
    LoadedFile instantiated = loadFile(scratch / "instance.cu", options);
    return hasKernel(*instantiated.module, kernel) ? instantiated : plain;
  } catch (const InputError&) {
    return plain;
  }
}

}  // namespace wc::engine
