#include "tests/bench/bench.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "base/errors.hpp"

namespace wc::bench {

bool Request::wants(const std::string& name) const {
  return only.empty() || std::find(only.begin(), only.end(), name) != only.end();
}

std::string outputOf(const Command& command) {
  ProgramOutput output = runProgram(command);
  if (output.status != 0) throw Error(fmt::format("{} failed: {}", command.arguments.front(), output.err));
  return std::move(output.out);
}

double geometricMean(std::span<const double> values) {
  double logarithms = 0;
  for (const double value : values) logarithms += std::log(value);
  return std::exp(logarithms / static_cast<double>(values.size()));
}

}  // namespace wc::bench
