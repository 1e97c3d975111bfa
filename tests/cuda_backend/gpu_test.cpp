// The backend against the stand-in libraries.
#include <algorithm>

#include <dlfcn.h>

#include "base/errors.hpp"
#include "base/files.hpp"
#include "base/process.hpp"
#include "cuda_backend/driver_api.hpp"
#include "emulator/launch/tensor_map.hpp"
#include "tests/cuda_backend/fixtures.hpp"
#include "tests/cuda_backend/stand_in.hpp"
#include "tests/support/catch.hpp"

namespace wc::test {
namespace {

int leaksOnStandIn() {
  void* library = dlopen(WARPCOUNT_STAND_IN, RTLD_NOW);
  return reinterpret_cast<int (*)()>(dlsym(library, "standInLeaks"))();
}

Measurement measureScale(const std::string& failure, const std::vector<std::string>& changes = {}) {
  const ScopedEnvironment standIn(standInEnvironment(failure)), changed(changes);
  Launch launch = scaleLaunch();
  Measurement measured = Gpu().measure(fixturePtx(), launch);
  CHECK(wordsOf(launch.buffer("out")) == std::vector<uint32_t>{111, 112, 113});
  CHECK(measured.timing.value().medianMs == standInLaunchMs);
  return measured;
}

/// Reaches every call of the driver and of cuBLAS.
void useEveryCall() {
  Gpu gpu;
  Ptx ptx = fixturePtx();
  ptx.text += ".entry syncsGrid() { .reg .b32 %r; mov.u32 %r, %envreg1; ret; }";
  ptx.text += ".entry takesMap(.param .align 64 .b8 map[128]) { ret; }";
  Launch launch{
      .kernel = "farShared", .geometry = {.dynamicSharedBytes = 60004}, .arguments = {wordBuffer("out", {0})}};
  gpu.run(ptx, launch);
  gpu.measureCopy(64);
  for (const uint8_t isIm2col : {0, 1}) {
    Launch mapped{.kernel = "takesMap",
                  .arguments = {wordBuffer("in", {0})},
                  .tensorMaps = {{0, Scalar::of(TensorMap{.isIm2col = isIm2col})}}};
    gpu.run(ptx, mapped);
  }
  std::vector<float> one = {1};
  gpu.measureSgemm(1, one, one, one);
}

bool isOneLine(const std::string& text) { return !text.empty() && text.find('\n') == std::string::npos; }

}  // namespace

TEST_CASE("the stand-in GPU passes what a real one does, and nothing leaks") {
  const ScopedEnvironment standIn(standInEnvironment());
  {
    Gpu gpu;
    CHECK(gpu.info() == GpuInfo{standInName, "CUDA 12.4", 90, 132, 1000000, 1 << 20});
    checkRunsInPlace(gpu);
    checkStartsEveryLaunchAfresh(gpu);
    checkOptsInToSharedMemory(gpu);
    checkRefusesBadLaunches(gpu);
    checkMultipliesRowMajor(gpu);
  }
  CHECK(leaksOnStandIn() == 0);
}

TEST_CASE("times leave out the latency of launching") {
  const Timing expected{standInLaunchMs, standInLaunchMs, standInLaunchMs, 9, 10};
  CHECK(measureScale("").timing == expected);
  const ScopedEnvironment standIn(standInEnvironment());
  CHECK(Gpu().measureCopy(5 << 20).timing == expected);
}

TEST_CASE("every status of the driver and cuBLAS is checked") {
#define NAME_OF_CALL(member, symbol, ...) #symbol,
  const std::vector<std::string> calls = {WARPCOUNT_DRIVER_CALLS(NAME_OF_CALL) WARPCOUNT_CUBLAS_CALLS(NAME_OF_CALL)};
  const std::vector<std::string> freeingOrDescribing = {"Release", "Pop", "Unload", "Free", "Destroy", "GetError"};
  for (std::string call : calls) {
    const auto isInName = [&](const std::string& word) { return call.find(word) != std::string::npos; };
    if (std::any_of(freeingOrDescribing.begin(), freeingOrDescribing.end(), isInName)) continue;
    if (call == "cuEventElapsedTime_v2") call = "cuEventElapsedTime";
    INFO(call);
    const ScopedEnvironment standIn(standInEnvironment(call + "=999"));
    CHECK_THROWS_WITH(useEveryCall(), mentions(call == "cuStreamSynchronize" ? "farShared failed on" : call));
    CHECK(leaksOnStandIn() == 0);
  }
}

TEST_CASE("what is absent or too old is named as the cause") {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"WARPCOUNT_LIBCUDA=/nowhere/libcuda.so.1", "no GPU: NVIDIA's driver was not found (/nowhere/libcuda.so.1)"},
      {"WARPCOUNT_LIBCUDA=" WARPCOUNT_SOURCE_DIR "/CMakeLists.txt", "could not be loaded"},
      {"WARPCOUNT_LIBCUDA=libm.so.6", "is too old: it lacks cuInit"},
      {"STAND_IN_FAIL=cuInit=100", "no GPU: NVIDIA's driver sees none"},
      {"STAND_IN_FAIL=cuInit=803", "did not start: cuInit: a made-up failure (CUDA_ERROR_STAND_IN)"},
      {"STAND_IN_FAIL=cuModuleLoadDataEx=222", "driver CUDA 12.4 is too old for fixtures.ptx, which is PTX 7.2"},
      {"STAND_IN_FAIL=cuModuleLoadDataEx=221", "lacks its PTX compiler"},
      {"WARPCOUNT_LIBCUBLAS=/nowhere", "cuBLAS was not found (/nowhere); install the CUDA Toolkit or `pip install"},
      {"STAND_IN_FAIL=cublasCreate_v2=1", "did not start: cublasCreate_v2: status 1; install"},
      {"NVIDIA_TF32_OVERRIDE=1", "cannot be held to float32"},
  };
  for (const auto& [change, message] : cases) {
    const ScopedEnvironment standIn(standInEnvironment()), changed({change});
    CHECK_THROWS_AS(useEveryCall(), MissingError);
    CHECK_THROWS_WITH(useEveryCall(), mentions(message));
  }
}

