// A 3 x 3 Gaussian blur of 8-bit pixels: its inputs, launches and reference.
#pragma once

#include <cstdint>
#include <vector>

#include "emulator/launch/launch.hpp"
#include "kernels/agreement.hpp"

namespace wc::kernels {

inline constexpr uint32_t blurPixelsPerThread = 16;

/// Of a buffer shaped (height, width). Made by two passes of (1 2 1), along the rows and then down the columns, so it
/// shares no method with the kernels.
std::vector<uint8_t> referenceBlur(const Buffer& image);
/// Only the exact image passes.
Agreement checkBlur(const Buffer& in, const Buffer& out);

enum class BlurKernel : uint8_t { bytes, quads, bytesConstant, quadsConstant, bytesRestrict };

Ptx blurPtx();
Launch blurOutline(BlurKernel kernel, uint32_t width, uint32_t height);
/// From random pixels in "in" to "out".
Launch blurLaunch(BlurKernel kernel, uint32_t width, uint32_t height, uint32_t seed = 1);

}  // namespace wc::kernels
