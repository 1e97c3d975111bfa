#include <string>
#include <vector>

#include "base/text.hpp"
#include "cuda_backend/toolkit.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/program.hpp"

namespace wc::test {
namespace {

struct Answer {
  std::string line;
  int status;
  std::vector<std::string> mentioned;
};

void checkAnswers(const std::vector<Answer>& answers, const std::vector<std::string>& environment = {}) {
  for (const Answer& answer : answers) {
    const std::vector<std::string_view> words = splitAt(answer.line, ' ');
    Command command = warpcountCommand({words.begin(), words.end()});
    command.directory = sourcePath("");
    command.environment = environment;
    const ProgramOutput output = runProgram(command);
    INFO(answer.line << '\n' << output.err);
    CHECK(output.status == answer.status);
    for (const std::string& text : answer.mentioned) CHECK_THAT(output.out + output.err, mentions(text));
  }
}

const std::string runTiled16 =
    "run kernels/ptx/tiling.ptx --kernel tiled16 --grid 4,4 --block 16,16 a=f32:64x64:1 b=f32:64x64:1 c=f32:64x64 64";

TEST_CASE("the occupancy command names the limit that binds") {
  checkAnswers(
      {{"occupancy --block 256 --registers 33", 0, {"75%, 6 blocks and 48 of 64 warps", "by registers"}},
       {"occupancy --block 16,16 --registers 32 --shared 40000 --gpu t4 --json -",
        0,
        {R"("blocksPerSm": 1,)", R"("warpsPerSm": 8,)", R"("fraction": 0.25,)", R"("limitedBy": "sharedMemory")"}},
       {"occupancy --block 800 --registers 80", 0, {"cannot launch, for want of registers"}},
       {"occupancy --block 32 --registers 8 --gpu counts/gpus/models/rtx4090.json", 0, {"by block slots"}},
       {"occupancy --block 0 --registers 8", 2, {"--block"}},
       {"occupancy --block 32", 2, {"--registers"}},
       {"occupancy --block 32 --registers 8 --gpu v100", 2, {"--gpu", "'v100'"}}});
}

TEST_CASE("without ptxas a run still has a roofline, and a bound on occupancy") {
  checkAnswers({{runTiled16,
                 0,
                 {"at most 100%", "Registers are unknown", "10.7 flops a byte of DRAM traffic",
                  "* ptxas merges the neighbouring shared loads of tiling.cu:"}},
                {runTiled16 + " --gpu a100 --no-predict --json -",
                 0,
                 {R"("registers": null)", R"("gbPerSecond": 1555.0)", R"("bytes": 147456)", R"("bytes": 49152)"}},
                {runTiled16 + " --gpu t4 --shared 70000", 2, {"the limit is 65536 bytes"}}},
               {"WARPCOUNT_CUDA_HOME=/nonexistent"});
}

TEST_CASE("ptxas gives a run its registers, and source is compiled for the model") {
  if (!findTool("nvcc")) return skip(Need::toolkit);
  // ptxas would refuse to build compute_80 for a T4.
  checkAnswers(
      {{"run docs/examples/transpose.cu --kernel tiled --gpu t4 --grid 2,2 --block 32,32 "
        "in=f32:64x64:iota out=f32:64x64 64",
        0,
        {"Tesla T4: 100%, 1 block", "a thread.", "transpose.cu:16: advice: A 32-way bank conflict"}}});
}

}  // namespace
}  // namespace wc::test
