#include "lessons/tiling/rungs.hpp"

namespace wc::lessons {

const std::vector<LadderRung>& ladderRungs() {
  constexpr uint32_t tile = 16;
  static const std::vector<LadderRung> rungs = {
      {"naive", "A thread reads both operands of every multiply-add from global memory.", kernels::naiveKernel(tile),
       counts::naiveClosedForm},
      {"tiled", "A workgroup stages 16 x 16 tiles of A and B in shared memory.", kernels::tiledKernel(tile),
       [](uint64_t n) { return counts::tiledClosedForm(n, tile); }},
      {"volkov", "A thread keeps 16 elements of C in registers, so only one operand needs shared memory.",
       kernels::volkovKernel(), counts::volkovClosedForm},
      {"registerTiles", "A thread keeps 8 x 8 elements, so 16 shared loads feed 64 multiply-adds.",
       kernels::registerTilesKernel(), counts::registerTilesClosedForm},
      {"vectorLoads", "Data moves as float4, in a layout without bank conflicts.", kernels::vectorLoadsKernel(),
       counts::vectorLoadsClosedForm},
      {"warpTiles", "A warp owns 64 x 64 elements of C, and loads run a phase ahead into a second buffer.",
       kernels::warpTilesKernel(), counts::warpTilesClosedForm}};
  return rungs;
}

}  // namespace wc::lessons
