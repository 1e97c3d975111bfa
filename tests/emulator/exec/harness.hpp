// Runs small PTX kernels, in every way that must give the same answer.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "engine/run.hpp"

namespace wc::test {

/// A kernel `k(u32* out, const u32* in)` around `body`, which finds the two in %out and %in, the thread's index in its
/// block in %t and in the grid in %g, its own word of `out` in %own, and %r, %d, %f and %p declared. `before` goes at
/// module scope.
std::string kernelWith(const std::string& body, const std::string& before = "");

struct Ran {
  LaunchResult result;
  std::vector<uint32_t> out;
};

struct Shape {
  uint32_t blocks = 1;
  Dim3 block = {64};
  uint32_t wordsPerThread = 1;
};

/// `out` starts as zeros. `in` has 4,096 scrambled words. Race checks are off.
Ran runPtx(const std::string& ptx, Shape shape = {}, const EmulationOptions& options = {});

/// The reference path first; then every SIMD level, and 2 and 5 threads.
std::vector<EmulationOptions> everyPath();
std::string describe(const EmulationOptions& options);

/// Runs on every path, requires that output, counts and findings agree, and returns them.
Ran runEveryWay(const std::string& ptx, Shape shape = {});

}  // namespace wc::test
