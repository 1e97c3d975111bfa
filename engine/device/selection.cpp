#include "engine/device/selection.hpp"

#include <algorithm>

#include <fnmatch.h>

namespace wc::engine {
namespace {

/// "ns::tiled<16>" also answers to "tiled<16>", "ns::tiled", "tiled" and its mangled name.
bool answersTo(const Kernel& kernel, const std::string& pattern) {
  const std::string &full = kernel.name(), plain = full.substr(0, full.find('<'));
  const size_t scope = plain.rfind("::"), start = scope == std::string::npos ? 0 : scope + 2;
  const auto names = {kernel.entry(), full, plain, full.substr(start), plain.substr(start)};
  return std::any_of(names.begin(), names.end(), [&](const std::string& name) {
    return name == pattern || fnmatch(pattern.c_str(), name.c_str(), 0) == 0;
  });
}

/// A pattern that is no kernel's whole name stands for those that hold it.
bool matchesPattern(const Kernel& kernel, const std::deque<Kernel>& all, const std::string& pattern) {
  if (pattern.empty() || answersTo(kernel, pattern)) return true;
  return kernel.name().find(pattern) != std::string::npos &&
         std::none_of(all.begin(), all.end(), [&](const Kernel& other) { return answersTo(other, pattern); });
}

}  // namespace

bool LaunchSelection::takesNext(const Kernel& kernel, const std::deque<Kernel>& all, const DeviceOptions& options) {
  if (!matches.contains(&kernel)) matches[&kernel] = matchesPattern(kernel, all, options.kernelPattern);
  if (!matches[&kernel]) return false;
  const uint64_t number = matchingLaunches++;
  return number >= options.launches.first && number - options.launches.first < options.launches.count;
}

}  // namespace wc::engine
