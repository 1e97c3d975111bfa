#include "engine/arrays/comparison.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "engine/arrays/elements.hpp"

namespace wc::engine {
namespace {

Tolerance defaultTolerance(ElementType type) {
  if (type == ElementType::bf16) return {2e-2, 1e-2};
  if (type == ElementType::f16) return {2e-3, 1e-3};
  return isFloat(type) ? Tolerance{1e-4, 1e-5} : Tolerance{};  // An f64 may well hold what f32 instructions made.
}

Number roundedTo(ElementType type, Number value) {
  std::byte bytes[sizeof(uint64_t)];
  storeElement(type, bytes, value);
  return loadElement(type, bytes);
}

}  // namespace

Comparison compareBuffers(const Buffer& actual, const Buffer& reference, std::optional<Tolerance> tolerance) {
  Comparison comparison{.buffer = actual.name, .tolerance = tolerance, .elements = actual.elementCount()};
  const size_t width = bytesOf(actual.type);
  const bool sameType = actual.type == reference.type;
  const bool rounds = !sameType && isFloat(actual.type) && isFloat(reference.type);
  for (size_t i = 0; i < comparison.elements; ++i) {
    if (sameType && std::memcmp(&actual.bytes[i * width], &reference.bytes[i * width], width) == 0) continue;
    const Number value = elementOf(actual, i), exact = elementOf(reference, i);
    const Number wanted = rounds && fits(exact, actual.type) ? roundedTo(actual.type, exact) : exact;
    if (std::isnan(value) && std::isnan(wanted)) continue;

    const Number error = std::fabs(value - wanted);
    if (std::isfinite(error)) comparison.largestError = std::max(comparison.largestError, static_cast<double>(error));
    const bool isClose =
        tolerance && std::isfinite(error) && error <= tolerance->atol + tolerance->rtol * std::fabs(wanted);
    if (isClose || (tolerance && value == wanted)) continue;
    if (comparison.mismatches++ == 0) {
      comparison.firstMismatch = {elementName(actual, i), formatElement(actual.type, value),
                                  formatElement(reference.type, exact)};
    }
  }
  return comparison;
}

std::vector<Comparison> compareLaunches(const Launch& emulated, const Launch& onGpu, bool inexact,
                                        const ToleranceChoice& choice) {
  const std::vector<const Buffer*> ours = buffersOf(emulated), theirs = buffersOf(onGpu);
  std::vector<Comparison> comparisons;
  comparisons.reserve(ours.size());
  for (size_t i = 0; i < ours.size(); ++i) {
    const Tolerance tolerance = choice.over(defaultTolerance(ours[i]->type));
    comparisons.push_back(compareBuffers(*ours[i], *theirs[i], inexact ? std::optional(tolerance) : std::nullopt));
  }
  return comparisons;
}

}  // namespace wc::engine
