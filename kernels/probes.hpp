// Launches of the architecture lesson's small kernels, each with the output that it must give.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "emulator/launch/launch.hpp"
#include "kernels/agreement.hpp"

namespace wc::kernels {

struct Probe {
  Launch launch;  ///< From "in" to "out".
  std::vector<float> expected;

  static Ptx ptx();
  /// Only the exact values pass.
  Agreement check(std::span<const float> out) const;
};

/// One warp reads floats that lie `stride` apart. In shared memory that may be 0, 1 or 2.
Probe globalReadProbe(uint32_t stride);
Probe sharedReadProbe(uint32_t stride);

enum class TileLine : uint8_t { row, column };
/// One warp reads a line of a shared `[32][32]`, or of a `[32][33]` if `padded`.
Probe tileReadProbe(TileLine line, bool padded);

/// One warp, whose lanes run 10, 20, 5 or 5 multiply-adds as their key % 4 is 0, 1, 2 or 3. Takes 32 keys.
Probe branchProbe(std::span<const uint32_t> keys);

enum class Transpose : uint8_t { plain, staged, quads };
/// For n a multiple of 32, up to 4096.
Probe transposeProbe(Transpose method, uint32_t n);

}  // namespace wc::kernels
