// The vector loops and fused steps of every SIMD level against the reference path.
#include <algorithm>
#include <string>
#include <vector>

#include <fmt/format.h>

#include "tests/emulator/exec/harness.hpp"
#include "tests/support/catch.hpp"

namespace wc::test {
namespace {

struct DotProductCase {
  uint32_t bytes;
  /// Each has `{0}` and `{1}` for the factors' addresses. The sum is in %h0, %f0, %r0 or %x0.
  const char* term;
  /// What keeps the input's words finite and near each other in this type.
  uint32_t kept = ~0U, set = 0;
};

const DotProductCase dotProductCases[] = {
    {4, "ld.shared.f32 x, {0}; ld.shared.f32 y, {1}; fma.rn.f32 %f0, y, x, %f0;", 0x81ffffff, 0x3e000000},
    {4, "ld.shared.f32 x, {0}; ld.shared.f32 y, {1}; fma.rn.f32 %f0, x, y, %f0;"},
    {8, "ld.shared.f64 u, {0}; ld.shared.f64 v, {1}; fma.rn.f64 %x0, u, v, %x0;", 0x803fffff, 0x3fc00000},
    {2, "ld.shared.b16 p, {0}; ld.shared.b16 q, {1}; fma.rn.f16 %h0, p, q, %h0;", 0xbfffbfff},
    {2, "ld.shared.b16 p, {0}; ld.shared.b16 q, {1}; fma.rn.f16 %h0, p, q, %h0;", 0xbe01be01},
    {2, "ld.shared.b16 p, {0}; ld.shared.b16 q, {1}; fma.rn.f16 %h0, p, q, %h0;"},
    {2, "ld.shared.b16 p, {0}; ld.shared.b16 q, {1}; fma.rn.bf16 %h0, p, q, %h0;", 0x8fc18fc1, 0x30003000},
    {2, "ld.shared.b16 p, {0}; ld.shared.b16 q, {1}; fma.rn.bf16 %h0, p, q, %h0;"},
    {2, "ld.shared.b16 p, {0}; cvt.f32.f16 x, p; ld.shared.b16 q, {1}; cvt.f32.f16 y, q; fma.rn.f32 %f0, x, y, %f0;",
     0xbfffbfff},
    {2,
     "ld.shared.b16 p, {0}; mov.b32 x, {{0, p}}; ld.shared.b16 q, {1}; mov.b32 y, {{0, q}}; fma.rn.f32 %f0, x, y, %f0;",
     0x83ff83ff, 0x3c003c00},
    {1, "ld.shared.s8 i, {0}; ld.shared.s8 j, {1}; mad.lo.s32 %r0, i, j, %r0;"},
    {1, "ld.shared.u8 i, {0}; ld.shared.u8 j, {1}; mad.lo.s32 %r0, i, j, %r0;"},
};

constexpr const char* sumRegisters = ".reg .b16 %h<4>; .reg .f64 %x<2>;\n";

/// Fills 16 KB of shared memory from `in`, and runs `terms` several times on rows at %r1 and columns at %r2.
std::string dotProductKernel(const DotProductCase& type, const std::string& terms) {
  return kernelWith(fmt::format(R"({} .shared .align 8 .b8 tile[16384];
    mov.u32 %r3, tile; shl.b32 %r4, %t, 2;
    FILL: cvt.u64.u32 %d0, %r4; add.u64 %d0, %d0, %in; ld.global.u32 %r5, [%d0]; and.b32 %r5, %r5, {}; or.b32 %r5, %r5, {};
    add.u32 %r6, %r3, %r4; st.shared.u32 [%r6], %r5; add.u32 %r4, %r4, 512; setp.lt.u32 %p0, %r4, 16384; @%p0 bra FILL;
    bar.sync 0;
    mov.u32 %r7, %tid.y; mad.lo.u32 %r1, %r7, 1024, %r3; mov.u32 %r7, %tid.x; mad.lo.u32 %r2, %r7, {}, %r3;
    mov.u32 %r8, 0; and.b32 %r9, %g, 256; setp.ne.u32 %p1, %r9, 0; setp.gt.and.u32 %p1, %t, 100, %p1;
    AGAIN: @%p1 bra SKIP;
    {}
    SKIP: mov.b64 {{%r10, %r11}}, %x0; cvt.u32.u16 %r12, %h0; mov.b32 %r13, %f0;
    xor.b32 %r10, %r10, %r11; add.u32 %r10, %r10, %r12; add.u32 %r10, %r10, %r13; add.u32 %r10, %r10, %r0;
    mad.lo.u32 %r14, %r14, 31, %r10; mov.b16 %h0, 1;
    add.u32 %r1, %r1, 64; add.u32 %r2, %r2, 512; add.u32 %r8, %r8, 1; setp.lt.u32 %p0, %r8, 16; @%p0 bra AGAIN;
    st.global.u32 [%own], %r14;)",
                                sumRegisters, type.kept, type.set, type.bytes, terms));
}

void requireFusedAndAlike(const std::string& ptx, size_t fusedOperations) {
  INFO(ptx);
  std::string last;
  runPtx(ptx, {1, {16, 8}}, {.dumpIr = [&](std::string_view text) { last = text; }});
  size_t fused = 0;
  for (size_t at = last.find("fused with"); at != std::string::npos; at = last.find("fused with", at + 1)) ++fused;
  CHECK(fused >= fusedOperations);
  CHECK(runEveryWay(ptx, {3, {16, 10}}).result.findings.empty());
}

}  // namespace

