// `warpcount compare`, against the stand-in driver.
#include "cuda_backend/toolkit.hpp"
#include "tests/cuda_backend/stand_in.hpp"
#include "tests/frontends/run/fixtures.hpp"
#include "tests/support/catch.hpp"

namespace wc::test {
namespace {

const std::string compareScale = "compare kernels.ptx --kernel scale --grid 1 --block 32 a=f32:32:random c=f32:32 3";
const std::string comparePower = "compare kernels.ptx --kernel power --grid 1 --block 1 c=f32:1 2";

}  // namespace

TEST_CASE("compare sets outputs, counts, counters and time side by side") {
  RunFolder folder;
  folder.environment = standInEnvironment();
  folder.check(
      {{compareScale, 0, {"Stand-in GPU", "250 us a launch", "globalLoads", "c matches Stand-in GPU bit for bit"}},
       {comparePower, 0, {"since the kernel ran .approx", "within rtol 0.0001 and atol 1e-05"}},
       {compareScale + " --json -", 0, {R"("source": "measured")", R"("medianMs": 0.25)", R"("rule": "bits")"}}});
#ifdef STAND_IN_HAS_CUPTI
  folder.check({{compareScale,
                 0,
                 {"emulated  GPU -O0  predicted optimized  GPU optimized",
                  "LoadSectors             4    1,000                    4            625", "Predicted on"}}});
#endif
  folder.environment.emplace_back("WARPCOUNT_LIBCUPTI=/nowhere");
  folder.check({{compareScale, 0, {"no hardware counters", "250 us"}}});
}

TEST_CASE("compare fails on a wrong output, and only an inexact kernel gets a tolerance") {
  RunFolder folder;
  folder.environment = standInEnvironment();
  folder.environment.emplace_back("STAND_IN_CORRUPT=1");  // Turns 4 into almost 0.
  folder.check({{compareScale, 1, {"c does not match Stand-in GPU bit for bit: 1 of 32 elements differ, first c[31]"}},
                {compareScale + " --atol 1e300", 1, {"does not match Stand-in GPU bit for bit"}},
                {comparePower, 1, {"c does not match Stand-in GPU within rtol 0.0001 and atol 1e-05"}},
                {comparePower + " --rtol 0 --atol 5", 0, {"within rtol 0 and atol 5; the largest difference is 4"}}});
}

TEST_CASE("compare needs a GPU, a whole grid and a kernel that finishes") {
  RunFolder folder;
  folder.environment = standInEnvironment();
  const ProgramOutput runaway = folder.run("compare kernels.ptx --kernel spin --grid 1 --block 1 --timeout 0.05");
  CHECK(runaway.status == 1);
  CHECK_THAT(runaway.err, mentions("not run on the GPU"));
  folder.check({{"compare kernels.ptx --kernel greet --grid 2 --block 1 --workgroups 0:1", 2, {"whole grid"}}});

  folder.environment = standInEnvironment("cuStreamSynchronize=700");
  folder.check({{compareScale, 1, {"globalLoads"}}});
  folder.environment = standInEnvironment("cuInit=100");
  folder.check({{compareScale, 3, {"GPU"}}});
}

TEST_CASE("compare works for the GPU that it finds") {
  RunFolder folder;
  folder.environment = standInEnvironment();
  CHECK_THAT(folder.run(compareScale).err,
             mentions("no model of Stand-in GPU, so the nearest one stands for it: NVIDIA H100"));
  folder.environment.emplace_back("STAND_IN_T4=1");
  folder.check({{compareScale + " --json -", 0, {R"("gpu": "Tesla T4")", R"("mostWarpsPerSm": 32)"}},
                {compareScale + " --shared 100K", 2, {"65536 bytes"}}});

  if (!findTool("nvcc")) return skip(Need::toolkit);
  writeFile(folder / "k.cu", "__global__ void k(int* p) { *p = __CUDA_ARCH__; }\n");
  folder.check({{"compare k.cu --grid 1 --block 1 p=i32:1", 0, {"i32:1  750"}},
                {"compare k.cu --grid 1 --block 1 p=i32:1 --gpu a100", 0, {"i32:1  750", "A100"}}});
}

}  // namespace wc::test
