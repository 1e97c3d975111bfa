// Bounds, alignment, address spaces, and the functions that a driver supplies.
#include "emulator/exec/global_memory.hpp"
#include "report/finding_wording.hpp"
#include "tests/emulator/exec/harness.hpp"
#include "tests/support/catch.hpp"

namespace wc::test {

TEST_CASE("an access that may not happen is a finding that names the first thread and the place") {
  struct Case {
    std::string body;
    FindingKind kind;
    uint32_t thread;
    std::string message;
  };
  const std::string arrays =
      ".shared .align 16 .u32 a[60], b[64]; mov.u32 %r0, a; mad.lo.u32 %r0, %t, 4, %r0; st.shared.u32 [b], 0;";
  const std::vector<Case> cases = {
      {"st.global.u32 [%own+4], 1;", FindingKind::outOfBounds, 63, "element 64 (byte 256) of 'out'"},
      {"ld.u32 %r0, [%own+-8];", FindingKind::outOfBounds, 0, "element -2 (byte -8) of 'out'"},
      {"mov.u64 %d0, 0; ld.global.u32 %r0, [%d0];", FindingKind::outOfBounds, 0, "null pointer"},
      {"add.u64 %d0, %own, 0x100000000; ld.global.u8 %r0, [%d0];", FindingKind::outOfBounds, 0, "in no allocation"},
      {arrays + "ld.shared.u32 %r1, [%r0];", FindingKind::outOfBounds, 60, "element 60 (byte 240) of 'a'"},
      {".local .u32 few[2]; st.local.u32 [few+8], 1;", FindingKind::outOfBounds, 0, "local memory"},
      {"cvta.const.u64 %d0, fixed; st.u32 [%d0], 1;", FindingKind::outOfBounds, 0, "can only read"},
      {"ld.global.v4.u32 {%r0, %r1, %r2, %r3}, [%in+8];", FindingKind::misaligned, 0, "aligned to 8 bytes where 16"},
      {"mad.wide.u32 %d0, %t, 6, %in; ld.global.u32 %r0, [%d0];", FindingKind::misaligned, 1, "byte 6 of 'in'"},
      {"ld.global.u32 %r0, [%in]; mad.wide.u32 %d0, %r0, %t, %in; atom.global.add.u32 %r0, [%d0], 0; "
       "red.global.add.u32 [%own], 1;",
       FindingKind::outOfBounds, 1, "atomic"},
  };
  for (const Case& wrong : cases) {
    INFO(wrong.body);
    const Ran ran = runEveryWay(kernelWith(wrong.body, ".const .u32 fixed;"));
    REQUIRE(ran.result.findings.size() == 1);
    const Finding& finding = ran.result.findings.front();
    CHECK(finding.kind == wrong.kind);
    CHECK(finding.sites.front().thread.x == wrong.thread);
    CHECK_THAT(messageOf(finding), mentions(wrong.message));
    CHECK(ran.out == std::vector<uint32_t>(64, 0));
  }
}

TEST_CASE("a fault ends only its own workgroup, and repeats fold into the earliest") {
  const Ran ran = runEveryWay(kernelWith("st.global.u32 [%own+1024], 1;"), {20});
  REQUIRE(ran.result.findings.size() == 1);
  CHECK(ran.result.findings.front().count == 4);
  CHECK(ran.result.findings.front().sites.front().block.x == 16);
  CHECK(ran.result.counts.globalStores == 16 * 64);
}

TEST_CASE("one generic access reaches a different space or allocation in each lane") {
  const Ran ran = runEveryWay(kernelWith(R"(
      .shared .u32 cell; .local .u32 mine;
      st.shared.u32 [cell], 100; st.local.u32 [mine], %t;
      and.b32 %r0, %t, 3; cvta.shared.u64 %d0, cell;
      setp.eq.u32 %p0, %r0, 1; @%p0 cvta.local.u64 %d0, mine;
      setp.eq.u32 %p0, %r0, 2; @%p0 cvta.global.u64 %d0, given;
      setp.eq.u32 %p0, %r0, 3; @%p0 mov.u64 %d0, %own;
      ld.u32 %r1, [%d0]; st.global.u32 [%own], %r1;)",
                                         ".global .u32 given = 300;"));
  CHECK(std::vector(ran.out.begin() + 40, ran.out.begin() + 44) == std::vector<uint32_t>{100, 41, 300, 0});
  const Counts& counts = ran.result.counts;
  CHECK(std::vector{counts.sharedLoads, counts.localLoads, counts.globalLoads} == std::vector<uint64_t>{16, 16, 32});
  CHECK(counts.globalLoadRequests == 2);
  CHECK(counts.globalLoadSectors == 2 * (1 + 4));
}

