// The kernels in kernels/, with what their comments say of them. See twins.cuh.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "engine/run.hpp"
#include "tests/corpus/cases/corpus.hpp"

namespace wc::test {

struct Twins {
  struct Expected {
    std::string summary, words;
  };

  std::string file, kernel;
  Geometry geometry;
  std::vector<std::string> arguments;
  std::vector<Expected> expected;

  /// Leaves the buffers in `launch`, if one is given.
  LaunchResult run(bool buggy, const EmulationOptions& options = {}, CorpusBuild build = CorpusBuild::lineinfo,
                   Launch* launch = nullptr) const;
};

const std::vector<Twins>& allTwins();
const Twins& twinsNamed(std::string_view kernel);

/// "error shared-race 12 14"
std::string summaryOf(const Finding& finding);
/// Sorted.
std::vector<std::string> summariesOf(std::span<const Finding> findings);
/// All that the findings hold, to compare or to print.
std::string fullTextOf(std::span<const Finding> findings);

}  // namespace wc::test
