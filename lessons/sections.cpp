#include "lessons/sections.hpp"

#include "lessons/prose.hpp"

namespace wc::lessons {
namespace {

Json gpuRow(const KernelRun& run) {
  Json row = run.deviceRow("name medianMs ok sameBitsAsEmulator matchesMemoryCounters counts whyBuildsDiffer");
  if (row["whyBuildsDiffer"].is_null()) row.erase("whyBuildsDiffer");
  return row;
}

}  // namespace

Json checkRow(const KernelRun& run) {
  return {{"name", run.name},
          {"ok", run.agreement.ok()},
          {"checked", run.agreement.checked},
          {"mismatches", run.agreement.mismatches},
          {"maxErr", run.agreement.maxErr},
          {"matchesClosedForm", orNull(run.matchesClosedForm())}};
}

Json launchRow(const KernelRun& run) {
  const auto extents = [](const Dim3& size) { return Json::array({size.x, size.y, size.z}); };
  return merged(checkRow(run), {{"kernel", run.emulation->kernel},
                                {"grid", extents(run.emulation->geometry.grid)},
                                {"block", extents(run.emulation->geometry.block)},
                                {"counts", report::toJson(run.counts())}});
}

Json deviceSummary(const GpuSource& gpu, const KernelRuns& counted, const KernelRuns& checked,
                   const std::string& conclusion) {
  PassCount right, sameBits, counters;
  for (const KernelRuns* group : {&counted, &checked}) {
    for (const KernelRun& run : *group) {
      right.add(run.passedOnGpu());
      sameBits.add(run.sameBits);
      counters.add(run.matchesMemoryCounters());
    }
  }
  const Json checks = {{"launches", right.total}, {"ok", right.passed}, {"sameBitsAsEmulator", sameBits.passed}};
  const Json profiled = {{"equal", counters.passed}, {"profiled", counters.total}};
  const std::string verdict =
      paragraph({gpu.provenance(), right.total > 0 ? commonProse("device.outputs", checks) : "",
                 counters.total > 0 ? commonProse("device.counters", profiled) : "", conclusion});
  return merged(gpu.heading(), {{"about", commonProse("device.about")},
                                {"verdict", verdict},
                                {"rows", listOf(counted, gpuRow)},
                                {"checks", checks}});
}

}  // namespace wc::lessons