TEST_CASE("instructions on 16 bits give the same on every path, for every first operand") {
  const std::vector<std::string> instructions = {"add.f16 %h0, %h1, %h2",
                                                 "sub.f16 %h0, %h1, %h2",
                                                 "mul.f16 %h0, %h1, %h2",
                                                 "fma.rn.f16 %h0, %h1, %h2, %h3",
                                                 "neg.f16 %h0, %h1",
                                                 "abs.f16 %h0, %h1",
                                                 "min.f16 %h0, %h1, %h2",
                                                 "max.f16 %h0, %h1, %h2",
                                                 "ex2.approx.f16 %h0, %h1",
                                                 "fma.rn.bf16 %h0, %h1, %h2, %h3",
                                                 "min.bf16 %h0, %h1, %h2",
                                                 "neg.bf16 %h0, %h1",
                                                 "fma.rn.f16x2 %r0, %r1, %r2, %r3",
                                                 "add.f16x2 %r0, %r1, %r2",
                                                 "max.f16x2 %r0, %r1, %r2",
                                                 "fma.rn.bf16x2 %r0, %r1, %r2, %r3",
                                                 "abs.bf16x2 %r0, %r1",
                                                 "cvt.f32.f16 %r0, %h1",
                                                 "cvt.f32.bf16 %r0, %h1",
                                                 "cvt.rn.f16.f32 %h0, %r1",
                                                 "cvt.rn.bf16.f32 %h0, %r1",
                                                 "cvt.rna.tf32.f32 %r0, %r1",
                                                 "cvt.rn.f16.s32 %h0, %r5",
                                                 "div.rn.ftz.f32 %r0, %r1, %r2",
                                                 "sqrt.rn.ftz.f32 %r0, %r1",
                                                 "add.rz.f32 %r0, %r1, %r2",
                                                 "shr.s32 %r0, %r1, 40",
                                                 "shl.b32 %r0, %r1, 7",
                                                 "cvt.rzi.s32.f32 %r0, %r1",
                                                 "cvt.rzi.u32.f32 %r0, %r1",
                                                 "shr.s16 %h0, %h1, %r4",
                                                 "shl.b16 %h0, %h1, %r4",
                                                 "min.s16 %h0, %h1, %h2",
                                                 "max.u16 %h0, %h1, %h2",
                                                 "mul.wide.s16 %r0, %h1, %h2",
                                                 "set.lt.u32.s16 %r0, %h1, %h2",
                                                 "sin.approx.f32 %r0, %r1",
                                                 "cos.approx.f32 %r0, %r1",
                                                 "lg2.approx.f32 %r0, %r1",
                                                 "ex2.approx.f32 %r0, %r1",
                                                 "tanh.approx.f32 %r0, %r1",
                                                 "rsqrt.approx.f32 %r0, %r1",
                                                 "fma.rm.f32 %r0, %r1, %r2, %r3",
                                                 "div.s32 %r0, %r2, %r5",
                                                 "rem.u32 %r0, %r2, %r5",
                                                 "prmt.b32 %r0, %r2, %r3, %g",
                                                 "dp4a.s32.s32 %r0, %r1, %r2, %r3"};
  // %h1 and the upper half of %r1 count through all values, and are loaded so as to have no pattern.
  std::string body = std::string(sumRegisters) + R"(
    rem.u32 %r6, %g, 4093; mad.wide.u32 %d0, %r6, 4, %in; ld.global.u32 %r2, [%d0]; ld.global.u32 %r3, [%d0+4];
    and.b32 %r1, %r3, 0xffff; mad.lo.u32 %r1, %g, 0x10000, %r1; mov.b32 {%h3, %h1}, %r1; cvt.u16.u32 %h2, %r2;
    and.b32 %r4, %r2, 31; shr.s32 %r5, %r1, %r4; or.b32 %r5, %r5, 1;)";
  body += fmt::format("mad.wide.u32 %d1, %g, {}, %out;\n", 4 * instructions.size());
  for (size_t index = 0; index < instructions.size(); ++index) {
    const bool isNarrow = instructions[index].find("%h0") != std::string::npos;
    body += fmt::format("{}; st.global.b{} [%d1+{}], {};\n", instructions[index], isNarrow ? 16 : 32, 4 * index,
                        isNarrow ? "%h0" : "%r0");
  }
  CHECK(
      runEveryWay(kernelWith(body), {256, {256}, static_cast<uint32_t>(instructions.size())}).result.findings.empty());
}

