// The tuned path against the reference path, and a workgroup against its threads run one at a time.
#include <algorithm>
#include <array>
#include <cstdlib>

#include "kernels/product.hpp"
#include "tests/emulator/exec/harness.hpp"
#include "tests/emulator/exec/random_program.hpp"
#include "tests/support/catch.hpp"

namespace wc::test {
namespace {

/// WARPCOUNT_RANDOM_PROGRAMS asks for a longer search.
uint32_t programCount() {
  const char* wanted = std::getenv("WARPCOUNT_RANDOM_PROGRAMS");
  return wanted != nullptr ? std::stoul(wanted) : 150;
}

Shape shapeFor(uint32_t seed) {
  constexpr std::array<Dim3, 5> blocks = {{{64}, {8, 8}, {40}, {16, 6}, {8, 3}}};
  return {5, blocks[seed % blocks.size()], randomProgramWords};
}

}  // namespace

TEST_CASE("random programs give the same bits and counts on every path") {
  for (uint32_t seed = 0; seed < programCount(); ++seed) {
    const Shape shape = shapeFor(seed);
    const std::string ptx = kernelWith(randomProgram(seed, static_cast<uint32_t>(shape.block.volume()), true));
    INFO("seed " << seed << "\n" << ptx);
    REQUIRE(runEveryWay(ptx, shape).result.findings.empty());
  }
}

TEST_CASE("threads compute together what each computes alone, under any schedule") {
  for (uint32_t seed = 0; seed < programCount(); ++seed) {
    const Shape shape = shapeFor(seed);
    const auto threads = static_cast<uint32_t>(shape.block.volume());
    const std::string body = randomProgram(~seed, threads, false);
    INFO("seed " << seed << "\n" << body);
    const std::string alonePtx = kernelWith("rem.u32 %t, %g, " + std::to_string(threads) + ";\n" + body);
    const Ran alone = runPtx(alonePtx, {shape.blocks * threads, {1}, randomProgramWords}, {.threads = 1});
    const Ran lockstep = runPtx(kernelWith(body), shape, {.threads = 1});
    REQUIRE((lockstep.out == alone.out));
    REQUIRE(lockstep.result.counts.globalLoads == alone.result.counts.globalLoads);
    REQUIRE(lockstep.result.counts.threadInstructions + shape.blocks * threads ==
            alone.result.counts.threadInstructions);

    const Schedule schedule{static_cast<Schedule::Kind>(1 + seed % 3), seed};
    const Ran byWarps = runPtx(kernelWith(body), shape, {.threads = 1, .schedule = schedule});
    REQUIRE((byWarps.out == alone.out));
    REQUIRE((byWarps.result.counts == lockstep.result.counts));
  }
}

TEST_CASE("the lesson's products give the same bits and counts on every path") {
  const uint32_t n = GENERATE(17, 64);
  const bool twoRoundings = GENERATE(false, true);
  const ProductInputs inputs = ProductInputs::random(n);
  for (const ProductKernel& kernel :
       {naiveKernel(), tiledKernel(8), tiledKernel(16), staleKernel(8), warpTilesKernel()}) {
    const auto module = std::make_shared<ptx::Module>(ptx::parse(kernel.ptx()));
    std::optional<std::pair<Bytes, Counts>> reference;
    for (EmulationOptions options : everyPath()) {
      INFO(kernel.entry << " at n = " << n << ", " << describe(options));
      options.roundFmaTwice = twoRoundings;
      if (kernel.entry == staleKernel(8).entry) options.schedule.kind = Schedule::Kind::stale;
      Launch launch = kernel.launch(inputs);
      const Counts counts = runLaunch(module, launch, {.emulation = options, .checks = false}).counts;
      if (!reference) reference = {launch.buffer("c").bytes, counts};
      CHECK((launch.buffer("c").bytes == reference->first));
      CHECK((counts == reference->second));
    }
  }
}

TEST_CASE("a device's patterns serve its later launches, whatever the shape of their blocks") {
  const std::string ptx = kernelWith("mov.u32 %r0, %tid.y; mad.lo.u32 %r0, %r0, 1000, %t; st.global.u32 [%own], %r0;");
  exec::Device device;
  exec::LoadedModule& module = device.load(std::make_shared<ptx::Module>(ptx::parse({"test.ptx", ptx})));
  for (const Dim3 block : {Dim3{64}, Dim3{8, 8}, Dim3{4, 16}, Dim3{20, 3}, Dim3{8, 8}}) {
    Launch launch{
        "k", {{3}, block}, {Buffer::unwritten("out", ElementType::u32, {3 * block.volume()}), Scalar::of(uint64_t{0})}};
    const LaunchResult result = runLaunch(device, module, launch, {});
    const Ran fresh = runPtx(ptx, {3, block}, {.referencePath = true});
    CHECK(std::ranges::equal(launch.buffer("out").as<uint32_t>(), fresh.out));
    CHECK(result.counts == fresh.result.counts);
    CHECK(result.findings.empty());
  }
}

TEST_CASE("a kernel that outgrows the pattern store stays right") {
  // Each of 400 instructions makes a new pattern of 4 KB in each workgroup.
  std::string body = "mov.u32 %r0, %ctaid.x; mov.u32 %r2, 0;\n";
  for (int step = 0; step < 400; ++step) {
    body += "mad.lo.u32 %r1, %r0, 400, " + std::to_string(step) + "; mul.lo.u32 %r1, %t, %r1; add.u32 %r2, %r2, %r1;\n";
  }
  const Ran ran = runPtx(kernelWith(body + "st.global.u32 [%own], %r2;"), {10, {1024}}, {.threads = 1});
  CHECK(ran.out[9 * 1024 + 1023] == 1023U * (9 * 400 * 400 + 399 * 200));
  CHECK(ran.result.counts.globalStores == 10 * 1024);
}

}  // namespace wc::test
