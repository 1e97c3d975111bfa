// What the library has beyond counts and findings: lines, advice, GPU models, schedules, and a device that lasts.
#include <algorithm>
#include <array>

#include <warpcount/warpcount.hpp>

#include "tests/support/catch.hpp"
#include "tests/support/program.hpp"

namespace warpcount {
namespace {

using wc::test::mentions;
using wc::test::sourcePath;

TEST_CASE("a result has its lines, advice and occupancy") {
  // Thread i of `clash` touches word 32 i of shared memory, and the block has 4 KiB of it.
  const Module module(sourcePath("tests/promises/0.1.0/kernels.ptx"));
  const Launch launch{.kernel = "clash", .block = 32, .arguments = {input(std::vector<float>(1024))}};
  const Result result = module.emulate(launch, {.gpu = "t4"});
  CHECK(result.at("kernels.ptx", 29).bankConflicts == 31);
  CHECK_THROWS_WITH(result.at("kernels.ptx", 1), mentions("no instruction of kernels.ptx:1 ran"));
  uint64_t instructions = 0;
  for (const LineCounts& line : result.lines) instructions += line.counts.warpInstructions;
  CHECK(instructions == result.counts.warpInstructions);
  REQUIRE(result.advice.size() == 3);
  CHECK(result.advice[0].kind == "uncoalesced");
  CHECK(result.advice[1].kind == "bank-conflict");
  CHECK(result.advice[1].line == 29);
  CHECK(result.occupancy.blocksPerSm == 16);
  CHECK(module.emulate(launch).occupancy.blocksPerSm == 32);
  CHECK_THROWS_AS(module.emulate(launch, {.gpu = "abacus"}), InputError);
}

TEST_CASE("a result has the normal build's counts and a predicted time, for the chosen GPU") {
  const Module module(sourcePath("kernels/ptx/tiling.ptx"));
  const std::vector<float> ones(4096, 1);
  std::vector<float> c(4096);
  const Launch launch{"tiled16", {4, 4}, {16, 16}, 0, {input(ones), input(ones), output(c), 64}};
  const Result result = module.emulate(launch, {.gpu = "a100"});
  CHECK(result.optimized.value().fma == 64 * 64 * 64);
  CHECK(result.optimized.value().sharedLoadRequests < result.counts.sharedLoadRequests);
  const Prediction prediction = result.prediction.value();
  CHECK_THAT(prediction.gpu, mentions("A100"));
  CHECK(prediction.low < prediction.microseconds);
  CHECK(prediction.microseconds < prediction.high);
  CHECK(prediction.memory.at("dramReadBytes") > 0);
  CHECK_FALSE(module.emulate(launch, {.predict = false}).prediction);
}

TEST_CASE("a schedule changes the outputs of a racy kernel alone") {
  const Module module(sourcePath("kernels/ptx/tiling.ptx"));
  const std::vector<float> ones(64, 1);
  const auto firstOf = [&](const char* kernel, WarpSchedule schedule) {
    std::vector<float> c(64);
    module.emulate({kernel, 1, {8, 8}, 0, {input(ones), input(ones), output(c), 8}}, {.schedule = schedule});
    return c[0];
  };
  CHECK(firstOf("tiled8", WarpSchedule::forward) == 8);
  CHECK(firstOf("stale8", WarpSchedule::lockstep) == 8);
  CHECK(firstOf("stale8", WarpSchedule::forward) == 4);  // The second warp has yet to stage its half of B.
  CHECK(firstOf("stale8", WarpSchedule::stale) == 0);
}

TEST_CASE("a device keeps buffers and variables from launch to launch") {
  const Module module(sourcePath("tests/frontends/cpp/fixtures.ptx"));
  Device device;
  const Device::Buffer x = device.upload(std::array{1.F, 2.F}), y = device.allocate<float>(2, "y");
  const Result early = device.emulate(module, {"scale", 1, 2, 0, {y, device.allocate<float>(2), 1}});
  REQUIRE(early.findings.size() == 1);
  CHECK_THAT(early.findings[0].message, mentions("'y'"));

  CHECK(device.emulate(module, {"scale", 1, 2, 0, {x, y, 3}}).findings.empty());
  CHECK(device.emulate(module, {"scale", 1, 2, 0, {y, y, 2}}).findings.empty());
  std::vector<float> values(2);
  y.read(values);
  CHECK(values == std::vector<float>{6, 12});

  x.write(std::array{5.F, 7.F});
  std::array<uint32_t, 1> visits{};
  for (int turn = 0; turn < 2; ++turn)
    CHECK(device.emulate(module, {"number", 1, 2, 0, {x}, {{"visits", output(visits)}}}));
  CHECK(visits[0] == 5 + 2 + 2);
  CHECK(device.emulate(module, {"scale", 1, 2, 0, {x, output(values), 1}}));
  CHECK(values == std::vector<float>{205, 209});
  CHECK(device.emulate(module, {"scale", 1, 3, 0, {x, y, 1}}).findings.at(0).kind == "out-of-bounds");
}

TEST_CASE("a device's buffer is refused where it does not belong") {
  const Module module(sourcePath("tests/frontends/cpp/fixtures.ptx"));
  Device device;
  const Device::Buffer floats = device.allocate<float>(2);
  const Launch launch{"scale", 1, 2, 0, {floats, floats, 1}};
  CHECK_THROWS_WITH(module.emulate(launch), mentions("only its own device"));
  CHECK_THROWS_WITH(Device().emulate(module, launch), mentions("only its own device"));
  CHECK_THROWS_WITH(device.emulate(module, {"number", 1, 2, 0, {device.allocate<int>(2)}}), mentions("not of i32"));
  CHECK_THROWS_WITH(floats.write(std::array{1.F}), mentions("has 2 elements, but the data has 1"));
  CHECK_THROWS_WITH(floats.write(std::array{1, 2}), mentions("another type"));
  CHECK_THROWS_AS(device.allocate<double>(SIZE_MAX / 4), InputError);

  std::array<int, 1> kept{};
  const Device::Buffer orphan = Device().upload(std::array{7});
  orphan.read(kept);
  CHECK(kept[0] == 7);
}

}  // namespace
}  // namespace warpcount