TEST_CASE("atomics from several workers all count") {
  CHECK(runEveryWay(kernelWith("red.global.add.u32 [%out], 1; red.global.max.u32 [%out+4], %g;"), {500}).out[0] ==
        500 * 64);
}

TEST_CASE("printf writes in the order of workgroups and threads") {
  // The format is "%03d|%-3s|%.1f%%\n", and the text "ab".
  const Ran ran = runEveryWay(kernelWith(R"(
      .local .align 8 .b8 packed[24];
      cvta.global.u64 %d0, format; cvta.global.u64 %d1, text; cvta.local.u64 %d2, packed;
      st.local.u32 [packed], %g; st.local.u64 [packed+8], %d1; st.local.f64 [packed+16], 2.5;
      { .param .b64 a, b; .param .b32 used;
        st.param.b64 [a], %d0; st.param.b64 [b], %d2; call (used), vprintf, (a, b); ld.param.b32 %r0, [used]; }
      st.global.u32 [%own], %r0;)",
                                         R"(
    .extern .func (.param .b32 r) vprintf(.param .b64 f, .param .b64 a);
    .global .b8 format[18] = {37,48,51,100,124,37,45,51,115,124,37,46,49,102,37,37,10,0};
    .global .b8 text[3] = {97,98,0};)"),
                              {2, {2}});
  CHECK(ran.result.printed == "000|ab |2.5%\n001|ab |2.5%\n002|ab |2.5%\n003|ab |2.5%\n");
  CHECK(ran.out[0] == 3);
}

TEST_CASE("a kernel's heap block is usable until it is freed, and can be freed once") {
  const std::string heap = ".extern .func (.param .b64 r) malloc(.param .b64 n);\n.extern .func free(.param .b64 p);";
  const std::string use = R"(
      { .param .b64 n, p; st.param.b64 [n], 8; call (p), malloc, (n); ld.param.b64 %d0, [p]; }
    AGAIN:
      st.u32 [%d0+4], %t; ld.u32 %r0, [%d0+4]; st.global.u32 [%own], %r0;)";
  const std::string release = "{ .param .b64 p; st.param.b64 [p], %d0; call free, (p); }";
  CHECK(runEveryWay(kernelWith(use + release, heap)).out[63] == 63);
  CHECK(runPtx(kernelWith(use + release + release, heap)).result.findings.at(0).kind == FindingKind::invalidFree);
  CHECK(runPtx(kernelWith(use + release + "bra AGAIN;", heap), {1, {1}}).result.findings.at(0).kind ==
        FindingKind::outOfBounds);
}

TEST_CASE("allocations keep their distance, and an address is never handed out twice") {
  GlobalMemory memory;
  const uint64_t first = memory.allocate("first", 100).address, second = memory.allocate("second", 100).address;
  CHECK(first % 256 == 0);
  CHECK(memory.find(first + 99)->name == "first");
  CHECK(memory.find(first + 100) == nullptr);
  CHECK(memory.nearest(first + 5000)->name == "first");
  CHECK(memory.nearest(second - 1)->name == "second");
  CHECK(memory.release(first));
  CHECK_FALSE(memory.release(first));
  CHECK(memory.allocate("third", 100).address != first);
}

}  // namespace wc::test
