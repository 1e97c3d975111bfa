// What lowering promises the executor and the user, with nothing run.
#include "base/errors.hpp"
#include "base/files.hpp"
#include "emulator/isa/compare.hpp"
#include "emulator/isa/convert.hpp"
#include "emulator/isa/floating.hpp"
#include "emulator/isa/integer.hpp"
#include "emulator/isa/logic.hpp"
#include "emulator/isa/operation.hpp"
#include "emulator/isa/table.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/program.hpp"

namespace wc::isa {
namespace {

/// Lowers a kernel whose line 7 is `statement`.
LoweredFunction lowerStatement(const std::string& statement, const LoweringOptions& options = {}) {
  const ptx::Module module =
      ptx::parse({"test.ptx",
                  ".version 8.0\n.target sm_80\n.address_size 64\n"
                  ".global .u32 g; .shared .u32 s; .const .u32 c; .func one(.param .b32 x) { ret; }\n"
                  ".entry k(.param .u32 n) {\n"
                  ".reg .b16 h; .reg .b32 r; .reg .b64 d; .reg .f32 f; .reg .pred p; .param .b64 wide;\n" +
                      statement + "\nret; }"});
  return lower(module, module.functions.back(), options);
}

std::vector<Scalar> functionsOf(const LoweredFunction& lowered) {
  std::vector<Scalar> functions;
  for (const Operation& operation : lowered.operations) {
    if (const auto* compute = std::get_if<Compute>(&operation.action)) functions.push_back(compute->function);
  }
  return functions;
}

}  // namespace

TEST_CASE("common instructions lower to the functions that the executor knows") {
  const std::pair<const char*, std::vector<Scalar>> expectations[] = {
      {"add.s32 r, r, 1;", {scalar<add<uint32_t>>}},
      {"mad.lo.s64 d, d, d, d;", {scalar<multiplyAddLow<uint64_t>>}},
      {"mad.wide.s32 d, r, 4, d;", {scalar<multiplyWide<int32_t>>, scalar<add<uint64_t>>}},
      {"mov.f32 f, 1.0;", {scalar<copy<uint32_t>>}},
      {"cvt.s64.s32 d, r;", {scalar<convert<uint64_t, int32_t>>}},
      {"cvt.u32.u64 r, d;", {scalar<convert<uint32_t, uint64_t>>}},
      {"cvt.rn.f32.s32 f, r;", {scalar<convert<float, int32_t>>}},
      {"cvt.rzi.s32.f32 r, f;", {scalar<truncate<int32_t, float>>}},
      {"cvta.to.global.u64 d, d;", {scalar<copy<uint64_t>>}},
      {"cvta.shared.u64 d, d;", {scalar<add<uint64_t>>}},
      {"setp.ge.s32 p, r, 0;", {scalar<lessOrEqual<int32_t>>}},
      {"setp.eq.s32 p, r, 0;", {scalar<equal<uint32_t>>}},
      {"selp.f32 f, f, f, p;", {scalar<select<uint32_t>>}},
      {"fma.rn.f32 f, f, f, f;", {scalar<fusedMultiplyAdd<float>>}},
      {"fma.rn.ftz.f32 f, f, f, f;", {scalar<fusedMultiplyAddFlushing>}},
      {"ld.global.u8 r, [d];", {}},
  };
  for (const auto& expectation : expectations) {
    INFO(expectation.first);
    CHECK((functionsOf(lowerStatement(expectation.first)) == expectation.second));
  }
  CHECK((functionsOf(lowerStatement("fma.rn.f32 f, f, f, f;", {.roundFmaTwice = true})) ==
         std::vector<Scalar>{scalar<multiplyThenAdd>}));
}

TEST_CASE("an instruction's work is its multiply-adds, adds and multiplies") {
  const std::pair<const char*, Work> expectations[] = {
      {"fma.rn.f32 f, f, f, f;", {1, 2}},   {"mad.rz.f64 d, d, d, d;", {1, 2}},
      {"fma.rn.f16x2 r, r, r, r;", {2, 4}}, {"sub.f32 f, f, f;", {0, 1}},
      {"mul.f16x2 r, r, r;", {0, 2}},       {"mad.lo.s32 r, r, r, r;", {0, 0}},
      {"div.rn.f32 f, f, f;", {0, 0}},      {"div.full.f32 f, f, f;", {.inexact = true}},
      {"max.f32 f, f, f;", {0, 0}},         {"tanh.approx.f16 h, h;", {.inexact = true}},
  };
  for (const auto& expectation : expectations) {
    INFO(expectation.first);
    const Work work = lowerStatement(expectation.first).work[0], &expected = expectation.second;
    CHECK((work.fma == expected.fma && work.flops == expected.flops && work.inexact == expected.inexact));
  }
}

TEST_CASE("a guard is a branch that is not counted, except on bra") {
  const auto firstBranchOf = [](const char* code) {
    return std::get<Branch>(lowerStatement(code).operations[0].action);
  };
  const Branch skip = firstBranchOf("@p add.s32 r, r, 1;"), own = firstBranchOf("@!p bra x; x:");
  CHECK((skip.negated && !skip.counted));
  CHECK((own.negated && own.counted));
}

TEST_CASE("what is malformed or not emulated is refused by name, at its column") {
  const char* const refusals[][2] = {
      {"txq.width.b32 r, [d];", ":1: txq.width.b32 is not supported: of textures"},
      {"tex.2d.v4.f32.f32 {f, f, f, f}, [d];", "[handle, {coordinates}]"},
      {"vadd.u32.u32.u32 r, r, r, r;", ".add and a fourth operand"},
      {"vadd.u32.u32.u32.sat r, r, r;", "no emulated form of vadd takes .sat"},
      {"vadd.u32.u32.u32 r.h1, r, r, r;", "a part of the result"},
      {"vmad.s32.s32.s32 r, -r, r, -r;", "only one of a negated product"},
      {"multimem.st.u32 [d], r;", "several GPUs"},
      {"frobnicate r;", "no such instruction up to sm_90a"},
      {"tcgen05.fence::before_thread_sync;", "it came after sm_90a"},
      {"elect.sync r, -1;", "expected two results"},
      {"wgmma.mma_async.sync.aligned.m64n12k8.f32.tf32.tf32 {f}, d, d, 1, 1, 1;", "N must be a multiple of 8"},
      {"wgmma.mma_async.sync.aligned.m64n8k8.f32.tf32.tf32 {f, f, f, f}, d, d, 1, 2, 1;", "expected 1 or -1"},
      {"cp.async.bulk.tensor.2d.global.shared::cta.bulk_group [d, {r}], [r];", "a vector of 2 elements"},
      {"cp.async.bulk.global.shared::cta.bulk_group [d], [r], r, d;", "no modifier asks for this operand"},
      {"add.foo.s32 r, r, r;", "no emulated form of add takes .foo"},
      {"add.sat.u32 r, r, r;", "this combination of modifiers"},
      {"add.s32.s32 r, r, r;", "this combination of modifiers"},
      {"cvt.f32.s32 f, r;", "this combination of modifiers"},
      {"cvt.rn.s32.f32 r, f;", "this combination of modifiers"},
      {"cvt.sat.s32.u16 r, h;", "every value fits"},
      {"ld.global.v8.u32 r, [d];", "takes .v8"},
      {"add.s32 r, r;", "wrong number of operands (2)"},
      {"ret r;", "wrong number of operands (1)"},
      {"add.s32 r, d, r;", ":12: add.s32: expected a register of 32 bits, but d is .b64"},
      {"add.s32 1, r, r;", ":9: add.s32: expected a register"},
      {"add.s32 r, r, [d];", "expected a register"},
      {"add.s32 r, !r, r;", "only a predicate can be negated"},
      {"add.s32 r, r, 1.5;", "floating-point literal"},
      {"add.f32 f, f, 1;", "not an integer literal"},
      {"selp.b32 r, r, r, r;", "expected a predicate"},
      {"mov.u32 r, %r99;", "%r99 is neither a declared register"},
      {"mov.u32 r, %cluster_ctaid.q;", "%cluster_ctaid.q"},
      {"mov.u64 d, %tid.x;", "%tid.x is an integer of 32 bits"},
      {"mov.u32 r, g;", "needs an integer of 64 bits"},
      {"mov.b64 d, {r, r, r};", "in 2 or 4 parts"},
      {"ld.global.u32 h, [d];", "at least 32 bits"},
      {"ld.global.u32 r, d;", "expected an address"},
      {"ld.global.u32 r, [s];", "s is a .shared variable"},
      {"ld.global.v4.u32 {r, r}, [d];", "a vector of 4 elements"},
      {"ld.global.v4.u64 {d, d, d, d}, [d];", "at most 16 bytes"},
      {"ld.global.u32 r, [d], d;", "go together"},
      {"st.u32 [c], r;", "cannot be written"},
      {"st.param.u32 [n], r;", "cannot be written"},
      {"cvta.global.u64 d, s;", "s does not lie in"},
      {"lop3.b32 r, r, r, r, 256;", "from 0 to 255"},
      {"bar.sync 16;", "from 0 to 15"},
      {"bar.sync 0, 48;", "multiple of 32"},
      {"bra 4;", "expected a label"},
      {"brx.idx r, r;", "expected a .branchtargets list"},
      {"call one;", "one has 1 parameters, not 0"},
      {"call one, (wide);", "this has 8 bytes, but x has 4"},
      {"call k, (r);", "a kernel cannot be called"},
      {"call d, (r);", "needs a prototype"},
      {"call (r);", "an operand is missing"},
      {"alloca.u64 d, 8, 12;", "power of two"},
  };
  for (const auto& refusal : refusals) {
    INFO(refusal[0]);
    CHECK_THROWS_WITH(lowerStatement(refusal[0]),
                      test::mentions("test.ptx:7:") && test::mentions(refusal[1]) && test::mentions("^"));
  }
}

TEST_CASE("any operand in any place of any row is lowered or refused") {
  const std::string operands[] = {"r", "d", "!p", "3", "1.0", "_", "s", "one", "[d]", "{r, r}", "r|p", "%clock"};
  size_t accepted = 0, refused = 0;
  for (const Family* family : families()) {
    for (const Row& row : family->rows) {
      const Syntax syntax(row, *family);
      const std::string opcode = syntax.opcodes().front();
      size_t count = 0;
      while (!syntax.takesOperands(count)) ++count;
      for (size_t start = 0; start < 2 * std::size(operands); ++start) {
        // First the same operand throughout, then all different.
        std::string statement = opcode;
        for (size_t i = 0; i < count; ++i) {
          statement +=
              (i == 0 ? " " : ", ") + operands[(start + start / std::size(operands) * i) % std::size(operands)];
        }
        try {
          lowerStatement(statement + ";");
          ++accepted;
        } catch (const InputError&) {
          ++refused;
        }
      }
    }
  }
  CHECK((accepted > 0 && refused > accepted));
}

TEST_CASE("the documented list of forms is the table's") {
  INFO("build the target list_instructions, and write its output to that file");
  CHECK((readFile(test::sourcePath("docs/instruction-forms.txt")) == supportedInstructions()));
}

}  // namespace wc::isa
