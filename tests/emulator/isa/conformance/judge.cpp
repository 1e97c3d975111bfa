#include "tests/emulator/isa/conformance/judge.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <numbers>

#include <fmt/core.h>

#include "emulator/isa/rounding.hpp"
#include "emulator/isa/scalar.hpp"
#include "tests/emulator/isa/conformance/operands.hpp"

namespace wc::test {
namespace {

/// How far from `result` the instruction may be for the source `a`. Our own results are correctly rounded, or all
/// but, so they stand in for the true ones.
double allowedError(std::string_view code, const std::string& type, double a, double result) {
  const double size = std::max(std::fabs(result), type == "f64" ? 0x1p-1022 : type == "f32" ? 0x1p-126 : 0x1p-14);
  if (type.starts_with("bf16"))
    return code.starts_with("tanh") ? 0x1p-8 : std::max(std::fabs(result), 0x1p-126) * 0x1p-7;
  if (type.starts_with("f16")) return code.starts_with("tanh") ? std::exp2(-10.987) : size * std::exp2(-9.9);
  // For f64 the manual gives no bound: one unit in the last of 20 or of 52 bits.
  if (type == "f64") return size * (code.find(".ftz") != std::string_view::npos ? 0x1p-20 : 0x1p-52);
  if (code.starts_with("sin") || code.starts_with("cos")) {
    const double halfTurns = std::fabs(a) / std::numbers::pi;
    return halfTurns <= 2 ? std::exp2(-20.5) : halfTurns <= 100 ? std::exp2(-14.7) : 2;
  }
  if (code.starts_with("lg2")) return 0x1p-22 * (a > 0.5 && a < 2 ? 1 : size);
  if (code.starts_with("tanh")) return size * 0x1p-11;
  if (code.starts_with("rsqrt")) return size * std::exp2(-22.9);
  return size * (code.starts_with("div") || code.starts_with("ex2") ? 0x1p-22 : 0x1p-23);
}

bool withinBounds(const Case& testCase, uint64_t source, uint64_t ours, uint64_t theirs) {
  const std::string& type = testCase.results[0].kind;
  const auto elementWithinBounds = [&](int shift) {
    const auto valueOf = [&](uint64_t bits) -> double {
      if (type == "f64") return isa::fromBits<double>(bits);
      if (type.starts_with("bf16")) return isa::fromBfloat(uint16_t(bits >> shift));
      return type == "f32" ? isa::fromBits<float>(bits) : isa::fromHalf(uint16_t(bits >> shift));
    };
    const double x = valueOf(ours), y = valueOf(theirs);
    if (x == y) return std::signbit(x) == std::signbit(y);
    if (!std::isfinite(x) || !std::isfinite(y)) return std::isnan(x) && std::isnan(y);
    return std::fabs(x - y) <= allowedError(testCase.code, type, valueOf(source), x);
  };
  return elementWithinBounds(0) && (!type.ends_with("x2") || elementWithinBounds(16));
}

}  // namespace

std::string disagreement(const Case& testCase, const Outcome& outcome, const std::string& answer) {
  if (answer.size() != outcome.size() * sizeof(uint64_t)) {
    return answer == digestOfOutcome(outcome) ? "" : testCase.name + "\n  differs from the GPU's digest\n";
  }
  for (size_t i = 0; i < outcome.size(); ++i) {
    const uint32_t trial = i % trialCount;
    uint64_t theirs = 0;
    std::memcpy(&theirs, &answer[i * sizeof theirs], sizeof theirs);
    if (outcome[i] == theirs) continue;
    if (testCase.isApproximate() && withinBounds(testCase, sourceOf(testCase, 0, trial), outcome[i], theirs)) continue;

    std::string text = fmt::format("{}\n  in trial {}, {} is {:#x} but the GPU's is {:#x}", testCase.name, trial,
                                   testCase.results[i / trialCount].name, outcome[i], theirs);
    for (size_t source = 0; source < testCase.sources.size(); ++source) {
      text += fmt::format(", {} = {:#x}", testCase.sources[source].name, sourceOf(testCase, source, trial));
    }
    return text + '\n';
  }
  return "";
}

}  // namespace wc::test
