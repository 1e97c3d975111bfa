// Every instruction against a real GPU's answers, and the cases that other emulators are known to get wrong.
#include <algorithm>
#include <cstdlib>
#include <set>

#include "emulator/exec/device.hpp"
#include "emulator/isa/scalar.hpp"
#include "emulator/isa/table.hpp"
#include "report/finding_wording.hpp"
#include "tests/answers/answers.hpp"
#include "tests/emulator/isa/conformance/judge.hpp"
#include "tests/emulator/isa/conformance/operands.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/program.hpp"

namespace wc::test {
namespace {

const GpuAnswers& conformanceAnswers() {
  static const GpuAnswers answers = [] {
    const char* other = std::getenv("WARPCOUNT_CONFORMANCE_ANSWERS");
    return GpuAnswers::read(other != nullptr ? other : sourcePath("data/conformance/instructions.zst"));
  }();
  return answers;
}

struct BatchRun {
  std::vector<Outcome> outcomes;
  std::vector<Finding> findings;
};

BatchRun emulateBatch(const Batch& batch, bool referencePath = false) {
  Launch launch = batch.launch();
  const auto module = std::make_shared<const ptx::Module>(ptx::parse(batch.ptx()));
  Emulation emulation = emulate(module, launch, {.threads = 1, .referencePath = referencePath});
  return {batch.outcomes(launch), std::move(emulation.findings)};
}

BatchRun emulateCase(const Case& testCase) { return emulateBatch(Batch({&testCase, 1})); }

/// What `code` leaves in d, given a, b and c in registers.
uint32_t resultOf(const std::string& code, uint32_t a = 0, uint32_t b = 0, uint32_t c = 0) {
  const std::string setup = ".reg .b32 a, b, c; .reg .pred p; mov.b32 a, " + std::to_string(a) + "; mov.b32 b, " +
                            std::to_string(b) + "; mov.b32 c, " + std::to_string(c) + "; ";
  return uint32_t(emulateCase({"b32 d =", setup + code}).outcomes[0][0]);
}

}  // namespace

TEST_CASE("every instruction gives the GPU's answers, on both paths") {
  const GpuAnswers& answers = conformanceAnswers();
  INFO("recorded on " << answers.gpu << ", " << answers.date);
  REQUIRE(answers.at("operands") == digestOfOutcome(operandTable()));

  const std::vector<Case> cases = conformanceCases();
  std::string faults;
  for (const Batch& batch : batchesOf(cases)) {
    const BatchRun reference = emulateBatch(batch, true), tuned = emulateBatch(batch, false);
    for (const Finding& finding : reference.findings) {
      if (finding.kind != FindingKind::divisionByZero) faults += messageOf(finding) + '\n';
    }
    for (size_t i = 0; i < batch.cases().size(); ++i) {
      const Case& testCase = batch.cases()[i];
      faults += disagreement(testCase, reference.outcomes[i], answers.at(testCase.name));
      if (tuned.outcomes[i] != reference.outcomes[i]) faults += testCase.name + "\n  differs between the paths\n";
    }
  }
  INFO(faults);
  CHECK(faults.empty());
}

TEST_CASE("one wrong bit fails an exact case, and a small error an approximate one") {
  const auto failsWith = [](const Case& testCase, uint64_t flippedBit) {
    Outcome outcome = emulateCase(testCase).outcomes[0];
    const std::string& answer = conformanceAnswers().at(testCase.name);
    REQUIRE(disagreement(testCase, outcome, answer).empty());
    outcome[448] ^= flippedBit;
    return !disagreement(testCase, outcome, answer).empty();
  };
  CHECK(failsWith({"f32 d = f32 a, f32 b", "add.f32 d, a, b;"}, 1));
  CHECK(failsWith({"f32 d = f32 a", "ex2.approx.f32 d, a;"}, 8));
}

TEST_CASE("the conformance cases reach every row that they can") {
  std::set<const isa::Row*> reached;
  const std::vector<Case> cases = conformanceCases();
  for (const Batch& batch : batchesOf(cases)) {
    const ptx::Module module = ptx::parse(batch.ptx());
    for (const ptx::Function& function : module.functions) {
      for (const ptx::Instruction& instruction : function.instructions) {
        reached.insert(&isa::rowFor(instruction, module.source));
      }
    }
  }
  // tests/emulator/warp has the families in which threads work together. Whole programs test textures.
  const std::set elsewhere = {&isa::atomicFamily,       &isa::warpFamily,          &isa::asynchronousFamily,
                              &isa::matrixMemoryFamily, &isa::matrixProductFamily, &isa::clusterFamily,
                              &isa::bulkCopyFamily,     &isa::warpgroupFamily,     &isa::textureFamily};
  std::string missed;
  for (const isa::Family* family : isa::families()) {
    for (const isa::Row& row : family->rows) {
      if (!elsewhere.contains(family) && !reached.contains(&row)) missed.append(row.syntax).append(";");
    }
  }
  CHECK(missed == "trap;brkpt;");  // They end the launch, and are tested next.
}

TEST_CASE("trap, brkpt and an index beyond a branch list end the launch with an error") {
  for (const char* code : {"trap;", "brkpt;", "list: .branchtargets x, x; brx.idx a, list; x:"}) {
    INFO(code);
    CHECK(hasError(emulateCase({"= lane a", code}).findings));
  }
}

TEST_CASE("the largest int converts to float in all four directions") {
  CHECK(resultOf("cvt.rz.f32.s32 d, a;", 2147483647) == isa::toBits(2147483520.0F));
  CHECK(resultOf("cvt.rm.f32.s32 d, a;", 2147483647) == isa::toBits(2147483520.0F));
  CHECK(resultOf("cvt.rn.f32.s32 d, a;", 2147483647) == isa::toBits(2147483648.0F));
  CHECK(resultOf("cvt.rp.f32.s32 d, a;", 2147483647) == isa::toBits(2147483648.0F));
  CHECK(resultOf("cvt.rm.f32.s32 d, a;", -2147483647) == isa::toBits(-2147483648.0F));
  CHECK(resultOf("cvt.rp.f32.s32 d, a;", -2147483647) == isa::toBits(-2147483520.0F));
}

TEST_CASE("a negated predicate is honoured") {
  CHECK(resultOf("setp.eq.u32 p, a, 1; selp.u32 d, b, c, !p;", 1, 20, 30) == 30);
  CHECK(resultOf("setp.eq.u32 p, a, 1; mov.u32 d, b; @!p bra over; mov.u32 d, c; over:", 1, 20, 30) == 30);
  CHECK(resultOf("setp.eq.u32 p, a, 1; mov.u32 d, b; @!p bra over; mov.u32 d, c; over:", 0, 20, 30) == 20);
}

TEST_CASE("bfe past the top bit gives zero, or the sign") {
  CHECK(resultOf("bfe.u32 d, a, b, c;", 0x80000000, 40, 4) == 0);
  CHECK(resultOf("bfe.s32 d, a, b, c;", 0x80000000, 40, 4) == 0xffffffff);
  CHECK(resultOf("bfe.s32 d, a, b, c;", 0x80000000, 40, 0) == 0);
  CHECK(resultOf("bfe.s32 d, a, b, c;", 0x7fffffff, 40, 4) == 0);
}

TEST_CASE("video instructions work on bytes and half-words as the manual says") {
  const std::pair<const char*, uint32_t> expected[] = {
      {"vadd4.u32.u32.u32 d, a, b, c;", 0x00017f08},     {"vadd4.u32.u32.u32.sat d, a, b, c;", 0xffff7f08},
      {"vadd4.s32.s32.s32.sat d, a, b, c;", 0x80017f08}, {"vsub2.u32.u32.u32.sat d, a, b, c;", 0x00fd7efe},
      {"vavrg4.s32.s32.s32 d, a, b, c;", 0x80014004},    {"vabsdiff4.u32.u32.u32.add d, a, b, c;", 0x11111111 + 382},
      {"vmin4.s32.s32.s32 d, a, b, c;", 0x80ff0003},     {"vmax2.u32.u32.u32 d.h0, a.h01, b, c;", 0x111180ff},
      {"vset4.u32.u32.gt d, a, b, c;", 0x00010100},      {"vset4.s32.s32.le.add d.b210, a, b, c;", 0x11111113},
  };
  for (const auto& [code, result] : expected) {
    INFO(code);
    CHECK(resultOf(code, 0x80ff7f03, 0x80020005, 0x11111111) == result);
  }
  CHECK_THROWS_WITH(resultOf("vadd2.u32.u32.u32 d, a.h14, b, c;"), mentions("selector"));
}

TEST_CASE("each thread has its own carry, which outlives a scope") {
  const Outcome carries =
      emulateCase({"u32 d =", "{ .reg .u32 t; add.cc.u32 t, %thread, -3; } addc.u32 d, 0, 0;"}).outcomes[0];
  CHECK(Outcome(carries.begin(), carries.begin() + 5) == Outcome{0, 0, 0, 1, 1});
}

TEST_CASE("integer division never traps, and a zero divisor is a warning") {
  CHECK(resultOf("div.s32 d, a, b;", 7, 0) == 0xffffffff);
  CHECK(resultOf("rem.u32 d, a, b;", 7, 0) == 0xffffffff);
  CHECK(resultOf("div.s32 d, a, b;", 0x80000000, -1) == 0x80000000);
  CHECK(resultOf("rem.s32 d, a, b;", 0x80000000, -1) == 0);

  const std::vector<Finding> findings = emulateCase({"u32 d =", "div.u32 d, 7, %thread;"}).findings;
  REQUIRE(findings.size() == 1);
  CHECK(findings[0].kind == FindingKind::divisionByZero);
  CHECK(findings[0].severity == Severity::warning);
  CHECK(emulateCase({"u32 d =", "add.u32 d, %thread, 1; div.u32 d, 7, d;"}).findings.empty());
}

}  // namespace wc::test
