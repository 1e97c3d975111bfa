// Divergence, barriers, calls, and threads that wait for each other.
#include <numeric>

#include "base/errors.hpp"
#include "tests/emulator/exec/harness.hpp"
#include "tests/support/catch.hpp"

namespace wc::test {
namespace {

FindingKind onlyFinding(const Ran& ran) {
  REQUIRE(ran.result.findings.size() == 1);
  return ran.result.findings.front().kind;
}

}  // namespace

TEST_CASE("lanes rejoin after a branch, a continue and an early exit from a loop") {
  const Ran ran = runEveryWay(kernelWith(R"(
      mov.u32 %r0, 0; mov.u32 %r3, -1; and.b32 %r1, %t, 1; setp.eq.u32 %p0, %r1, 0;
    TOP:
      activemask.b32 %r2; and.b32 %r3, %r3, %r2;
      add.u32 %r0, %r0, 1; setp.lt.u32 %p1, %r0, 3; and.pred %p2, %p1, %p0;
      @%p2 bra TOP;
      @%p1 bra TOP;
    COUNT:
      add.u32 %r0, %r0, 1; setp.lt.u32 %p1, %r0, %t; @%p1 bra COUNT;
      activemask.b32 %r2; and.b32 %r3, %r3, %r2;
      st.global.u32 [%own], %r3;)"));
  CHECK(ran.out == std::vector<uint32_t>(64, 0xFFFFFFFF));
  CHECK(ran.result.counts.globalStoreRequests == 2);
}

TEST_CASE("a guarded instruction is issued by all and executed by some, and is no branch") {
  const Counts plain = runEveryWay(kernelWith("")).result.counts;
  const Counts guarded =
      runEveryWay(kernelWith("setp.lt.u32 %p0, %t, 5; @%p0 fma.rn.f32 %f0, %f0, %f0, %f0;")).result.counts;
  CHECK(guarded.warpInstructions - plain.warpInstructions == 2 * 2);
  CHECK(guarded.fma == 5);
  CHECK(guarded.branches == 0);
}

TEST_CASE("a barrier does not wait for threads that have exited") {
  const Ran ran = runEveryWay(kernelWith(R"(
      .shared .u32 cell;
      setp.ge.u32 %p0, %t, 40; @%p0 bra END;
      setp.eq.u32 %p1, %t, 39; @%p1 st.shared.u32 [cell], 7;
      bar.sync 0;
      ld.shared.u32 %r0, [cell]; st.global.u32 [%own], %r0;
    END:)"),
                              {3});
  CHECK(std::accumulate(ran.out.begin(), ran.out.end(), 0U) == 3 * 40 * 7);
  CHECK(ran.result.counts.barriers == 3);
  CHECK(ran.result.counts.barrierArrivals == 3 * 40);
  CHECK(ran.result.findings.empty());
}

TEST_CASE("a producer arrives at a named barrier and its consumer waits there") {
  const Ran ran = runEveryWay(kernelWith(R"(
      .shared .u32 cell;
      setp.ge.u32 %p0, %t, 64; @%p0 bra END;
      setp.ge.u32 %p0, %t, 32; @%p0 bra PRODUCE;
      bar.sync 1, 64; ld.shared.u32 %r0, [cell]; st.global.u32 [%own], %r0; bra END;
    PRODUCE:
      st.shared.u32 [cell], 9; bar.arrive 1, 64;
    END:
      setp.lt.u32 %p1, %t, 10; bar.red.popc.u32 %r1, 0, %p1; red.global.add.u32 [%own], %r1;)"),
                              {1, {96}});
  CHECK(ran.out[0] == 19);
  CHECK(ran.out[95] == 10);
  CHECK(ran.result.counts.barriers == 2);
}

TEST_CASE("lanes meet in a shuffle from both arms of a branch") {
  const Ran ran = runEveryWay(kernelWith(R"(
      and.b32 %r0, %t, 1; setp.eq.u32 %p0, %r0, 0; @%p0 bra EVEN;
      add.u32 %r1, %t, 1000; shfl.sync.bfly.b32 %r2, %r1, 1, 31, -1; bra END;
    EVEN:
      shfl.sync.bfly.b32 %r3, %t, 1, 31, -1; mov.u32 %r2, %r3;
    END:
      st.global.u32 [%own], %r2;)"));
  CHECK(ran.out[34] == 1035);
  CHECK(ran.out[35] == 34);
}

TEST_CASE("each lane recurses to its own depth, and endless recursion is a finding") {
  const std::string triangle = R"(
    .func (.param .u32 sum) triangle(.param .u32 n) {
      .reg .u32 a, b; .reg .pred done;
      ld.param.u32 a, [n]; setp.eq.u32 done, a, 0; @done bra END;
      { .param .u32 less, rest;
        sub.u32 b, a, 1; st.param.u32 [less], b; call (rest), triangle, (less); ld.param.u32 b, [rest]; }
      add.u32 a, a, b;
    END:
      st.param.u32 [sum], a; ret;
    })";
  const std::string call = R"(
      { .param .u32 x, y; st.param.u32 [x], %r0; call (y), triangle, (x); ld.param.u32 %r1, [y]; }
      st.global.u32 [%own], %r1;)";
  const Ran ran = runEveryWay(kernelWith("mov.u32 %r0, %t;" + call, triangle));
  CHECK(ran.out[63] == 63 * 64 / 2);
  CHECK(ran.result.counts.globalStoreRequests == 2);
  CHECK(ran.result.counts.localLoads == 0);
  CHECK(onlyFinding(runPtx(kernelWith("mov.u32 %r0, -1;" + call, triangle))) == FindingKind::outOfBounds);
}

TEST_CASE("every thread of a grid gets its turn at one lock") {
  const std::string takeLock = R"(
    SPIN:
      atom.global.cas.b32 %r0, [%out], 0, 1; setp.ne.u32 %p0, %r0, 0; @%p0 bra SPIN;
      ld.volatile.global.u32 %r1, [%out+4]; add.u32 %r1, %r1, 1; st.volatile.global.u32 [%out+4], %r1;)";
  CHECK(runEveryWay(kernelWith(takeLock + "atom.global.exch.b32 %r0, [%out], 0;"), {3}).out[1] == 3 * 64);
  CHECK(onlyFinding(runPtx(kernelWith(takeLock))) == FindingKind::deadlock);
}

