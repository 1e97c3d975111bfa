// The mean over the first axis of a float32 tensor (R, B, D): its inputs, launches and float64 reference.
#pragma once

#include <cstdint>
#include <span>

#include "emulator/launch/launch.hpp"
#include "kernels/agreement.hpp"

namespace wc::kernels {

/// Extents, and strides in elements. The kernels take it as it is, and index with `int`.
struct MeanLayout {
  uint32_t depth = 0, rows = 0, columns = 0;  ///< R, B and D.
  uint32_t depthStride = 0, rowStride = 0, columnStride = 0;

  static MeanLayout contiguous(uint32_t r, uint32_t b, uint32_t d) { return {r, b, d, b * d, d, 1}; }
  /// Stored as (R, D, B), like PyTorch's `x.transpose(1, 2)`.
  static MeanLayout transposed(uint32_t r, uint32_t b, uint32_t d) { return {r, b, d, b * d, 1, b}; }

  uint64_t outputs() const { return uint64_t{rows} * columns; }
  uint64_t offsetOf(uint64_t r, uint64_t b, uint64_t d) const {
    return r * depthStride + b * rowStride + d * columnStride;
  }
  /// Up to and including the last element.
  uint64_t storedElements() const {
    return depth * outputs() == 0 ? 0 : offsetOf(depth - 1, rows - 1, columns - 1) + 1;
  }
};

/// An output passes within gamma_R times the mean of the magnitudes. With R = 0 only NaN passes.
Agreement checkMean(const MeanLayout& layout, std::span<const float> x, std::span<const float> out);

struct MeanKernel {
  enum class Mapping : uint8_t {
    flat,    ///< A thread for each output, in the output's order.
    alongB,  ///< Two-dimensional blocks, with x along B.
    alongD,
    quads,  ///< As flat, with a thread for four neighbours along D.
  };

  Mapping mapping = Mapping::flat;
  Dim3 block;

  static Ptx ptx();
  Launch outline(const MeanLayout& layout) const;
  /// From "x" to "out". The input is uniform in [-1, 1), and drawn in the order of (r, b, d), so that every layout
  /// holds the same tensor. Its gaps hold NaN.
  Launch launch(const MeanLayout& layout, uint32_t seed = 1) const;
};

}  // namespace wc::kernels
