#include "frontends/cudart/selection.hpp"

#include <algorithm>

#include <fnmatch.h>

#include "engine/results/result.hpp"

namespace wc::cudart {
namespace {

/// "ns::tiled<16>" also answers to "tiled<16>", "ns::tiled", "tiled" and its mangled name.
bool answersTo(const std::string& entry, const std::string& pattern) {
  const std::string full = engine::sourceNameOf(entry), plain = full.substr(0, full.find('<'));
  const size_t scope = plain.rfind("::"), start = scope == std::string::npos ? 0 : scope + 2;
  const auto names = {entry, full, plain, full.substr(start), plain.substr(start)};
  return std::any_of(names.begin(), names.end(), [&](const std::string& name) {
    return name == pattern || fnmatch(pattern.c_str(), name.c_str(), 0) == 0;
  });
}

/// A pattern that is no kernel's whole name stands for those that hold it.
bool matchesPattern(const Registry& registry, const std::string& entry, const std::string& pattern) {
  if (pattern.empty() || answersTo(entry, pattern)) return true;
  return engine::sourceNameOf(entry).find(pattern) != std::string::npos &&
         std::none_of(registry.kernels().begin(), registry.kernels().end(),
                      [&](const auto& other) { return answersTo(other.second.entry, pattern); });
}

}  // namespace

bool selectsNextLaunch(Runtime& runtime, Kernel& kernel) {
  const engine::Settings& settings = runtime.parent.settings();
  if (!kernel.matchesPattern)
    kernel.matchesPattern = matchesPattern(runtime.registry, kernel.entry, settings.kernelPattern);
  if (!*kernel.matchesPattern) return false;
  const uint64_t number = runtime.matchingLaunches++;
  return number >= settings.firstLaunch && number - settings.firstLaunch < settings.launchCount;
}

}  // namespace wc::cudart
