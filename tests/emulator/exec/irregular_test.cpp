// The quick ways through gathers, vectors, stacks and lone threads, against the reference path and known answers.
#include <algorithm>
#include <string>

#include <fmt/format.h>

#include "tests/emulator/exec/harness.hpp"
#include "tests/support/catch.hpp"

namespace wc::test {
namespace {

/// %r0 is scrambled and has no pattern, and %p0 holds in about half the lanes.
std::string irregularKernel(const std::string& body) {
  return kernelWith(R"(and.b32 %r0, %g, 4095; mad.wide.u32 %d0, %r0, 4, %in; ld.global.u32 %r0, [%d0];
    and.b32 %r31, %r0, 0x10000; setp.ne.u32 %p0, %r31, 0;
    )" + body);
}

}  // namespace

TEST_CASE("addresses made of a dense index are the same on every path") {
  const std::string address = GENERATE(
      "and.b32 %r1, %r0, 1023; mad.wide.u32 %d1, %r1, 4, %in;",
      "shr.s32 %r1, %r0, 24; add.u64 %d2, %in, 512; mad.wide.s32 %d1, %r1, 4, %d2;",
      "shl.b32 %r1, %r0, 2; cvt.u64.u32 %d1, %r1; and.b64 %d1, %d1, 1020; add.u64 %d1, %in, %d1;",
      "shr.u32 %r1, %r0, 22; cvt.s64.s32 %d2, %r1; shl.b64 %d3, %d2, 3; add.u64 %d1, %d3, %in;",
      "shr.u32 %r1, %r0, 22; or.b32 %r1, %r1, 0x40000000; sub.u64 %d2, %in, 0x100000000; mad.wide.u32 %d1, %r1, 4, "
      "%d2;",
      "shr.u32 %r1, %r0, 22; or.b32 %r1, %r1, 0x20000000; sub.u64 %d2, %in, 0x80000000; mad.wide.u32 %d1, %r1, 4, %d2;",
      "shr.u32 %r1, %r0, 22; selp.u32 %r1, 100000, %r1, %p0; mad.wide.u32 %d1, %r1, 4, %in;",
      "shr.u32 %r1, %r0, 22; mad.wide.u32 %d1, %r1, 4, %in; @%p0 mad.wide.u32 %d1, %r1, 8, %in;");
  INFO(address);
  const Ran ran = runEveryWay(irregularKernel(address + R"(
    and.b32 %r2, %r0, 3; @%p0 bra DONE;
    AGAIN: ld.global.u32 %r3, [%d1+4]; mad.lo.u32 %r4, %r4, 31, %r3; add.u64 %d1, %d1, 4;
    sub.u32 %r2, %r2, 1; setp.ge.s32 %p1, %r2, 0; @%p1 bra AGAIN;
    DONE: sub.u64 %d1, %d1, %in; mov.b64 {%r5, %r6}, %d1; add.u32 %r4, %r4, %r5; add.u32 %r4, %r4, %r6;
    st.global.u32 [%own], %r4;)"),
                              {3, {80}});
  CHECK(ran.result.findings.empty());
}

TEST_CASE("a dense index that is out of bounds or misaligned is a finding on every path") {
  for (const std::string scaled :
       {"shr.u32 %r1, %r0, 19; mad.wide.u32 %d1, %r1, 4, %in;", "shr.s32 %r1, %r0, 28; mad.wide.s32 %d1, %r1, 4, %in;",
        "shr.u32 %r1, %r0, 24; mad.wide.u32 %d1, %r1, 2, %in;"}) {
    INFO(scaled);
    CHECK(runEveryWay(irregularKernel(scaled + "ld.global.u32 %r2, [%d1];")).result.findings.size() == 1);
  }
}

TEST_CASE("a vector of any shape comes back from any space as it was stored, under any mask") {
  struct Vector {
    uint32_t elements, bits;
  };
  for (const auto [elements, bits] : {Vector{2, 8}, {4, 8}, {2, 16}, {4, 16}, {2, 32}, {4, 32}, {1, 64}, {2, 64}}) {
    const std::string wide = bits == 64 ? "%d" : "%r";
    const auto list = [&, elements = elements](uint32_t first) {
      std::string names;
      for (uint32_t index = 0; index < elements; ++index) names += fmt::format(", {}{}", wide, first + index);
      return elements == 1 ? names.substr(2) : "{" + names.substr(2) + "}";
    };
    const std::string type = fmt::format("{}.u{}", elements == 1 ? "" : fmt::format(".v{}", elements), bits);
    for (const auto& [space, place] :
         {std::pair("shared", fmt::format("mov.u32 %r1, tile; mad.lo.u32 %r1, %t, {}, %r1;", elements * bits / 8)),
          {"shared", "mov.u32 %r1, tile; mad.lo.u32 %r1, %t, 32, %r1; and.b32 %r2, %r0, 16; add.u32 %r1, %r1, %r2;"},
          {"local", "mov.u32 %r1, stack;"},
          {"local", "mov.u32 %r1, stack; and.b32 %r2, %r0, 48; add.u32 %r1, %r1, %r2;"}}) {
      std::string body = ".shared .align 16 .b8 tile[4096]; .local .align 16 .b8 stack[64];" + place;
      for (uint32_t index = 0; index < elements; ++index) {
        body += bits == 64 ? fmt::format("mul.wide.u32 %d{}, %r0, {};", 4 + index, 0x9E3779B1U + 2 * index)
                           : fmt::format("mul.lo.u32 %r{}, %r0, {};", 4 + index, 0x9E3779B1U + 2 * index);
      }
      body += fmt::format("st.{0}{1} [%r1], {2}; @%p0 st.{0}{1} [%r1], {3};", space, type, list(4), list(12));
      body += fmt::format("ld.{0}{1} {2}, [%r1]; @!%p0 ld.{0}{1} {2}, [%r1];", space, type, list(8));
      for (uint32_t index = 0; index < elements; ++index) {
        body += fmt::format("selp.b{0} {1}2, 0, {1}{2}, %p0; and.b{0} {1}2, {1}2, {4}; setp.eq.b{0} %p1, {1}2, {1}{3};",
                            std::max(bits, 32U), wide, 4 + index, 8 + index, ~uint64_t{0} >> (64 - bits));
        body += "@%p1 add.u32 %r20, %r20, 1;";
      }
      INFO(body);
      const Ran ran = runEveryWay(irregularKernel(body + "st.global.u32 [%own], %r20;"), {2, {70}});
      REQUIRE(ran.out == std::vector<uint32_t>(140, elements));
    }
  }
}

TEST_CASE("loads whose lanes swap places, or lie pages apart, are the same on every path") {
  for (const std::string index :
       {"xor.b32 %r1, %t, 5;", "sub.u32 %r1, 127, %t;", "shr.u32 %r1, %t, 1;", "min.u32 %r1, %t, 9;"})
    runEveryWay(
        kernelWith(index + "mad.wide.u32 %d0, %r1, 4, %in; ld.global.u32 %r2, [%d0]; st.global.u32 [%own], %r2;"),
        {2, {100}});
  const Ran ran = runEveryWay(kernelWith(R"(mad.wide.u32 %d0, %t, 4096, %out; st.global.u32 [%d0], %t;
    ld.global.u32 %r1, [%d0]; st.global.u32 [%d0+4], %r1;)"),
                              {1, {100}, 1024});
  CHECK(ran.out[99 * 1024 + 1] == 99);
}

TEST_CASE("one thread's long loop leaves the registers of those that wait alone") {
  const std::string loop = R"(mov.u32 %r1, %t; mov.u32 %r2, 0; mad.wide.u32 %d1, %t, 4, %in; setp.eq.u32 %p2, %t, 3;
    setp.eq.u32 %p1, %t, 37; selp.u32 %r3, {}, 1, %p1;
    AGAIN: add.u32 %r1, %r1, %t; ld.global.u32 %r4, [%d1]; add.u64 %d1, %d1, 4; not.pred %p2, %p2;
    atom.shared.add.u32 %r5, [sum], 1; add.u32 %r2, %r2, 1; setp.lt.u32 %p3, %r2, %r3; @%p3 bra AGAIN;
    bar.sync 0; @%p2 add.u32 %r1, %r1, 100000; mad.lo.u32 %r1, %r5, 1000000, %r1; st.global.u32 [%own], %r1;)";
  const auto turning = [&](uint32_t turns) {
    return runEveryWay(kernelWith(".shared .u32 sum;" + fmt::format(fmt::runtime(loop), turns)), {3});
  };
  const Ran ran = turning(101);
  CHECK(ran.out[128 + 37] == 163'000'000 + 100'000 + 102 * 37);
  CHECK(ran.out[128 + 36] == 36'000'000 + 100'000 + 2 * 36);
  CHECK(ran.out[128 + 3] == 3'000'000 + 2 * 3);

  const Ran faulted = turning(5000);
  REQUIRE(faulted.result.findings.size() == 1);
  CHECK(faulted.result.findings.front().count == 3);
}

TEST_CASE("atomics on one word that seldom change it give each lane what it would have met in turn") {
  for (const std::string atomic :
       {"max.u32 %r2, [word], %r0", "max.u32 %r2, [word], %t", "cas.b32 %r2, [word], %r1, %t"}) {
    const std::string body = fmt::format(
        ".shared .u32 word; and.b32 %r1, %r0, 63; @%p0 atom.shared.{0}; atom.shared.{0}; st.global.u32 [%own], %r2;",
        atomic);
    const Ran ran = runEveryWay(irregularKernel(body), {8, {200}});
    CHECK(ran.result.findings.empty());
  }
}

TEST_CASE("a NaN that can be seen is the GPU's, whatever was left of it on the way") {
  const Ran ran = runEveryWay(irregularKernel(R"(or.b32 %r1, %r0, 0x7f800001; mov.b32 %f1, %r1;
    add.f32 %f2, %f1, %f1; mul.f32 %f3, %f2, %f1; fma.rn.f32 %f4, %f3, %f2, %f1; sub.f32 %f5, %f4, %f1;
    copysign.f32 %f6, %f3, 0f3F800000; mad.wide.u32 %d1, %g, 8, %out; st.global.v2.f32 [%d1], {%f5, %f6};)"),
                              {1, {64}, 2});
  for (size_t thread = 0; thread < 64; ++thread) {
    CHECK(ran.out[2 * thread] == 0x7fffffff);
    CHECK(ran.out[2 * thread + 1] == 0x3f800000);
  }
}

TEST_CASE("a loop that outlasts its trace is predicted alike on both paths") {
  const std::string ptx =
      kernelWith(R"(mad.wide.u32 %d0, %t, 64, %in; mov.u32 %r2, %ctaid.x; mad.lo.u32 %r2, %r2, 900, 1100;
    AGAIN: ld.global.u32 %r1, [%d0]; st.global.u32 [%own], %r1; sub.u32 %r2, %r2, 1; setp.ne.u32 %p0, %r2, 0; @%p0 bra AGAIN;)");
  const auto estimate = [&](bool referencePath) {
    return runPtx(ptx, {2}, {.threads = 1, .referencePath = referencePath}).result.estimate.value();
  };
  const auto tuned = estimate(false), reference = estimate(true);
  CHECK(tuned.prediction.microseconds == reference.prediction.microseconds);
  CHECK(tuned.memory.l2ReadSectors == reference.memory.l2ReadSectors);
}

}  // namespace wc::test
