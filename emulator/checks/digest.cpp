#include "emulator/checks/digest.hpp"

#include <array>
#include <cstring>

namespace wc::checks {
namespace {

constexpr std::array<uint32_t, exec::maxLanes> digestKeys = [] {
  std::array<uint32_t, exec::maxLanes> keys{};
  for (uint32_t lane = 0; lane < exec::maxLanes; ++lane) keys[lane] = foldIn(lane, ~uint64_t{0}) >> 32 | 1;
  return keys;
}();

template <class Word>
uint64_t keyedSum(const std::byte* first, ptrdiff_t stride, uint32_t lanes) {
  uint64_t sum = 0;
  for (ptrdiff_t lane = 0; lane < lanes; ++lane) {
    Word word = 0;
    std::memcpy(&word, first + lane * stride, sizeof word);
    sum += uint64_t{word} * digestKeys[lane];
  }
  return sum;
}

uint64_t keyedSumOfWords(const std::byte* first, ptrdiff_t stride, uint32_t lanes, uint32_t elementBytes) {
  if (elementBytes == 1) return keyedSum<uint8_t>(first, stride, lanes);
  if (elementBytes == 2) return keyedSum<uint16_t>(first, stride, lanes);
  // With a constant stride the loop is vectorized.
  return stride == 4 ? keyedSum<uint32_t>(first, 4, lanes) : keyedSum<uint32_t>(first, stride, lanes);
}

}  // namespace

uint32_t digestOf(const LaneValues& values, Accessor store) {
  const uint32_t elementBytes = store.elements == 1 ? store.bytes : store.bytes / store.elements;
  uint64_t digest = 0;
  for (uint32_t element = 0; element < store.elements; ++element) {
    for (uint32_t byte = 0; byte < elementBytes; byte += 4) {
      const std::byte* first = values.first + element * values.elementStride + byte;
      digest = foldIn(digest, keyedSumOfWords(first, values.laneStride, values.lanes, elementBytes));
    }
  }
  return digest >> 32;
}

}  // namespace wc::checks
