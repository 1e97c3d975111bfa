#include "kernels/product.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include <fmt/format.h>

#include "base/errors.hpp"
#include "kernels/built_in.hpp"
#include "kernels/random.hpp"

namespace wc::kernels {
namespace {

Buffer randomMatrix(std::string name, uint32_t n, Mulberry32& generator) {
  Buffer matrix = zeroedInput(std::move(name), ElementType::f32, {n, n});
  generator.fill(matrix.as<float>());
  return matrix;
}

ProductKernel tilingKernel(std::string entry, uint32_t tile) {
  if (tile != 8 && tile != 16) throw InputError(fmt::format("the tile size must be 8 or 16, not {}", tile));
  return {"tiling", std::move(entry), {tile, tile}, tile, tile};
}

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
  std::ranges::transform(values, halves.as<uint16_t>().begin(), exactHalf);
  return halves;
}

}  // namespace

ProductInputs ProductInputs::random(uint32_t n, uint32_t seed) {
  if (n < 1 || n > largestProductSize) {
    throw InputError(fmt::format("the matrix size must be from 1 to {}, not {}", largestProductSize, n));
  }
  Mulberry32 generator(seed);
  return {n, randomMatrix("a", n, generator), randomMatrix("b", n, generator)};
}

Ptx ProductKernel::ptx() const { return builtInPtx(file); }

Geometry ProductKernel::geometry(uint32_t n) const { return {{blocksFor(n, columns), blocksFor(n, rows)}, block}; }

Launch ProductKernel::outline(uint32_t n) const {
  const Buffer a{"a", ElementType::f32, {n, n}}, b{"b", ElementType::f32, {n, n}};
  return {entry, geometry(n), {a, b, outputOutline("c", ElementType::f32, {n, n}), Scalar::of(n)}};
}

Launch ProductKernel::launch(const ProductInputs& inputs) const {
  Launch result = allocated(outline(inputs.n));
  result.buffer("a") = inputs.a;
  result.buffer("b") = inputs.b;
  return result;
}

ProductKernel naiveKernel(uint32_t tile) { return tilingKernel("naive", tile); }
ProductKernel tiledKernel(uint32_t tile) { return tilingKernel(fmt::format("tiled{}", tile), tile); }
ProductKernel staleKernel(uint32_t tile) { return tilingKernel(fmt::format("stale{}", tile), tile); }

ProductKernel volkovKernel() { return {"volkov", "volkov", {64}, 16, 64}; }
ProductKernel registerTilesKernel() { return {"register_tiles", "registerTiles", {256}, 128, 128}; }
ProductKernel vectorLoadsKernel() { return {"vector_loads", "vectorLoads", {256}, 128, 128}; }
ProductKernel warpTilesKernel() { return {"warp_tiles", "warpTiles", {128}, 128, 128}; }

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
