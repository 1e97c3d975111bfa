// `warpcount occupancy`: how many blocks of a given size fit one SM, with no kernel at hand.
#include <algorithm>
#include <memory>
#include <optional>

#include <fmt/format.h>

#include "base/errors.hpp"
#include "base/files.hpp"
#include "frontends/cli/command.hpp"
#include "frontends/cli/common_options.hpp"
#include "report/result_json.hpp"
#include "report/text.hpp"

namespace wc::cli {
namespace {

struct OccupancyQuestion {
  counts::BlockNeeds needs;
  counts::GpuModel gpu = counts::loadGpuModel();
  std::optional<std::string> json;
};

/// N, or the X,Y[,Z] that `run` takes.
uint32_t parseBlockThreads(std::string_view text) {
  constexpr uint64_t most = 1 << 20;
  const Dim3 block = parseExtents(text);
  const uint64_t threads = std::max({block.x, block.y, block.z}) > most ? 0 : block.volume();
  if (threads == 0 || threads > most)
    throw InputError(fmt::format("'{}' is not a whole number from 1 to {}", text, most));
  return threads;
}

int answer(const OccupancyQuestion& question) {
  const counts::Occupancy occupancy = counts::occupancyOf(question.needs, question.gpu);
  if (isStandardOutput(question.json)) {
    fmt::print("{}", report::jsonTextOf(occupancy, question.gpu));
    return fine;
  }
  if (question.json) {
    checkOutputs({*question.json});
    writeFile(*question.json, report::jsonTextOf(occupancy, question.gpu));
  }
  fmt::print("{}", report::occupancyText(occupancy, question.gpu));
  return fine;
}

}  // namespace

Command occupancyCommand() {
  const auto question = std::make_shared<OccupancyQuestion>();
  counts::BlockNeeds& needs = question->needs;
  return {.name = "occupancy",
          .summary = "Say how many blocks fit one SM, and what stops more",
          .examples = {"warpcount occupancy --block 256 --registers 40 --shared 4096 --gpu a100"},
          .options = {{"--block", "N", "Threads in a block", into(needs.threads, parseBlockThreads), Option::once},
                      {"--registers", "N", "Registers for each thread, as `ptxas -v` gives them",
                       intoWhole(needs.registers, 0, 65535), Option::once},
                      {"--shared", "BYTES", "Shared memory for each block, static plus dynamic",
                       into(needs.sharedBytes, parseBytes)},
                      gpuOption(question->gpu),
                      jsonOption(question->json)},
          .run = [question] { return answer(*question); }};
}

}  // namespace wc::cli