TEST_CASE("PTX for a later GPU, a full GPU and a faulting kernel are each explained") {
  const ScopedEnvironment standIn(standInEnvironment());
  Gpu gpu;
  Launch launch = scaleLaunch();
  {
    const ScopedEnvironment refusal({"STAND_IN_FAIL=cuModuleLoadDataEx=209"});
    CHECK_THROWS_WITH(gpu.run({"new.ptx", ".version 9.0\n.target sm_100a\n.address_size 64\n"}, launch),
                      mentions("Stand-in GPU is too old for new.ptx, which needs sm_100"));
  }
  {
    const ScopedEnvironment full({"STAND_IN_FAIL=cuMemAlloc_v2=2"});
    CHECK_THROWS_WITH(gpu.run(fixturePtx(), launch), mentions("out of memory: it has no room for 12 more bytes"));
  }
  launch.geometry.block = {4};
  CHECK_THROWS_AS(gpu.measure(fixturePtx(), launch), GpuError);
}

TEST_CASE("libraries are found in a toolkit and in pip's wheels") {
  for (const auto& [variable, folder] : {std::pair{"CUDA_HOME", "targets/x86_64-linux/lib"},
                                         std::pair{"VIRTUAL_ENV", "lib/python3.12/site-packages/nvidia/cublas/lib"}}) {
    const TemporaryDirectory scratch;
    const std::string root = scratch / "a [b]", place = root + '/' + folder;
    runProgram({{"mkdir", "-p", place}});
    runProgram({{"ln", "-s", WARPCOUNT_STAND_IN, place + "/libcublas.so.12"}});
    const ScopedEnvironment standIn(standInEnvironment()),
        changed({"WARPCOUNT_LIBCUBLAS=", "WARPCOUNT_CUDA_HOME=", std::string(variable) + '=' + root});
    Gpu gpu;
    checkMultipliesRowMajor(gpu);
  }
}

TEST_CASE("counters come for both builds, and times come without them") {
#ifdef STAND_IN_HAS_CUPTI
  const Measurement measured = measureScale("");
  CHECK(measured.countersMissing.empty());
  CHECK(measured.counters.size() == 9);
  CHECK(measured.counters.at("sharedLoadWavefronts") == standInCountUnoptimized);
  CHECK(measured.countersOptimized.at("sharedLoadWavefronts") == standInCountOptimized);

  const auto checkMissing = [](const Measurement& without, const std::string& message) {
    CHECK_THAT(without.countersMissing, mentions(message));
    CHECK((isOneLine(without.countersMissing) && without.counters.empty() && without.countersOptimized.empty()));
    CHECK(leaksOnStandIn() == 0);
  };
  checkMissing(measureScale("", {"WARPCOUNT_LIBCUPTI=/nowhere"}), "CUPTI was not found (/nowhere); install");
  checkMissing(measureScale("", {"WARPCOUNT_LIBCUPTI=libm.so.6"}), "too old: it lacks cuptiProfilerInitialize");
  checkMissing(measureScale("cuptiRangeProfilerEnable=35"), "refuses counters to this user; run as root");
  checkMissing(measureScale("passes=1"), "did not profile the whole launch");
  for (const std::string call :
       {"ProfilerInitialize", "DeviceGetChipName", "ProfilerGetCounterAvailability", "ProfilerHostInitialize",
        "ProfilerHostConfigAddMetrics", "ProfilerHostGetConfigImageSize", "ProfilerHostGetConfigImage",
        "RangeProfilerEnable", "RangeProfilerGetCounterDataSize", "RangeProfilerCounterDataImageInitialize",
        "RangeProfilerSetConfig", "RangeProfilerStart", "RangeProfilerStop", "RangeProfilerDecodeData",
        "RangeProfilerGetCounterDataInfo", "ProfilerHostEvaluateToGpuValues"}) {
    checkMissing(measureScale("cupti" + call + "=999"), "CUPTI failed in cupti" + call + ": status 999");
  }
#else
  const std::string missing = measureScale("").countersMissing;
  CHECK(isOneLine(missing));
  CHECK_THAT(missing, mentions("build it again with CUDA Toolkit"));
  skip(Need::toolkit);
#endif
}

}  // namespace wc::test
