// What the built-in kernels must count, worked out on paper and exact at every size, ragged edges included.
// Nothing here looks at a kernel, so agreement with the emulator is evidence for both.
#pragma once

#include <cstdint>

namespace wc::counts {

/// Loads and stores are elements per thread, and barriers are per workgroup.
struct ClosedForm {
  uint64_t globalLoads = 0, globalStores = 0, sharedLoads = 0, sharedStores = 0, barriers = 0, fma = 0;

  bool operator==(const ClosedForm&) const = default;
};

/// Products of n x n matrices.
ClosedForm naiveClosedForm(uint64_t n);
ClosedForm tiledClosedForm(uint64_t n, uint64_t tile);
ClosedForm staleClosedForm(uint64_t n, uint64_t tile);
ClosedForm volkovClosedForm(uint64_t n);
ClosedForm registerTilesClosedForm(uint64_t n);
ClosedForm vectorLoadsClosedForm(uint64_t n);
ClosedForm warpTilesClosedForm(uint64_t n);

/// Volkov and Demmel's n^3 (1/rows + 1/columns): the words read when C is computed in blocks of `rows` x `columns`.
/// A ragged block counts as a whole one, since it too reads its rows of A and its columns of B.
uint64_t volkovWords(uint64_t n, uint64_t rows, uint64_t columns);

/// The mean over `depth` values for each of `outputs` results.
ClosedForm meanClosedForm(uint64_t depth, uint64_t outputs);

/// How often a blur loads its nine weights from global memory.
enum class WeightLoads : uint8_t { never, perThread, perPixel };

/// A 3 x 3 blur with 16 pixels a thread. With byte stores a thread stops at the end of its row. With quad stores it
/// makes all 16 pixels regardless.
ClosedForm blurClosedForm(uint64_t width, uint64_t height, bool quadStores, WeightLoads weightLoads);

}  // namespace wc::counts
