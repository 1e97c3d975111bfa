#include "kernels/tensor_product.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "kernels/launches.hpp"
#include "kernels/sources.hpp"

namespace wc::kernels {
namespace {

/// Only for zero and for values that are normal, and exact, in FP16.
uint16_t exactHalf(float value) {
  constexpr uint32_t droppedBits = 23 - 10, biasChange = (127 - 15) << 10;
  if (value == 0) return 0;
  const uint32_t magnitude = (std::bit_cast<uint32_t>(std::abs(value)) >> droppedBits) - biasChange;
  return static_cast<uint16_t>(magnitude | (value < 0 ? 0x8000U : 0U));
}

Buffer asHalves(const Buffer& matrix) {
  Buffer halves = zeroedInput(matrix.name, ElementType::f16, matrix.shape);
  const std::span<const float> values = matrix.as<float>();
  std::transform(values.begin(), values.end(), halves.as<uint16_t>().begin(), exactHalf);
  return halves;
}

}  // namespace

ProductInputs coarseProductInputs(uint32_t n, uint32_t seed) {
  ProductInputs inputs = ProductInputs::random(n, seed);
  for (Buffer* matrix : {&inputs.a, &inputs.b}) {
    for (float& value : matrix->as<float>()) value = std::round(value * 8) / 8;
  }
  return inputs;
}

Ptx tensorProductPtx() { return builtInPtx("tensor_product"); }

Launch tensorProductLaunch(const ProductInputs& coarse) {
  constexpr uint32_t side = 16;
  const uint32_t n = coarse.n;
  return {"tensorProduct",
          {{n / side, n / side}, {lanesPerWarp}},
          {asHalves(coarse.a), asHalves(coarse.b), Buffer::unwritten("c", ElementType::f32, {n, n}), Scalar::of(n)}};
}

}  // namespace wc::kernels
