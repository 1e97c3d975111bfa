#include "lessons/tiling/variants.hpp"

namespace wc::lessons {

engine::RunOptions Variant::roundingTwice() const {
  engine::RunOptions options;
  options.emulation.roundFmaTwice = true;
  if (stale) options.emulation.schedule.kind = exec::Schedule::Kind::stale;
  return options;
}

Variant naiveVariant() { return {"naive", kernels::naiveKernel(), counts::naiveClosedForm}; }

Variant tiledVariant(uint32_t tile) {
  return {"tiled", kernels::tiledKernel(tile), [tile](uint64_t n) { return counts::tiledClosedForm(n, tile); }};
}

Variant staleVariant(uint32_t tile) {
  return {"stale", kernels::staleKernel(tile), [tile](uint64_t n) { return counts::staleClosedForm(n, tile); }, true};
}

const std::vector<Variant>& tilingVariants() {
  static const std::vector variants = {naiveVariant(), tiledVariant(8), tiledVariant(16), staleVariant(8),
                                       staleVariant(16)};
  return variants;
}

const std::vector<Variant>& ladderRungs() {
  static const std::vector<Variant> rungs = {
      naiveVariant(),
      tiledVariant(16),
      {"volkov", kernels::volkovKernel(), counts::volkovClosedForm},
      {"registerTiles", kernels::registerTilesKernel(), counts::registerTilesClosedForm},
      {"vectorLoads", kernels::vectorLoadsKernel(), counts::vectorLoadsClosedForm},
      {"warpTiles", kernels::warpTilesKernel(), counts::warpTilesClosedForm}};
  return rungs;
}

}  // namespace wc::lessons
