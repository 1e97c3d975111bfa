// Every built-in kernel, emulated with the checks on, against its reference and its closed form.
#include <map>
#include <memory>
#include <vector>

#include "counts/closed_forms.hpp"
#include "engine/run.hpp"
#include "kernels/blur.hpp"
#include "kernels/mean.hpp"
#include "kernels/probes.hpp"
#include "kernels/product.hpp"
#include "report/finding_wording.hpp"
#include "tests/support/catch.hpp"

namespace wc::test {
namespace {

LaunchResult runBuiltIn(const Ptx& ptx, Launch& launch, const RunOptions& options = {}) {
  static std::map<std::string, std::shared_ptr<const ptx::Module>> modules;
  auto& module = modules[ptx.name];
  if (module == nullptr) module = std::make_shared<const ptx::Module>(ptx::parse(ptx));
  return runLaunch(module, launch, options);
}

Counts runWithoutFindings(const Ptx& ptx, Launch& launch) {
  const LaunchResult result = runBuiltIn(ptx, launch);
  for (const Finding& finding : result.findings) FAIL_CHECK(messageOf(finding));
  return result.counts;
}

template <class Tallies>
std::vector<uint64_t> sixCounts(const Tallies& of) {
  return {of.globalLoads, of.globalStores, of.sharedLoads, of.sharedStores, of.barriers, of.fma};
}

struct CountedProduct {
  ProductKernel kernel;
  ClosedForm closedForm;
};

std::vector<CountedProduct> rightProducts(uint32_t n) {
  return {{naiveKernel(), naiveClosedForm(n)},
          {tiledKernel(8), tiledClosedForm(n, 8)},
          {tiledKernel(16), tiledClosedForm(n, 16)},
          {volkovKernel(), volkovClosedForm(n)},
          {registerTilesKernel(), registerTilesClosedForm(n)},
          {vectorLoadsKernel(), vectorLoadsClosedForm(n)},
          {warpTilesKernel(), warpTilesClosedForm(n)}};
}

}  // namespace

TEST_CASE("every product is right, counts as its closed form says, and gives the naive kernel's bits") {
  // At 144 the top rungs have whole blocks and ragged ones in one launch.
  for (const uint32_t n : {1, 17, 64, 100, 144, 256}) {
    const ProductInputs inputs = ProductInputs::random(n);
    const ProductReference reference(inputs);
    Bytes naiveBits;
    for (const CountedProduct& product : rightProducts(n)) {
      CAPTURE(n, product.kernel.entry);
      Launch launch = product.kernel.launch(inputs);
      CHECK(sixCounts(runWithoutFindings(product.kernel.ptx(), launch)) == sixCounts(product.closedForm));
      if (naiveBits.empty()) {
        CHECK(reference.check(launch.buffer("c").as<float>()).ok());
        naiveBits = launch.buffer("c").bytes;
      }
      CHECK((launch.buffer("c").bytes == naiveBits));
    }
  }
}

TEST_CASE("under the stale schedule the stale kernel fails the checker and the tiled one passes") {
  const RunOptions stale{.emulation = {.schedule = {Schedule::Kind::stale}}, .checks = false};
  for (const uint32_t n : {1, 17, 64, 100, 256}) {
    const ProductInputs inputs = ProductInputs::random(n);
    const ProductReference reference(inputs);
    for (const uint32_t tile : {8, 16}) {
      CAPTURE(n, tile);
      Launch wrong = staleKernel(tile).launch(inputs), right = tiledKernel(tile).launch(inputs);
      CHECK(sixCounts(runBuiltIn(staleKernel(tile).ptx(), wrong, stale).counts) == sixCounts(staleClosedForm(n, tile)));
      runBuiltIn(tiledKernel(tile).ptx(), right, stale);
      CHECK_FALSE(reference.check(wrong.buffer("c").as<float>()).ok());
      CHECK(reference.check(right.buffer("c").as<float>()).ok());
    }
  }
}

TEST_CASE("the upper rungs' layouts cost shared memory what their sources say") {
  const ProductInputs inputs = ProductInputs::random(128);
  const auto countsOf = [&](const ProductKernel& kernel) {
    Launch launch = kernel.launch(inputs);
    return runWithoutFindings(kernel.ptx(), launch);
  };
  CHECK(countsOf(registerTilesKernel()).bankConflicts > 0);
  CHECK(countsOf(vectorLoadsKernel()).bankConflicts == 0);
  const Counts top = countsOf(warpTilesKernel());
  CHECK(top.bankConflicts == 0);
  CHECK(top.sharedLoadWavefronts == 2 * top.sharedLoadRequests);
}

TEST_CASE("every mean is right for contiguous, strided and empty tensors") {
  using Mapping = MeanKernel::Mapping;
  const std::vector<MeanKernel> kernels = {{Mapping::flat, {768}},      {Mapping::flat, {1024}},
                                           {Mapping::flat, {256}},      {Mapping::alongB, {16, 16}},
                                           {Mapping::alongD, {16, 16}}, {Mapping::quads, {256}}};
  const std::vector<MeanLayout> layouts = {
      MeanLayout::contiguous(4, 16, 48), MeanLayout::transposed(4, 16, 48), MeanLayout::contiguous(7, 33, 45),
      MeanLayout::contiguous(1, 1, 1),   MeanLayout::contiguous(0, 16, 48), MeanLayout::contiguous(4, 0, 48),
      MeanLayout::contiguous(4, 16, 0),  MeanLayout{3, 5, 8, 50, 9, 1},     MeanLayout{3, 5, 8, 0, 16, 2}};
  for (const MeanLayout& layout : layouts) {
    for (const MeanKernel& kernel : kernels) {
      Launch launch = kernel.launch(layout);
      CAPTURE(&layout - layouts.data(), launch.kernel, kernel.block.x);
      CHECK(sixCounts(runWithoutFindings(MeanKernel::ptx(), launch)) ==
            sixCounts(meanClosedForm(layout.depth, layout.outputs())));
      CHECK(checkMean(layout, launch.buffer("x").as<float>(), launch.buffer("out").as<float>()).ok());
    }
  }
}

TEST_CASE("every blur gives the reference's image at any width, and reloads as its closed form says") {
  struct Variant {
    BlurKernel kernel;
    bool quadStores;
    WeightLoads weightLoads;
  };
  const std::vector<Variant> variants = {{BlurKernel::bytes, false, WeightLoads::perPixel},
                                         {BlurKernel::quads, true, WeightLoads::perThread},
                                         {BlurKernel::bytesConstant, false, WeightLoads::never},
                                         {BlurKernel::quadsConstant, true, WeightLoads::never},
                                         {BlurKernel::bytesRestrict, false, WeightLoads::perThread}};
  for (const uint32_t width : {1, 15, 16, 17, 34, 1000}) {
    for (const uint32_t height : {1, 11}) {
      for (const Variant& variant : variants) {
        Launch launch = blurLaunch(variant.kernel, width, height);
        CAPTURE(width, height, launch.kernel);
        CHECK(sixCounts(runWithoutFindings(blurPtx(), launch)) ==
              sixCounts(blurClosedForm(width, height, variant.quadStores, variant.weightLoads)));
        CHECK(checkBlur(launch.buffer("in"), launch.buffer("out")).ok());
      }
    }
  }
}

TEST_CASE("every probe gives its expected output") {
  std::vector<uint32_t> keys(lanesPerWarp);
  for (uint32_t lane = 0; lane < lanesPerWarp; ++lane) keys[lane] = 7 * lane;
  std::vector<Probe> probes = {globalReadProbe(8),
                               sharedReadProbe(2),
                               tileReadProbe(TileLine::column, true),
                               tileReadProbe(TileLine::row, false),
                               branchProbe(keys),
                               transposeProbe(Transpose::plain, 96),
                               transposeProbe(Transpose::staged, 96),
                               transposeProbe(Transpose::quads, 96)};
  for (Probe& probe : probes) {
    CAPTURE(probe.launch.kernel);
    const std::span<const float> out = probe.launch.buffer("out").as<float>();
    CHECK_FALSE(probe.check(out).ok());
    runWithoutFindings(Probe::ptx(), probe.launch);
    CHECK(probe.check(out).ok());
  }
}

TEST_CASE("the tensor-core product is exact on coarse inputs") {
  const ProductInputs inputs = coarseProductInputs(48);
  Launch launch = tensorProductLaunch(inputs);
  CHECK(runWithoutFindings(tensorProductPtx(), launch).mma == 27);
  CHECK(ProductReference(inputs).check(launch.buffer("c").as<float>(), 0).ok());
}

}  // namespace wc::test