TEST_CASE("dot products of every type are fused, and give the same on every path") {
  for (const DotProductCase& type : dotProductCases) {
    std::string terms;
    for (uint32_t k = 0; k < 4; ++k) {
      const std::string a = fmt::format("[%r1+{}]", k * type.bytes), b = fmt::format("[%r2+{}]", k * 128);
      terms += "{ .reg .f32 x, y; .reg .f64 u, v; .reg .b16 p, q; .reg .b32 i, j; " +
               fmt::vformat(type.term, fmt::make_format_args(a, b)) + " }\n";
    }
    requireFusedAndAlike(dotProductKernel(type, terms), 11);
  }
}

TEST_CASE("bytes that are packed for dp4a are fused too") {
  for (const std::string type : {"s32", "u32"}) {
    std::string terms = ".reg .b32 a<7>, b<7>;\n";
    for (uint32_t k = 0; k < 4; ++k)
      terms += fmt::format("ld.shared.u8 a{0}, [%r1+{0}]; ld.shared.u8 b{0}, [%r2+{1}];\n", k, 128 * k);
    terms +=
        "prmt.b32 a4, a1, a0, 0x7604; prmt.b32 a5, a3, a2, 0x7604; prmt.b32 a6, a5, a4, 0x1054;\n"
        "prmt.b32 b4, b0, b1, 0x7604; prmt.b32 b5, b2, b3, 0x7640; prmt.b32 b6, b4, b5, 0x5140;\n";
    requireFusedAndAlike(dotProductKernel({1, ""}, terms + fmt::format("dp4a.{0}.{0} %r0, a6, b6, %r0;", type)), 14);
  }
}

TEST_CASE("an unwritten factor is followed through a dot product that was running fused") {
  const std::string body = R"(.shared .align 4 .b8 tile[2048];
    mov.u32 %r0, tile; mad.lo.u32 %r1, %t, 4, %r0; mov.u32 %r2, 0;
    st.shared.u32 [%r1], 0; st.shared.u32 [%r1+256], 0; st.shared.u32 [%r1+512], 0; st.shared.u32 [%r1+768], 0; bar.sync 0;
    AGAIN: ld.shared.f32 %f1, [%r0]; ld.shared.f32 %f2, [%r1]; fma.rn.f32 %f0, %f1, %f2, %f0;
    ld.shared.f32 %f3, [%r0+4]; ld.shared.f32 %f4, [%r1+256]; fma.rn.f32 %f0, %f3, %f4, %f0;
    add.u32 %r1, %r1, 256; add.u32 %r2, %r2, 1; setp.lt.u32 %p0, %r2, 4; @%p0 bra AGAIN;
    st.global.f32 [%own], %f0;)";
  const auto module = std::make_shared<ptx::Module>(ptx::parse({"test.ptx", kernelWith(body)}));
  for (const EmulationOptions& options : everyPath()) {
    const Buffer buffer = Buffer::unwritten("out", ElementType::u32, {64});
    Launch launch{"k", {{1}, {64}}, {buffer, buffer}};
    const LaunchResult result = runLaunch(module, launch, {.emulation = options});
    REQUIRE(result.findings.size() == 1);
    CHECK(result.findings.front().kind == FindingKind::uninitialized);
    CHECK(result.counts.sharedLoads == 16 * 64);
  }
}

TEST_CASE("workgroups that take tickets do so in order, or on request in any") {
  const std::string ptx = kernelWith("atom.global.add.u32 %r0, [%out], 1; st.global.u32 [%own+2048], %r0;");
  for (const bool anyOrder : {false, true}) {
    const Ran ran = runPtx(ptx, {8, {64}, 2}, {.threads = 4, .anyOrder = anyOrder});
    std::vector<uint32_t> tickets(ran.out.begin() + 512, ran.out.end());
    if (anyOrder) std::sort(tickets.begin(), tickets.end());
    for (uint32_t thread = 0; thread < 512; ++thread) REQUIRE(tickets[thread] == thread);
  }
}

}  // namespace wc::test
