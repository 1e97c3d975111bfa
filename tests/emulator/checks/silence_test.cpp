// The repository's own kernels: all are correct but the lesson's stale one.
#include <algorithm>

#include "kernels/blur.hpp"
#include "kernels/mean.hpp"
#include "kernels/probes.hpp"
#include "kernels/product.hpp"
#include "report/finding_wording.hpp"
#include "tests/emulator/checks/twins.hpp"
#include "tests/support/catch.hpp"

namespace wc::test {
namespace {

void checkSilent(const Ptx& text, std::vector<Launch> launches) {
  const auto module = std::make_shared<const ptx::Module>(ptx::parse(text));
  for (Launch& launch : launches) {
    INFO(launch.kernel);
    const LaunchResult result = runLaunch(module, launch);
    CHECK_THAT(fullTextOf(result.findings), Catch::Matchers::Equals(""));
    CHECK(result.warnings.empty());
  }
}

}  // namespace

TEST_CASE("the ladder gives no finding, at round and awkward sizes") {
  for (const ProductKernel& kernel : {naiveKernel(), tiledKernel(8), tiledKernel(16), volkovKernel(),
                                      registerTilesKernel(), vectorLoadsKernel(), warpTilesKernel()}) {
    checkSilent(kernel.ptx(), {kernel.launch(ProductInputs::random(64)), kernel.launch(ProductInputs::random(131))});
  }
  checkSilent(tensorProductPtx(), {tensorProductLaunch(coarseProductInputs(48))});
}

TEST_CASE("the other lessons' kernels give no finding") {
  std::vector<Launch> blurs, means;
  for (int kernel = 0; kernel <= static_cast<int>(BlurKernel::bytesRestrict); ++kernel) {
    blurs.push_back(blurLaunch(static_cast<BlurKernel>(kernel), 80, 19));
  }
  checkSilent(blurPtx(), blurs);
  using enum MeanKernel::Mapping;
  for (const MeanKernel& kernel : {MeanKernel{flat, {64}}, {alongB, {8, 8}}, {alongD, {8, 8}}, {quads, {64}}}) {
    means.push_back(kernel.launch(MeanLayout::contiguous(5, 9, 20)));
  }
  checkSilent(MeanKernel::ptx(), means);
  checkSilent(Probe::ptx(),
              {globalReadProbe(2).launch, sharedReadProbe(2).launch, tileReadProbe(TileLine::column, true).launch,
               branchProbe(std::vector<uint32_t>(32, 1)).launch, transposeProbe(Transpose::plain, 64).launch,
               transposeProbe(Transpose::staged, 64).launch, transposeProbe(Transpose::quads, 64).launch});
}

TEST_CASE("the corpus gives no finding, with CUB and cooperative groups, in any build") {
  if (!corpusIsCompiled()) return skip(Need::toolkit);
  const CorpusBuild build = GENERATE(from_range(corpusBuilds));
  for (CorpusCase& each : corpusCases()) {
    INFO(each.launch.kernel << ", " << nameOf(build) << " build");
    CHECK_THAT(fullTextOf(runLaunch(corpusModule(each.file, build), each.launch, {.counts = false}).findings),
               Catch::Matchers::Equals(""));
  }
}

TEST_CASE("the stale kernel races on both tiles, although its output is right") {
  const ProductKernel kernel = staleKernel(GENERATE(8, 16));
  const ProductInputs inputs = ProductInputs::random(48);
  Launch launch = kernel.launch(inputs);
  const LaunchResult result = runLaunch(std::make_shared<const ptx::Module>(ptx::parse(kernel.ptx())), launch);
  CHECK(ProductReference(inputs).check(launch.buffer("c").as<float>()).mismatches == 0);
  REQUIRE(summariesOf(result.findings) ==
          std::vector<std::string>{"error shared-race 27 31", "error shared-race 28 31"});
  CHECK_THAT(messageOf(result.findings[0]), mentions("'tileA'"));
  CHECK_THAT(messageOf(result.findings[1]), mentions("'tileB'"));
}

}  // namespace wc::test
