#include "lessons/tiling/tiling.hpp"

#include "kernels/sources.hpp"
#include "lessons/tiling/sections.hpp"

namespace wc::lessons {
namespace {

report::Json composeTiling(Workshop& workshop) {
  const Settings& settings = workshop.settings();
  const TilingStudy study = studyTiling(workshop, settings.sizes == tilingLesson().defaultSizes);
  const kernels::KernelSource source = kernels::builtInSource("tiling");
  return {
      {"about",
       "Tiling a matrix product. `warpcount lesson` writes this file, so edits to it are lost. Counts and errors "
       "come from running the kernels' PTX in the emulator. GPU times and counters are under `device` and `ladder`, "
       "and come from the GPU that `device` names. Figures under `sources` are other people's."},
      {"sourceSha256", source.sha256},
      {"sourceFile", source.path},
      {"sources", sourcesSection()},
      {"counts", countsSection(study)},
      {"correctness", correctnessSection(study, settings.seed)},
      {"controls", controlsSection(workshop)},
      {"film", filmSection(workshop, study)},
      {"lab", labSection(study)},
      {"speed", speedSection(workshop, study)},
      {"device", deviceSection(workshop.gpu(), study)},
      {"ladder", ladderSection(workshop.gpu(), study)}};
}

}  // namespace

Lesson tilingLesson() {
  return {
      .name = "tiling",
      .compose = composeTiling,
      .defaultSizes = {64, 128, 256, 512, 1024},
      .largestSize = 4096,
      .timedPaths = {"speed.slice.msPerWorkgroup", "speed.slice.workgroupsPer40ms", "speed.runs.msReference",
                     "speed.runs.*[0-9]", "speed.fillSeconds"},
      .gpuPaths = {"ladder.rows.*.measured*", "ladder.rows.medianMs", "ladder.rows.gflops",
                   "ladder.rows.fractionOfCublas", "ladder.rows.ok", "ladder.rows.mismatches",
                   "ladder.rows.rowsChecked", "ladder.rows.sameBitsAsEmulator", "ladder.rows.matchesCounters",
                   "ladder.rows.whyBuildsDiffer", "ladder.cublas", "ladder.checks", "ladder.limits", "ladder.verdict"}};
}

}  // namespace wc::lessons
