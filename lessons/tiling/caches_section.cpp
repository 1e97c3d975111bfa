// Where the kernels' global loads are served.
#include <algorithm>

#include "lessons/tiling/tiling.hpp"

namespace wc::lessons {
namespace {

Json cachesRow(const VariantRun& run) {
  const counts::MemoryTraffic& memory = run.emulation.value().estimate.value().memory;
  const uint64_t fromDram = std::min(memory.l2ReadSectors, memory.dramReadBytes / counts::sectorBytes);
  return {{"name", run.variant->label()},
          {"sectors", memory.l1ReadSectors},
          {"pastL1", memory.l2ReadSectors},
          {"fromL1", memory.l1ReadSectors - memory.l2ReadSectors},
          {"fromL2", memory.l2ReadSectors - fromDram},
          {"fromDram", fromDram}};
}

}  // namespace

Json cachesSection(const TilingResults& results) {
  const SizeResults& size = results.sizes.back();
  const Json rows = listOf(size.correct(), cachesRow), naive = cachesRow(size.naive());
  const Json values =
      merged(naive, {{"n", size.n},
                     {"l1Share", ratio(naive["fromL1"].get<uint64_t>(), naive["sectors"].get<uint64_t>())},
                     {"rows", rows}});
  return {{"about", tilingProse("caches.about", {{"gpu", counts::loadGpuModel().name}})},
          {"n", size.n},
          {"rows", rows},
          {"verdict", tilingProse("caches.verdict", values)}};
}

}  // namespace wc::lessons
