// Topic 1: occupancy. It is arithmetic on the SM's limits, so no kernel can count it.
#include "counts/gpus/fit.hpp"
#include "lessons/architecture/exam.hpp"

namespace wc::lessons {
namespace {

/// The question leaves the limit on warps for its next part.
void answerBlockLimits(Exam& exam, const counts::Occupancy& occupancy) {
  counts::BlockLimit tightest{.blocks = UINT32_MAX};
  Json allowed, limits;
  for (const counts::BlockLimit& limit : occupancy.limits) {
    if (limit.resource == counts::Resource::warps) continue;
    if (limit.blocks < tightest.blocks) tightest = limit;
    allowed[std::string(counts::keyOf(limit.resource))] = limit.blocks;
    limits.push_back({{"blocks", limit.blocks}, {"resource", nameOf(limit.resource)}});
  }
  const Json given = {{"registersPerSm", exam.gpu.registersPerSm},
                      {"sharedBytesPerSm", exam.gpu.sharedBytesPerSm},
                      {"threadsPerSm", exam.gpu.threadsPerSm},
                      {"blocksPerSm", exam.gpu.blocksPerSm},
                      {"limits", limits},
                      {"resource", nameOf(tightest.resource)}};
  exam.write("1a", {"blockLimits",
                    merged(report::toJson(occupancy, exam.gpu), given),
                    {{"blocksAllowed", allowed}, {"limitedBy", counts::keyOf(tightest.resource)}}});
}

void answerWarpLimit(Exam& exam, const counts::Occupancy& occupancy) {
  const Json given = {{"mostWarps", occupancy.mostWarpsPerSm}, {"resource", nameOf(occupancy.limitedBy)}};
  const Json model = picked(report::toJson(occupancy, exam.gpu), "blocksPerSm warpsPerSm fraction limitedBy");
  exam.write("1b", {"warpLimit", given, model});
}

/// Little's law: to issue in every cycle, as many loads must be in flight as one of them takes cycles.
void answerLatency(Exam& exam, const counts::Occupancy& occupancy) {
  constexpr uint32_t latencyCycles = 400;
  const bool hidden = occupancy.warpsPerSm >= latencyCycles;
  const Json model = {{"warps", occupancy.warpsPerSm}, {"warpsNeeded", latencyCycles}, {"hidden", hidden}};
  exam.write("1c", {"latency", {{"cycles", latencyCycles}, {"reply", hidden ? "Yes" : "No"}}, model});
}

}  // namespace

void answerOccupancy(Exam& exam) {
  const counts::Occupancy occupancy =
      counts::occupancyOf({.threads = 256, .registers = 40, .sharedBytes = 4096}, exam.gpu);
  answerBlockLimits(exam, occupancy);
  answerWarpLimit(exam, occupancy);
  answerLatency(exam, occupancy);
}

}  // namespace wc::lessons
