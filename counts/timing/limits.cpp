#include "counts/timing/limits.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace wc::counts {
namespace {

constexpr std::array<std::string_view, limitCount> limitKeys = {
    "dram",     "l2Reads",    "l2Writes", "atomics",     "loadPath", "constantCache", "issue",
    "float32",  "float64",    "float16",  "integer",     "multiply", "special",       "tensor",
    "barriers", "copyEngine", "latency",  "blockStarts", "launch",   "fewBlocks"};

/// Times add as their squares. If they simply added, nothing would overlap; if the largest won, all would.
double raised(double time) { return time > 0 ? time * time : 0; }
double rootOf(double power) { return power > 0 ? std::sqrt(power) : 0; }

PerLimit powersOf(const PerLimit& times) {
  const auto at = [&](Limit limit) { return times.values.begin() + static_cast<size_t>(limit); };
  const auto slowestPipe = std::max_element(at(Limit::issue), at(Limit::latency));
  PerLimit powers;
  for (auto time = at(Limit::dram); time <= at(Limit::latency); ++time) {
    if (time < at(Limit::issue) || time == slowestPipe || time == at(Limit::latency))
      powers.values[time - at(Limit::dram)] = raised(*time);
  }
  return powers;
}

double sumOf(const PerLimit& figures) { return std::accumulate(figures.values.begin(), figures.values.end(), 0.0); }

}  // namespace

std::string_view keyOf(Limit limit) { return limitKeys[static_cast<size_t>(limit)]; }

double combined(const PerLimit& times) { return rootOf(sumOf(powersOf(times))); }

PerLimit sharesOf(const PerLimit& times) {
  const PerLimit powers = powersOf(times);
  PerLimit shares;
  if (const double sum = sumOf(powers); sum > 0) shares.add(powers, 1 / sum);
  return shares;
}

double overlapped(double first, double second) { return rootOf(raised(first) + raised(second)); }

double remainderOf(double time, double first) { return rootOf(raised(time) - raised(first)); }

}  // namespace wc::counts
