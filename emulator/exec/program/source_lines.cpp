#include "emulator/exec/program/source_lines.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <mutex>
#include <optional>
#include <string_view>

#include "base/files.hpp"

namespace wc::exec {
namespace {

std::optional<Attribution> attribute(const ptx::Module& module, uint32_t location) {
  std::optional<Attribution> innermost;
  for (; location != ptx::none; location = module.locations[location].inlinedAt) {
    const ptx::Location& place = module.locations[location];
    // Line 0 marks code that the compiler made up or moved.
    if (place.line == 0 || place.file >= module.files.size()) continue;
    const std::string& file = module.files[place.file];
    if (!isToolkitHeader(file)) return Attribution{{file, place.line}, false};
    if (!innermost) innermost = Attribution{{file, place.line}, true};
  }
  return innermost;
}

/// The folder tells, if it is on this machine. For PTX from another, only the names that toolkits use can.
bool isToolkitFolder(const std::string& folder) {
  if (isDirectory(folder))
    return isFile(folder + "cuda_runtime_api.h") || isFile(folder + "crt/host_defines.h") ||
           isFile(folder + "nv/target");
  const auto has = [&](std::string_view part) { return folder.find(part) != std::string::npos; };
  return folder.starts_with("/usr/local/cuda") || folder.ends_with("/bin/../include/") ||
         has("/targets/x86_64-linux/") || has("/targets/sbsa-linux/") || has("/targets/aarch64-linux/") ||
         has("/site-packages/nvidia/");
}

/// What the Python frameworks inline into their users' kernels.
bool isFrameworkLibrary(std::string_view path) {
  constexpr std::array<std::string_view, 6> parts = {"/triton/language/",         "/triton/experimental/gluon/",
                                                     "/torch/_inductor/runtime/", "/torch/include/",
                                                     "/numba_cuda/numba/",        "-packages/numba/"};
  return std::ranges::any_of(parts, [&](std::string_view part) { return path.find(part) != std::string_view::npos; });
}

}  // namespace

bool isToolkitHeader(std::string_view path) {
  if (isFrameworkLibrary(path)) return true;
  if (path.ends_with(".py")) return false;
  if (path.starts_with("/usr/include/") || path.starts_with("/usr/lib/")) return true;
  constexpr std::string_view include = "/include/";
  static std::mutex mutex;
  static std::map<std::string, bool, std::less<>> known;
  for (size_t at = path.find(include); at != std::string_view::npos; at = path.find(include, at + 1)) {
    const std::string_view folder = path.substr(0, at + include.size());
    const std::lock_guard lock(mutex);
    auto entry = known.find(folder);
    if (entry == known.end()) entry = known.emplace(folder, isToolkitFolder(std::string(folder))).first;
    if (entry->second) return true;
  }
  return false;
}

std::vector<Attribution> attributeInstructions(const ptx::Module& module, const ptx::Function& function) {
  std::vector<Attribution> attributions;
  attributions.reserve(function.instructions.size());
  std::optional<Attribution> latest;
  uint32_t latestLocation = ptx::none;
  for (const ptx::Instruction& instruction : function.instructions) {
    if (instruction.location != latestLocation) {
      latestLocation = instruction.location;
      if (auto found = attribute(module, latestLocation)) {
        // What comes before a function's first line, such as its stack frame, belongs to that line.
        if (!latest) std::fill(attributions.begin(), attributions.end(), *found);
        latest = std::move(found);
      }
    }
    // The math library's functions carry no lines even when their callers do.
    attributions.push_back(
        latest ? *latest : Attribution{{module.source.name, instruction.position.line}, !module.files.empty()});
  }
  return attributions;
}

}  // namespace wc::exec
