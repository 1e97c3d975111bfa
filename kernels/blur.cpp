#include "kernels/blur.hpp"

#include <array>

#include "kernels/built_in.hpp"
#include "kernels/random.hpp"

namespace wc::kernels {
namespace {

/// One pass of (1 2 1) along an axis of `length` points that lie `stride` apart. The ends repeat outward.
std::vector<uint16_t> smoothed(const std::vector<uint16_t>& values, size_t length, size_t stride) {
  std::vector<uint16_t> result(values.size());
  for (size_t index = 0; index < values.size(); ++index) {
    const size_t position = index / stride % length;
    const size_t before = position > 0 ? index - stride : index;
    const size_t after = position + 1 < length ? index + stride : index;
    result[index] = static_cast<uint16_t>(values[before] + 2 * values[index] + values[after]);
  }
  return result;
}

}  // namespace

std::vector<uint8_t> referenceBlur(const Buffer& image) {
  const size_t height = image.shape.at(0), width = image.shape.at(1);
  const std::span<const uint8_t> in = image.as<uint8_t>();
  const std::vector<uint16_t> sums = smoothed(smoothed({in.begin(), in.end()}, width, 1), height, width);
  std::vector<uint8_t> result(sums.size());
  for (size_t index = 0; index < sums.size(); ++index) result[index] = static_cast<uint8_t>(sums[index] / 16);
  return result;
}

Agreement checkBlur(const Buffer& in, const Buffer& out) {
  const std::vector<uint8_t> expected = referenceBlur(in);
  const std::span<const uint8_t> actual = out.as<uint8_t>();
  Agreement agreement;
  for (size_t index = 0; index < expected.size(); ++index) agreement.add(actual[index], expected[index], 0);
  return agreement;
}

Ptx blurPtx() { return builtInPtx("blur"); }

Launch blurOutline(BlurKernel kernel, uint32_t width, uint32_t height) {
  constexpr std::array entries = {"blurBytes", "blurQuads", "blurBytesConstant", "blurQuadsConstant",
                                  "blurBytesRestrict"};
  constexpr Dim3 block{32, 8};
  return {entries.at(static_cast<size_t>(kernel)),
          {{blocksFor(width, block.x * blurPixelsPerThread), blocksFor(height, block.y)}, block},
          {Buffer{"in", ElementType::u8, {height, width}}, outputOutline("out", ElementType::u8, {height, width}),
           Scalar::of(width), Scalar::of(height)}};
}

Launch blurLaunch(BlurKernel kernel, uint32_t width, uint32_t height, uint32_t seed) {
  Launch launch = allocated(blurOutline(kernel, width, height));
  Mulberry32 generator(seed);
  for (uint8_t& pixel : launch.buffer("in").as<uint8_t>()) pixel = static_cast<uint8_t>(generator.next() >> 24);
  return launch;
}

}  // namespace wc::kernels