TEST_CASE("a loop that stores the same on every turn is deadlocked, and one that stores something new is not") {
  const auto loopThatStores = [](const std::string& value) {
    return kernelWith(R"(
      .shared .u32 told;
    SPIN:
      ld.volatile.global.u32 %r0, [%in]; st.shared.u32 [told], %r0; bar.sync 0;
      ld.global.u32 %r1, [%own]; add.u32 %r2, %r1, 1;)" +
                      value + "; setp.ne.u32 %p0, %r1, 1100000; @%p0 bra SPIN;");
  };
  CHECK(onlyFinding(runPtx(loopThatStores("st.global.u32 [%own], %r1"), {1, {1}})) == FindingKind::deadlock);
  const Ran counting = runPtx(loopThatStores("st.global.u32 [%own], %r2"), {1, {1}});
  CHECK(counting.result.findings.empty());
  CHECK(counting.out[0] == 1100001);
}

TEST_CASE("workgroups wait for each other if they are all resident, and deadlock if not") {
  const std::string ptx = kernelWith(R"(
      mov.u32 %r1, %nctaid.x; setp.eq.u32 %p0, %t, 0; @%p0 red.global.add.u32 [%out], 1;
    WAIT:
      ld.acquire.gpu.global.u32 %r0, [%out]; setp.lt.u32 %p1, %r0, %r1; @%p1 bra WAIT;
      @%p0 red.global.add.u32 [%out+4], %r0;)");
  CHECK(runEveryWay(ptx, {20}).out[1] == 20 * 20);
  CHECK(onlyFinding(runPtx(ptx, {20}, {.limits = {.multiprocessors = 1, .blocksPerMultiprocessor = 16}})) ==
        FindingKind::deadlock);
}

