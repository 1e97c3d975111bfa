#include "kernels/mean.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "kernels/built_in.hpp"
#include "kernels/random.hpp"

namespace wc::kernels {
namespace {

void drawTensor(const MeanLayout& layout, std::span<float> values, uint32_t seed) {
  std::ranges::fill(values, std::numeric_limits<float>::quiet_NaN());
  Mulberry32 generator(seed);
  for (uint32_t r = 0; r < layout.depth; ++r) {
    for (uint32_t b = 0; b < layout.rows; ++b) {
      for (uint32_t d = 0; d < layout.columns; ++d) {
        values[layout.offsetOf(r, b, d)] = static_cast<float>(generator.nextSigned());
      }
    }
  }
}

}  // namespace

Agreement checkMean(const MeanLayout& layout, std::span<const float> x, std::span<const float> out) {
  const double share = 1.0 / static_cast<double>(layout.depth);
  const double bound = roundingBound(layout.depth);  // R - 1 additions and a division.
  Agreement agreement;
  for (uint64_t index = 0; index < layout.outputs(); ++index) {
    double sum = 0, magnitude = 0;
    for (uint32_t r = 0; r < layout.depth; ++r) {
      const double value = x[layout.offsetOf(r, index / layout.columns, index % layout.columns)];
      sum += value;
      magnitude += std::abs(value);
    }
    agreement.add(out[index], sum * share, bound * magnitude * share);
  }
  return agreement;
}

Ptx MeanKernel::ptx() { return builtInPtx("mean"); }

Launch MeanKernel::outline(const MeanLayout& layout) const {
  const auto withGrid = [&](const char* entry, uint32_t across, uint32_t down) {
    return Launch{entry,
                  {{blocksFor(across, block.x), blocksFor(down, block.y)}, block},
                  {Buffer{"x", ElementType::f32, {layout.storedElements()}},
                   outputOutline("out", ElementType::f32, {layout.rows, layout.columns}), Scalar::of(layout)}};
  };
  switch (mapping) {
    case Mapping::alongB: return withGrid("meanAlongB", layout.rows, layout.columns);
    case Mapping::alongD: return withGrid("meanAlongD", layout.columns, layout.rows);
    case Mapping::quads: return withGrid("meanQuads", layout.rows * blocksFor(layout.columns, 4), 1);
    case Mapping::flat: break;
  }
  return withGrid("meanFlat", layout.rows * layout.columns, 1);
}

Launch MeanKernel::launch(const MeanLayout& layout, uint32_t seed) const {
  Launch result = allocated(outline(layout));
  drawTensor(layout, result.buffer("x").as<float>(), seed);
  return result;
}

}  // namespace wc::kernels
