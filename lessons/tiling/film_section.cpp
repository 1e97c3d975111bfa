// The figures that an animation of tiling draws, all from accesses that the emulator observed.
#include <fmt/format.h>

#include "lessons/tiling/phase_recorder.hpp"
#include "lessons/tiling/sections.hpp"

namespace wc::lessons {
namespace {

constexpr uint32_t filmSize = 64, filmTile = 16;
constexpr Dim3 filmedWorkgroup = {1, 2, 0};

report::Json tileJson(const Phase::Tile& tile) {
  return {{"rows", {tile.rows.first, tile.rows.last}}, {"cols", {tile.columns.first, tile.columns.last}}};
}

report::Json filmSchedule(ProductBench& bench, const kernels::ProductKernel& kernel) {
  PhaseRecorder recorder(filmSize);
  engine::RunOptions options{.analyses = {&recorder}};
  options.emulation.threads = 1;
  options.emulation.workgroups = {uint64_t{filmedWorkgroup.y} * kernel.geometry(filmSize).grid.x + filmedWorkgroup.x,
                                  1};
  bench.emulate(kernel, options);

  report::Json schedule = report::Json::array();
  for (const Phase& phase : recorder.phases()) {
    schedule.push_back({{"phase", schedule.size()},
                        {"aTile", tileJson(phase.tiles.at("a"))},
                        {"bTile", tileJson(phase.tiles.at("b"))},
                        {"globalLoads", phase.counts.globalLoads},
                        {"sharedStores", phase.counts.sharedStores},
                        {"sharedLoads", phase.counts.sharedLoads},
                        {"fma", phase.counts.fma},
                        {"barriers", phase.counts.barriers}});
  }
  return schedule;
}

report::Json filmGrid(ProductBench& bench, const kernels::ProductKernel& kernel) {
  const engine::LaunchResult result = bench.emulate(kernel).result;
  return {{"n", filmSize},
          {"T", filmTile},
          {"workgroups", result.counts.workgroups},
          {"invocationsPerWorkgroup", result.geometry.block.volume()}};
}

report::Json filmIntensity(ProductBench& bench) {
  report::Json intensity, limits;
  for (const Variant& variant : tilingVariants()) {
    if (variant.isStale()) continue;
    const counts::Counts counts = bench.emulate(variant.kernel()).result.counts;
    intensity[variant.key()] = figure(intensityOf(counts));
    limits[variant.key()] = figure(ratio(counts.flops, counts.globalLoads * sizeof(float)));
  }
  intensity["limits"] = std::move(limits);
  return intensity;
}

}  // namespace

report::Json filmSection(Workshop& workshop, const TilingStudy& study) {
  report::Json trips, perElement, ratios;
  bool everyElementAlike = true;
  for (const SizeStudy& size : study.sizes) {
    for (report::Json* table : {&trips, &perElement, &ratios}) table->push_back(report::Json{{"n", size.n}});
    for (const VariantRun& run : size.correct()) {
      const std::string key = run.variant.key();
      const uint64_t loads = run.counts().globalLoads;
      trips.back()[key] = figure(ratio(loads, run.counts().globalStores));
      perElement.back()[key] = run.fetches.most;
      if (!run.variant.isNaive()) ratios.back()[key] = figure(ratio(loads, size.naive().counts().globalLoads));
      everyElementAlike = everyElementAlike && run.fetches.fewest == run.fetches.most;
    }
  }

  ProductBench bench(workshop, filmSize, workshop.settings().seed);
  const kernels::ProductKernel kernel = kernels::tiledKernel(filmTile);
  const std::string about = fmt::format(
      "Figures for an animation, taken from the accesses that the emulator observed. trips: global loads for each "
      "element "
      "of C. perElement: the loads of the most fetched element of A or B; everyElementAlike says that all others have "
      "as "
      "many. schedule follows workgroup (x {}, y {}) of `grid` through its phases, with the first and last row and "
      "column "
      "that it loads of A and of B. ratios: a kernel's global loads over the naive kernel's. intensity: flops for each "
      "global byte at n = {}; its limits leave out the stores, whose share vanishes as n grows.",
      filmedWorkgroup.x, filmedWorkgroup.y, filmSize);
  return {{"about", about},
          {"trips", std::move(trips)},
          {"perElement", std::move(perElement)},
          {"everyElementAlike", everyElementAlike},
          {"grid", filmGrid(bench, kernel)},
          {"schedule", filmSchedule(bench, kernel)},
          {"ratios", std::move(ratios)},
          {"intensity", filmIntensity(bench)},
          {"bytesPerFloat", bytesOf(bench.inputs().a.type)},
          {"replay", filmReplay(workshop, bench, filmTile, filmedWorkgroup)}};
}

}  // namespace wc::lessons