TEST_CASE("a loop that polls a million times and gives up is no deadlock") {
  const Ran ran = runPtx(kernelWith(R"(
    TRY:
      ld.volatile.global.u32 %r0, [%in]; add.u32 %r1, %r1, 1; setp.lt.u32 %p0, %r1, 1100000; @%p0 bra TRY;
      st.global.u32 [%own], %r1;)"));
  CHECK(ran.result.findings.empty());
  CHECK(ran.out[0] == 1100000);
}

TEST_CASE("a loop that polls while it works towards its own end is no deadlock") {
  const auto [work, goesOn] = GENERATE(table<std::string, std::string>({
      // It raises the flag itself.
      {"add.u32 %r1, %r1, 1; setp.eq.u32 %p1, %r1, 1100000; @%p1 st.volatile.global.u32 [%out], 1;",
       "setp.eq.u32 %p0, %r0, 0;"},
      {"add.f32 %f0, %f0, 0f3F800000;", "setp.lt.f32 %p0, %f0, 1100000.0;"},
      // The count comes back through shared memory, through a vote, and out of a local array.
      {"add.u32 %r1, %r1, 1; set.lt.u32.u32 %r2, %r1, 1100000; st.shared.u32 [told], %r2;",
       "ld.shared.u32 %r3, [told]; setp.ne.u32 %p0, %r3, 0;"},
      {"add.u32 %r1, %r1, 1; setp.lt.u32 %p1, %r1, 1100000;", "vote.sync.any.pred %p0, %p1, 1;"},
      {"mad.wide.u32 %d1, %r0, 4, %d0; ld.local.u32 %r1, [%d1]; add.u32 %r1, %r1, 1; st.local.u32 [%d1], %r1;",
       "setp.lt.u32 %p0, %r1, 1100000;"},
      {"mov.u32 %r1, %clock;", "setp.lt.u32 %p0, %r1, 60000000;"},
  }));
  CAPTURE(work);
  const std::string start = ".shared .u32 told; .local .u32 tries[2]; mov.u64 %d0, tries; st.local.u32 [%d0], 0;";
  const std::string loop = "TRY: ld.volatile.global.u32 %r0, [%out];" + work + goesOn + "@%p0 bra TRY;";
  const Ran ran = runPtx(kernelWith(start + loop + "st.global.u32 [%out], 7;"), {1, {1}});
  CHECK(ran.result.findings.empty());
  CHECK(ran.out[0] == 7);
}

TEST_CASE("a wait is a deadlock though it counts its tries, backs off, or looks at several flags") {
  const std::string work =
      GENERATE(as<std::string>(), "add.u32 %r1, %r1, 1;",
               "nanosleep.u32 %r1; setp.ge.u32 %p1, %r1, 256; @%p1 bra SLEPT; mad.lo.u32 %r1, %r1, 2, 1; SLEPT:",
               R"(mov.u32 %r1, 0;
         FLAG: mad.wide.u32 %d0, %r1, 4, %out; ld.volatile.global.u32 %r2, [%d0]; or.b32 %r0, %r0, %r2;
         add.u32 %r1, %r1, 1; setp.lt.u32 %p1, %r1, 2; @%p1 bra FLAG;)");
  CAPTURE(work);
  const std::string loop = "TRY: ld.volatile.global.u32 %r0, [%out];" + work + "setp.eq.u32 %p0, %r0, 0; @%p0 bra TRY;";
  CHECK(onlyFinding(runPtx(kernelWith(loop + "st.global.u32 [%own], %r1;"), {1, {2}})) == FindingKind::deadlock);
}

TEST_CASE("a wait at the top of a counted loop is a deadlock") {
  CHECK(onlyFinding(runPtx(kernelWith(R"(
    ROUND:
      ld.volatile.global.u32 %r0, [%out]; setp.le.u32 %p0, %r0, %r1; @%p0 bra ROUND;
      add.u32 %r1, %r1, 1; setp.lt.u32 %p0, %r1, 10; @%p0 bra ROUND;)"))) == FindingKind::deadlock);
}

TEST_CASE("many workgroups that each look at a flag while they work are no deadlock") {
  const Ran ran = runPtx(kernelWith(R"(
    TRY:
      ld.volatile.global.u32 %r0, [%in]; add.u32 %r1, %r1, 1; setp.lt.u32 %p0, %r1, 1100; @%p0 bra TRY;
      st.global.u32 [%own], %r1;)"),
                         {1000, {1}});
  CHECK(ran.result.findings.empty());
  CHECK(ran.out == std::vector<uint32_t>(1000, 1100));
}

TEST_CASE("toolkit code with no record of where it was inlined is blamed on the user's latest line") {
  const Ran ran = runPtx(R"(.version 7.2
      .target sm_80
      .address_size 64
      .file 1 "user.cu"
      .file 2 "/usr/local/cuda/include/cooperative_groups.h"
      .entry k(.param .u64 out, .param .u64 in) {
        .reg .u32 a;
        .loc 1 7 1
        mov.u32 a, 1;
        .loc 2 457 1
        trap;
      })");
  REQUIRE(onlyFinding(ran) == FindingKind::assertion);
  CHECK(ran.result.findings[0].sites[0].source.line == 7);
}

TEST_CASE("the return implied at the end of a function is not counted as an instruction") {
  for (const std::string body : {"bra LAST; BACK: ret; LAST: bra BACK;", "mov.u32 a, 1; bra END; ret; END:"}) {
    const Ran ran = runEveryWay(
        ".version 7.2\n.target sm_80\n.address_size 64\n"
        ".entry k(.param .u64 out, .param .u64 in) { .reg .u32 a; " +
        body + " }");
    CHECK(ran.result.counts.warpInstructions == 2 * (body.ends_with(':') ? 2 : 3));
  }
}

TEST_CASE("under the stale schedule a shared store lands at the next barrier") {
  const std::string body = R"(
      .shared .u32 cell;
      st.shared.u32 [cell], 5; ld.shared.u32 %r0, [cell]; bar.sync 0; ld.shared.u32 %r1, [cell];
      mad.lo.u32 %r0, %r0, 10, %r1; st.global.u32 [%own], %r0;)";
  const EmulationOptions stale{.schedule = {Schedule::Kind::stale}};
  CHECK(runPtx(kernelWith(body)).out[0] == 55);
  CHECK(runPtx(kernelWith(body), {}, stale).out[0] == 5);
  CHECK_THROWS_WITH(runPtx(kernelWith(body + "red.shared.add.u32 [cell], 1;"), {}, stale), mentions("shared atomic"));
}

TEST_CASE("a timeout or an interrupt stops an endless kernel, on any number of threads") {
  const std::string ptx = kernelWith("AGAIN: add.u32 %r0, %r0, 1; bra AGAIN;");
  CHECK(onlyFinding(runPtx(ptx, {100}, {.threads = 5, .timeoutSeconds = 0.01})) == FindingKind::timeout);
  const std::atomic<bool> interrupted = true;
  CHECK(onlyFinding(runPtx(ptx, {1}, {.interrupt = &interrupted})) == FindingKind::timeout);
}

}  // namespace wc::test
