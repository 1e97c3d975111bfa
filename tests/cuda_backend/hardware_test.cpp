// What only a real GPU can show.
#include <iostream>
#include <memory>

#include "base/errors.hpp"
#include "kernels/product.hpp"
#include "tests/cuda_backend/fixtures.hpp"
#include "tests/support/catch.hpp"

namespace wc::test {
namespace {

/// Null, with the test named as skipped, if there is none.
std::unique_ptr<Gpu> realGpu() {
  try {
    return std::make_unique<Gpu>();
  } catch (const MissingError&) {
    skip(Need::gpu);
    return nullptr;
  }
}

}  // namespace

TEST_CASE("a real GPU runs launches and refuses bad ones") {
  const auto gpu = realGpu();
  if (!gpu) return;
  checkRunsInPlace(*gpu);
  checkStartsEveryLaunchAfresh(*gpu);
  checkOptsInToSharedMemory(*gpu);
  checkRefusesBadLaunches(*gpu);
}

TEST_CASE("a real driver's refusal of later PTX names the cause") {
  const auto gpu = realGpu();
  if (!gpu) return;
  Ptx ptx = fixturePtx();
  ptx.text.replace(ptx.text.find("7.2"), 3, "99.0");
  Launch launch = scaleLaunch();
  CHECK_THROWS_WITH(gpu->run(ptx, launch), mentions("is too old for fixtures.ptx, which is PTX 99.0"));
}

TEST_CASE("a real GPU's counters follow the PTX at -O0, and merge shared loads otherwise") {
  const auto gpu = realGpu();
  if (!gpu) return;
  struct Row {
    ProductKernel kernel;
    uint64_t requests, sectors, sharedLoads, sharedStores;
  };
  const ProductInputs inputs = ProductInputs::random(256);
  for (const Row& row :
       {Row{naiveKernel(), 1048576, 2097152, 0, 0}, Row{tiledKernel(8), 131072, 524288, 1048576, 131072},
        Row{tiledKernel(16), 65536, 262144, 1048576, 65536}}) {
    Launch launch = row.kernel.launch(inputs);
    const Measurement measured = gpu->measure(row.kernel.ptx(), launch);
    CHECK(ProductReference(inputs).check(launch.buffer("c").as<float>()).mismatches == 0);
    if (!measured.countersMissing.empty()) {
      std::cout << measured.countersMissing << '\n';
      return skip(Need::gpu);
    }
    CHECK(measured.counters == Counters{{"fma", 16777216},
                                        {"globalLoadRequests", row.requests},
                                        {"globalLoadSectors", row.sectors},
                                        {"globalStoreRequests", 2048},
                                        {"globalStoreSectors", 8192},
                                        {"sharedLoadRequests", row.sharedLoads},
                                        {"sharedLoadWavefronts", row.sharedLoads},
                                        {"sharedStoreRequests", row.sharedStores},
                                        {"sharedStoreWavefronts", row.sharedStores}});
    CHECK(measured.countersOptimized.at("sharedLoadRequests") == row.sharedLoads / 8 * 5);
  }
}

TEST_CASE("the real cuBLAS multiplies row-major matrices in float32") {
  const auto gpu = realGpu();
  if (!gpu) return;
  try {
    std::vector<float> one = {1};
    gpu->measureSgemm(1, one, one, one);
  } catch (const MissingError&) {
    return skip(Need::gpu);
  }
  checkMultipliesRowMajor(*gpu);
}

}  // namespace wc::test
