// Threads that each take several of many locks, for which the checks cut joins short.
#include <numeric>

#include "tests/emulator/checks/twins.hpp"
#include "tests/support/catch.hpp"

namespace wc::test {
namespace {

/// Each thread adds 1 to a sum under its lock, four times. With an `ending` it then takes a ticket, and the last thread
/// adds up the sums. With 1 it first acquires every lock, and with 3 it waits for the host.
constexpr const char* lockingPtx = R"(.version 7.2
.target sm_80
.address_size 64
.file 1 "locks.cu"
.visible .entry locks(.param .u64 flags, .param .u64 sums, .param .u32 ending) {
  .reg .b32 %g, %turn, %ending, %a, %b;
  .reg .b64 %flags, %sums, %lock, %sum;
  .reg .pred %p, %waits;
  ld.param.u64 %flags, [flags]; ld.param.u64 %sums, [sums]; ld.param.u32 %ending, [ending];
  mov.u32 %a, %tid.x; mov.u32 %b, %ctaid.x; mad.lo.u32 %g, %b, 128, %a; mov.u32 %turn, 0;
next:
  mad.lo.u32 %a, %g, 4, %turn; mul.lo.u32 %a, %a, 2654435761; shr.u32 %b, %a, 15; xor.b32 %a, %a, %b;
  mul.lo.u32 %a, %a, 2246822507; shr.u32 %a, %a, 24;
  mad.wide.u32 %lock, %a, 4, %flags; mad.wide.u32 %sum, %a, 4, %sums;
try:
  atom.acquire.gpu.global.cas.b32 %a, [%lock+4], 0, 1; setp.ne.u32 %waits, %a, 0; @%waits bra again;
  .loc 1 1 0
  ld.global.u32 %a, [%sum]; add.u32 %a, %a, 1; st.global.u32 [%sum], %a;
  .loc 1 2 0
  red.release.gpu.global.and.b32 [%lock+4], 0;
again:
  @%waits bra try;
  add.u32 %turn, %turn, 1; setp.lt.u32 %p, %turn, 4; @%p bra next;
  setp.eq.u32 %p, %ending, 0; @%p ret;
  atom.global.add.u32 %a, [%flags], 1; setp.ne.u32 %p, %a, 2047; @%p ret;
wait:
  ld.volatile.global.u32 %a, [%flags+1028]; setp.eq.u32 %p, %a, 0; setp.eq.and.u32 %p, %ending, 3, %p; @%p bra wait;
  mov.u32 %turn, 0; setp.ne.u32 %p, %ending, 1; @%p bra unordered;
acquire:
  mad.wide.u32 %lock, %turn, 4, %flags; ld.acquire.gpu.global.u32 %a, [%lock+4];
  add.u32 %turn, %turn, 1; setp.lt.u32 %p, %turn, 256; @%p bra acquire;
unordered:
  mov.u32 %a, 0; mov.u32 %turn, 0;
gather:
  .loc 1 3 0
  mad.wide.u32 %sum, %turn, 4, %sums; ld.global.u32 %b, [%sum]; add.u32 %a, %a, %b;
  add.u32 %turn, %turn, 1; setp.lt.u32 %p, %turn, 256; @%p bra gather;
  st.global.u32 [%sums+1024], %a;
  ret;
})";

struct StartCounter final : exec::Analysis, exec::Observer {
  exec::Interests interests() const override { return {}; }
  void beginLaunch(const exec::LaunchView& /*launch*/) override { ++starts; }
  exec::Observer& addObserver() override { return *this; }

  uint32_t starts = 0;
};

struct Locking {
  explicit Locking(uint32_t ending) {
    for (const char* name : {"flags", "sums"}) {
      Buffer buffer = Buffer::unwritten(name, ElementType::u32, {258});
      buffer.written = true;
      launch.arguments.emplace_back(std::move(buffer));
    }
    launch.arguments.emplace_back(Scalar::of(ending));
    std::ranges::fill(sums(), 1);
  }

  std::span<uint32_t> sums() { return launch.buffer("sums").as<uint32_t>().first(257); }
  LaunchResult run(const EmulationOptions& options = {}) {
    Device device;
    LoadedModule& module = device.load(std::make_shared<const ptx::Module>(ptx::parse({"locks.ptx", lockingPtx})));
    return runLaunch(device, module, launch, {.emulation = options, .analyses = {&counter}});
  }

  Launch launch{"locks", {{16}, {128}}};
  StartCounter counter;
};

}  // namespace

TEST_CASE("a launch starts over only if it needs an order that a cut join has lost") {
  const uint32_t ending = GENERATE(0U, 1U, 2U);
  CAPTURE(ending);
  Locking locking(ending);
  const LaunchResult result = locking.run();
  const std::span<const uint32_t> sums = locking.sums();

  constexpr uint32_t total = 256 + 4 * 2048;
  CHECK(locking.counter.starts == (ending == 0 ? 1U : 2U));
  CHECK(result.checks == Coverage::complete);
  CHECK(summariesOf(result.findings) == std::vector<std::string>(ending == 2 ? 1 : 0, "error global-race 1 3"));
  CHECK(std::accumulate(sums.begin(), sums.end() - 1, 0U) == total);
  CHECK(sums.back() == (ending == 0 ? 1 : total));
  CHECK(result.counts.globalStores == 4 * 2048 + (ending == 0 ? 0U : 1U));
}

TEST_CASE("a launch that has cut joins starts over before the host sees it, and so finds a later race") {
  Locking locking(3);
  const auto answer = [&](bool /*hasMoved*/) {
    CHECK(locking.counter.starts == 2);
    locking.launch.buffer("flags").as<uint32_t>().back() = 1;
    return true;
  };
  const LaunchResult result = locking.run({.stalled = answer});
  CHECK(result.checks == Coverage::complete);
  CHECK(summariesOf(result.findings) == std::vector<std::string>{"error global-race 1 3"});
}

}  // namespace wc::test
