#include "counts/closed_forms.hpp"

namespace wc::counts {
namespace {

uint64_t piecesToCover(uint64_t length, uint64_t piece) { return (length + piece - 1) / piece; }

/// How a product is cut up. Over the matrix's edge a kernel skips its global accesses and does all the rest.
struct Blocking {
  uint64_t rows, columns;            ///< Of C, for a workgroup.
  uint64_t depth;                    ///< Values of k in a phase.
  uint64_t patchRows, patchColumns;  ///< Of C, for a thread.
  uint64_t barriersPerPhase = 2;
  bool sharesB = true;
};

ClosedForm blockedProduct(uint64_t n, const Blocking& cut) {
  const uint64_t phases = piecesToCover(n, cut.rows) * piecesToCover(n, cut.columns) * piecesToCover(n, cut.depth);
  const uint64_t steps = phases * cut.depth;
  const uint64_t threads = (cut.rows / cut.patchRows) * (cut.columns / cut.patchColumns);
  return {.globalLoads = volkovWords(n, cut.rows, cut.columns),
          .globalStores = n * n,
          .sharedLoads = steps * threads * (cut.patchRows + (cut.sharesB ? cut.patchColumns : 0)),
          .sharedStores = steps * (cut.rows + (cut.sharesB ? cut.columns : 0)),
          .barriers = phases * cut.barriersPerPhase,
          .fma = steps * cut.rows * cut.columns};
}

}  // namespace

uint64_t volkovWords(uint64_t n, uint64_t rows, uint64_t columns) {
  return n * n * (piecesToCover(n, rows) + piecesToCover(n, columns));
}

ClosedForm naiveClosedForm(uint64_t n) {
  return {.globalLoads = 2 * n * n * n, .globalStores = n * n, .fma = n * n * n};
}

ClosedForm tiledClosedForm(uint64_t n, uint64_t tile) {
  return blockedProduct(n, {.rows = tile, .columns = tile, .depth = tile, .patchRows = 1, .patchColumns = 1});
}

ClosedForm staleClosedForm(uint64_t n, uint64_t tile) {
  ClosedForm form = tiledClosedForm(n, tile);
  form.barriers /= 2;
  return form;
}

ClosedForm volkovClosedForm(uint64_t n) {
  return blockedProduct(n,
                        {.rows = 16, .columns = 64, .depth = 16, .patchRows = 16, .patchColumns = 1, .sharesB = false});
}

ClosedForm registerTilesClosedForm(uint64_t n) {
  return blockedProduct(n, {.rows = 128, .columns = 128, .depth = 16, .patchRows = 8, .patchColumns = 8});
}

// The same elements move, in fewer requests.
ClosedForm vectorLoadsClosedForm(uint64_t n) { return registerTilesClosedForm(n); }

ClosedForm warpTilesClosedForm(uint64_t n) {
  return blockedProduct(
      n, {.rows = 128, .columns = 128, .depth = 8, .patchRows = 16, .patchColumns = 8, .barriersPerPhase = 1});
}

ClosedForm meanClosedForm(uint64_t depth, uint64_t outputs) {
  return {.globalLoads = depth * outputs, .globalStores = outputs};
}

ClosedForm blurClosedForm(uint64_t width, uint64_t height, bool quadStores, WeightLoads weightLoads) {
  constexpr uint64_t pixelsPerThread = 16, weights = 9;
  const uint64_t threads = piecesToCover(width, pixelsPerThread) * height;
  const uint64_t made = quadStores ? threads * pixelsPerThread : width * height;
  uint64_t loads = 6 * threads + 3 * made;  // Two columns to open the window, then one for each pixel.
  if (weightLoads == WeightLoads::perThread) loads += weights * threads;
  if (weightLoads == WeightLoads::perPixel) loads += weights * made;
  return {.globalLoads = loads, .globalStores = width * height};
}

}  // namespace wc::counts
