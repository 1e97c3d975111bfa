// The tiling lesson: a matrix product from the naive kernel up to cuBLAS.
#include "base/embedded.hpp"
#include "lessons/lesson.hpp"
#include "lessons/tiling/sections.hpp"

namespace wc::lessons {

EmbeddedFiles proseFiles();

namespace {

Json composeTiling(Session& session) {
  const Settings& settings = session.settings();
  const TilingResults results = runTiling(session, settings.sizes == tilingLesson().defaultSizes);
  // The only figures in the lesson that no run gives.
  const Json claims = Json::parse(findEmbedded(proseFiles(), "tiling_sources.json")->text);
  return {{"sources", merged({{"about", tilingProse("sources.about")}}, claims)},
          {"counts", countsSection(results)},
          {"correctness", correctnessSection(results, settings.seed)},
          {"controls", controlsSection(session)},
          {"film", filmSection(session, results)},
          {"lab", labSection(results)},
          {"speed", speedSection(session, results)},
          {"device", deviceSection(session.gpu(), results)},
          {"ladder", ladderSection(session.gpu(), results)}};
}

}  // namespace

Lesson tilingLesson() {
  return {
      .name = "tiling",
      .kernelFile = "tiling",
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
