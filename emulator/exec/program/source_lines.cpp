#include "emulator/exec/program/source_lines.hpp"

#include <algorithm>
#include <array>
#include <optional>
#include <string_view>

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

}  // namespace

/// nvcc names its own headers through its bin/ folder. The other marks cover distributions, conda and pip.
bool isToolkitHeader(std::string_view path) {
  constexpr std::array<std::string_view, 3> prefixes = {"/usr/include/", "/usr/lib/", "/usr/local/cuda"};
  constexpr std::array<std::string_view, 4> parts = {"/bin/../", "-linux/include/", "/include/cccl/",
                                                     "/site-packages/nvidia/"};
  return std::any_of(prefixes.begin(), prefixes.end(), [&](auto prefix) { return path.starts_with(prefix); }) ||
         std::any_of(parts.begin(), parts.end(), [&](auto part) { return path.find(part) != std::string_view::npos; });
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
