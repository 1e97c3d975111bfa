// The manual's product for Hopper: right as it stands, and caught with each mistake that is planted in it.
#include <algorithm>
#include <cmath>
#include <set>

#include <fmt/format.h>

#include "base/files.hpp"
#include "engine/arguments/arguments.hpp"
#include "engine/arguments/names.hpp"
#include "engine/arrays/elements.hpp"
#include "engine/run.hpp"
#include "report/finding_wording.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/program.hpp"

namespace wc::test {
namespace {

constexpr size_t productSize = 512;

struct PlantedMistake {
  std::string right, wrong;  ///< In `wrong`, {0} is a condition that holds only while this mistake is tried.
  FindingKind kind;
  std::string message;
  std::vector<std::string> lines;  ///< A piece of the line of each site.
};

const PlantedMistake plantedMistakes[] = {
    {"while (!ptx::mbarrier_try_wait_parity(&shared.full",
     "while (step >= {0} && !ptx::mbarrier_try_wait_parity(&shared.full",
     FindingKind::sharedRace,
     "a wgmma of",
     {"stage.a, a, atA", "describe(a)"}},
    {"step > 0 && thread < blocks) arriveInBlock(&shared.empty[(step - 1)",
     "step >= !{0} && thread < blocks) arriveInBlock(&shared.empty[(step - !{0})",
     FindingKind::sharedRace,
     "release the stage after that wait",
     {"describe(a)", "stage.b[half], b, atB"}},
    {"ptx::fence_proxy_async",
     "if (!{0}) ptx::fence_proxy_async",
     FindingKind::sharedRace,
     "no proxy fence",
     {"pair(0)", "c, at, shared.c"}},
    {"waitForProducts<0>",
     "if (!{0}) waitForProducts<0>",
     FindingKind::registerRace,
     "reads an accumulator",
     {"describe(a)", "__floats2bfloat162_rn"}},
    {"syncThreads(1,", "if (!{0}) syncThreads(1,", FindingKind::sharedRace, "a wgmma of", {"describe(a)", "pair(0)"}},
    {"syncCluster();  // The other block has",
     "{0} ? __syncthreads() : syncCluster();  //",
     FindingKind::sharedRace,
     "may not have started",
     {"stage.b[half], b, atB"}},
    {"syncCluster();  // The other block may",
     "if (!{0}) syncCluster();  //",
     FindingKind::sharedRace,
     "may have exited",
     {"(rank)"}},
    {"full, sizeof(Stage)",
     "full, sizeof(Stage) + 16 * {0}",
     FindingKind::deadlock,
     "expects 49,168 bytes, but whose copies bring 49,152",
     {"try_wait_parity(&shared.full"}}};

/// One build serves for all mistakes: a variable says which is made, and every line keeps its number.
class PlantedProduct {
 public:
  PlantedProduct() {
    std::string source = readFile(sourcePath("docs/examples/hopper_product.cu"));
    const auto replace = [&](const std::string& from, const std::string& to) {
      source.replace(source.find(from), from.size(), to);
    };
    replace("namespace ptx", "__constant__ int mistake; namespace ptx");
    int number = 0;
    for (const PlantedMistake& mistake : plantedMistakes) {
      replace(mistake.right, fmt::format(fmt::runtime(mistake.wrong), fmt::format("(mistake == {})", ++number)));
    }
    writeFile(folder_ / "product.cu", source);
    file = loadKernel(folder_ / "product.cu", "", {.includeDirectories = {sourcePath("docs/examples")}});
  }

  /// Runs the first cluster, which makes 256 x 256 of c.
  LaunchResult run(Launch& launch, size_t mistake, Schedule::Kind schedule = Schedule::Kind::lockstep) const {
    launch.geometry = {{productSize / 128, productSize / 256}, {384}, 196672};
    LaunchBuilder builder(*file.module, findKernel(*file.module, ""), 1, launch);
    builder.addArguments(std::vector<std::string>{"a=bf16:512x512:random,box=128x64,swizzle=128",
                                                  "b=bf16:512x512:random,box=128x64,swizzle=128",
                                                  "c=bf16:512x512,box=64x64,swizzle=128", "512"});
    builder.setSymbol("mistake", std::to_string(mistake));
    RunOptions options;
    options.emulation.workgroups = {0, 2};
    options.emulation.schedule = {schedule};
    return runLaunch(file.module, launch, options);
  }

  LoadedFile file;

 private:
  TemporaryDirectory folder_;
};

std::string textAt(const SourceLine& source) {
  const std::string text = readFile(source.file);
  size_t start = 0;
  for (uint32_t line = 1; line < source.line; ++line) start = text.find('\n', start) + 1;
  return text.substr(start, text.find('\n', start) - start);
}

void checkProduct(Launch& launch) {
  const Buffer &a = launch.buffer("a"), &b = launch.buffer("b"), &c = launch.buffer("c");
  for (size_t sample = 0; sample < 256; ++sample) {
    const size_t row = sample, column = sample * 37 % 256;
    Number sum = 0;
    for (size_t k = 0; k < productSize; ++k)
      sum += elementOf(a, row * productSize + k) * elementOf(b, column * productSize + k);
    REQUIRE(std::fabs(elementOf(c, row * productSize + column) - sum) <= 0x1p-8L * std::fabs(sum) + 1e-4L);
  }
}

}  // namespace

TEST_CASE("the product for Hopper is right, and each mistake in it is found on its lines") {
  if (!findTool("nvcc")) return skip(Need::toolkit);
  const PlantedProduct product;
  CHECK_THAT(product.file.compilerWarnings, mentions("compiled as with --arch sm_90a"));
  std::set<double> predictions;
  for (const auto schedule :
       {Schedule::Kind::lockstep, Schedule::Kind::forward, Schedule::Kind::reverse, Schedule::Kind::random}) {
    Launch launch;
    const LaunchResult result = product.run(launch, 0, schedule);
    for (const Finding& finding : result.findings) FAIL_CHECK(messageOf(finding));
    checkProduct(launch);
    CHECK(result.counts.flops == productSize * 2 * 256 * 256);
    CHECK(result.counts.globalLoads == productSize * 2 * 256);
    CHECK(result.counts.globalStores == 256 * 256);
    predictions.insert(result.estimate.value().prediction.microseconds);
  }
  // How long a warp spins on an mbarrier is the emulator's affair.
  CHECK(*predictions.rbegin() <= 1.02 * *predictions.begin());

  size_t number = 0;
  for (const PlantedMistake& mistake : plantedMistakes) {
    Launch launch;
    std::string told;
    bool isFound = false;
    for (const Finding& finding : product.run(launch, ++number).findings) {
      std::string lines;
      for (const FindingSite& site : finding.sites) lines += textAt(site.source) + '\n';
      told += fmt::format("{}: {}\n{}", nameOf(finding.kind), messageOf(finding), lines);
      const auto isNamed = [&](const std::string& piece) { return lines.find(piece) != std::string::npos; };
      isFound |= finding.kind == mistake.kind && messageOf(finding).find(mistake.message) != std::string::npos &&
                 std::ranges::all_of(mistake.lines, isNamed);
    }
    INFO(mistake.wrong << " gives\n" << told);
    CHECK(isFound);
  }
}

}  // namespace wc::test
