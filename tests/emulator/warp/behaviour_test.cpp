// What a GPU's answers cannot show: counts, findings, memory orders and refusals.
#include <algorithm>

#include "engine/run.hpp"
#include "tests/emulator/warp/probes/probe.hpp"
#include "tests/support/catch.hpp"

namespace wc::test {
namespace {

/// One warp, with 4 KiB of memory at %m.
Probe probeAround(std::string body, Probe::Memory place = Probe::Memory::shared) {
  return {
      .name = "probe", .body = std::move(body), .results = 2, .memory = std::vector<uint32_t>(1024), .place = place};
}

struct ProbeRun {
  LaunchResult result;
  std::string answer;

  explicit ProbeRun(const Probe& probe) {
    Launch launch = probe.launch();
    result = runLaunch(std::make_shared<const ptx::Module>(ptx::parse(probe.ptx())), launch,
                       {.emulation = {.timeoutSeconds = 60}, .checks = false});
    answer = answerOf(launch);
  }

  Counts countsOf(std::string_view opcode) const {
    Counts counts;
    for (const SiteCounts& site : result.sites) {
      if (site.opcode.starts_with(opcode)) counts += site.counts;
    }
    return counts;
  }
};

template <class Action>
Action loweredTo(const std::string& instruction) {
  const ptx::Module module = ptx::parse(probeAround(instruction, Probe::Memory::global).ptx());
  for (const isa::Operation& operation : isa::lower(module, module.functions.at(0), {}).operations) {
    if (const auto* action = std::get_if<Action>(&operation.action)) return *action;
  }
  throw std::logic_error("no such operation");
}

}  // namespace

TEST_CASE("ldmatrix pays for the banks of its rows") {
  const auto [pitch, wavefronts] = GENERATE(table<int, uint64_t>({{16, 2}, {128, 16}, {144, 2}}));
  const Counts counts = ProbeRun(probeAround("mad.wide.u32 %x0, %t, " + std::to_string(pitch) +
                                             ", %m; ldmatrix.sync.aligned.m8n8.x2.shared.b16 {%d0, %d1}, [%x0];"))
                            .countsOf("ldmatrix");
  CHECK(counts.sharedBytes == 2 * 128);
  CHECK(counts.sharedLoadWavefronts == wavefronts);
  CHECK(counts.warpInstructions == 1);
  CHECK(counts.branches == 0);
}

TEST_CASE("wmma counts each byte of a matrix once, and its flops") {
  const std::string a = registerList("%a", 0, 8), b = registerList("%a", 8, 8), c = registerList("%a", 16, 8);
  const ProbeRun run(probeAround("wmma.load.a.sync.aligned.row.m16n16k16.f16 " + a + ", [%m];" +
                                     "wmma.load.b.sync.aligned.row.m16n16k16.f16 " + b + ", [%m], 64;" +
                                     "wmma.load.c.sync.aligned.col.m16n16k16.f32 " + c + ", [%m];" +
                                     "wmma.mma.sync.aligned.row.row.m16n16k16.f32.f32 " + c + "," + a + "," + b + "," +
                                     c + "; wmma.store.d.sync.aligned.row.m16n16k16.f32 [%m], " + c + ";",
                                 Probe::Memory::global));
  const Counts counts = run.countsOf("wmma");
  CHECK(counts.globalBytes == 16 * 16 * (2 + 2 + 4 + 4));
  CHECK(counts.globalStoreSectors == 16 * 16 * 4 / 32);
  CHECK(counts.mma == 1);
  CHECK(counts.flops == 2 * 16 * 16 * 16);
  CHECK(run.result.inexact);
}

TEST_CASE("a faulty access or wait by these instructions is a finding") {
  using enum FindingKind;
  const auto [body, kind] = GENERATE(table<const char*, FindingKind>({
      {"wmma.load.a.sync.aligned.row.m16n16k16.s8 {%d0, %d1}, [%global], 512;", outOfBounds},
      {"ldmatrix.sync.aligned.m8n8.x1.shared.b16 {%d0}, [%m+8];", misaligned},
      {"cp.async.ca.shared.global [%m], [%global+4096], 4;", outOfBounds},
      {"cp.async.cg.shared.global [%m+4], [%global], 16;", misaligned},
      {"atom.shared.add.u64 %x0, [%m+4], 1;", misaligned},
      {"red.global.add.u32 [%global+4096], 1;", outOfBounds},
      {"mbarrier.init.shared.b64 [%m], 33; bar.sync 0; mbarrier.arrive.shared.b64 %x0, [%m];"
       " WAIT: mbarrier.test_wait.shared.b64 %p0, [%m], %x0; @!%p0 bra WAIT;",
       deadlock},
  }));
  INFO(body);
  const std::vector<Finding> findings = ProbeRun(probeAround(body)).result.findings;
  REQUIRE(findings.size() == 1);
  CHECK(findings[0].kind == kind);
}

TEST_CASE("a copy of no bytes may name any source") {
  CHECK(ProbeRun(probeAround("mad.wide.u32 %x0, %t, 16, %m; cp.async.cg.shared.global [%x0], [%global+8192], 16, 0;"
                             " cp.async.wait_all;"))
            .result.findings.empty());
}

TEST_CASE("shuffles and votes from before sm_70 take the lanes that are there") {
  const std::string lowHalf = "setp.lt.u32 %p0, %t, 16; setp.gt.u32 %p1, %t, 4; ";
  CHECK(ProbeRun(probeAround(lowHalf + "@%p0 shfl.bfly.b32 %d0, %t, 5, 31; @%p0 vote.ballot.b32 %d1, %p1;")).answer ==
        ProbeRun(probeAround(lowHalf + "@%p0 xor.b32 %d0, %t, 5; @%p0 mov.b32 %d1, 0xffe0;")).answer);
}

TEST_CASE("atomics and fences keep their order and scope") {
  using enum isa::Order;
  using enum isa::Scope;
  using Ordering = std::pair<isa::Order, isa::Scope>;
  const auto ofAtomic = [](const char* instruction) {
    const auto atomic = loweredTo<isa::Atomic>(instruction);
    return Ordering{atomic.order, atomic.scope};
  };
  const auto ofFence = [](const char* instruction) {
    const auto fence = loweredTo<isa::Fence>(instruction);
    return Ordering{fence.order, fence.scope};
  };
  CHECK(ofAtomic("atom.add.u32 %d0, [%m], 1;") == Ordering{relaxed, gpu});
  CHECK(ofAtomic("atom.or.acq_rel.cta.b32 %d0, [%m], 1;") == Ordering{acquireRelease, workgroup});
  CHECK(ofAtomic("red.release.sys.add.u32 [%m], 1;") == Ordering{release, system});
  CHECK(ofAtomic("mbarrier.arrive.b64 _, [%m];") == Ordering{release, workgroup});
  CHECK(ofFence("membar.gl;") == Ordering{sequential, gpu});
  CHECK(ofFence("fence.cta;") == Ordering{acquireRelease, workgroup});
  CHECK(loweredTo<isa::Atomic>("red.add.u32 [%m], 1;").result == isa::none);
}

TEST_CASE("a vector or 128-bit atomic must be aligned as a whole") {
  const auto [instruction, bytes] = GENERATE(table<std::string, int>({
      {"red.global.add.v2.f32 [%x0], {%a0, %a0};", 8},
      {"red.global.add.v4.f32 [%x0], {%a0, %a0, %a0, %a0};", 16},
      {".reg .b128 wide; mov.b128 wide, {%m, %m}; atom.global.exch.b128 wide, [%x0], wide;", 16},
  }));
  for (const int offset : {bytes / 2, bytes}) {
    const std::string start = "mov.b32 %a0, 0; add.u64 %x0, %m, " + std::to_string(offset) + "; ";
    const std::vector<Finding> findings =
        ProbeRun(probeAround(start + instruction, Probe::Memory::global)).result.findings;
    INFO(instruction << " at " << offset);
    CHECK(std::ranges::count(findings, FindingKind::misaligned, &Finding::kind) == (offset == bytes ? 0 : 1));
  }
}

TEST_CASE("forms that PTX or the emulator lacks are refused by name") {
  const auto [body, cause] = GENERATE(table<const char*, const char*>({
      {"cp.async.cg.shared.global [%m], [%global], 8;", "16 bytes"},
      {"cp.async.ca.shared.global [%m], [%global], 12;", "4, 8 or 16"},
      {"cp.async.ca.shared.global [%m], [%global], 4, 5;", "from 0 to 4"},
      {"atom.inc.u64 %x0, [%m], 1;", "combination of modifiers"},
      {"red.acquire.gpu.add.u32 [%m], 1;", ".acquire"},
      {"mma.sp.sync.aligned.m16n8k16.row.col.f16.f16.f16.f16 %d0, %a0, %a1, %a2, %a3, 0;", ".sp"},
      {"mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%d0, %d1}, {%a0, %a1}, {%a2}, {%a3, %a4};", "4 elements"},
      {"atom.add.b128 %x0, [%m], %x1;", "combination of modifiers"},
  }));
  CHECK_THROWS_WITH(ProbeRun(probeAround(body)), mentions(cause));
}

}  // namespace wc::test
