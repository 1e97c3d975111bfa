// Topic 1: occupancy. It is arithmetic on the SM's limits, so no kernel can count it.
#include <algorithm>

#include <fmt/format.h>

#include "counts/gpus/occupancy.hpp"
#include "lessons/architecture/exam.hpp"
#include "lessons/figures.hpp"

namespace wc::lessons {
namespace {

/// The question leaves the limit on warps for its next part.
void answerBlockLimits(Exam& exam, const counts::Occupancy& occupancy) {
  std::vector<counts::BlockLimit> limits = occupancy.limits;
  std::erase_if(limits, [](const counts::BlockLimit& limit) { return limit.resource == counts::Resource::warps; });
  const auto fewer = [](const counts::BlockLimit& left, const counts::BlockLimit& right) {
    return left.blocks < right.blocks;
  };
  const counts::BlockLimit tightest = *std::min_element(limits.begin(), limits.end(), fewer);

  report::Json allowed;
  std::vector<std::string> phrases;
  phrases.reserve(limits.size());
  for (const counts::BlockLimit& limit : limits) {
    allowed[std::string(counts::keyOf(limit.resource))] = limit.blocks;
    phrases.push_back(fmt::format("{} by {}", limit.blocks, nameOf(limit.resource)));
  }
  const counts::GpuModel& gpu = exam.gpu();
  const counts::BlockNeeds& needs = occupancy.needs;
  exam.write("1a",
             {fmt::format("An SM holds {} registers, {} bytes of shared memory, {} threads and {} blocks. A block "
                          "has {} threads of {} registers, and {} shared bytes. How many does each limit allow?",
                          grouped(gpu.registersPerSm), grouped(gpu.sharedBytesPerSm), grouped(gpu.threadsPerSm),
                          gpu.blocksPerSm, needs.threads, needs.registers.value_or(0), grouped(needs.sharedBytes)),
              fmt::format("{}. Of these, the limit on {} binds.", listed(phrases), nameOf(tightest.resource)),
              {{"blocksAllowed", allowed}, {"limitedBy", counts::keyOf(tightest.resource)}}});
}

void answerWarpLimit(Exam& exam, const counts::Occupancy& occupancy) {
  exam.write("1b",
             {fmt::format("The SM also holds at most {} warps. What is the occupancy?", occupancy.mostWarpsPerSm),
              fmt::format("{} blocks fit, which is {} warps and {}. The limit on {} binds.", occupancy.blocksPerSm,
                          occupancy.warpsPerSm, percent(occupancy.fraction()), nameOf(occupancy.limitedBy)),
              {{"blocksPerSm", occupancy.blocksPerSm},
               {"warpsPerSm", occupancy.warpsPerSm},
               {"fraction", figure(occupancy.fraction())},
               {"limitedBy", counts::keyOf(occupancy.limitedBy)}}});
}

/// Little's law: to issue in every cycle, as many loads must be in flight as one of them takes cycles.
void answerLatency(Exam& exam, const counts::Occupancy& occupancy) {
  constexpr uint32_t latencyCycles = 400;
  const bool hidden = occupancy.warpsPerSm >= latencyCycles;
  exam.write("1c", {fmt::format("A load takes {} cycles, the SM issues one instruction a cycle, and each warp has one "
                                "load in flight. Is the latency hidden?",
                                latencyCycles),
                    fmt::format("{}: that takes {} warps, and there are {}.", hidden ? "Yes" : "No", latencyCycles,
                                occupancy.warpsPerSm),
                    {{"warps", occupancy.warpsPerSm}, {"warpsNeeded", latencyCycles}, {"hidden", hidden}}});
}

}  // namespace

void answerOccupancy(Exam& exam) {
  const counts::Occupancy occupancy =
      counts::occupancyOf({.threads = 256, .registers = 40, .sharedBytes = 4096}, exam.gpu());
  answerBlockLimits(exam, occupancy);
  answerWarpLimit(exam, occupancy);
  answerLatency(exam, occupancy);
}

}  // namespace wc::lessons
