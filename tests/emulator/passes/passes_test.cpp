#include "emulator/passes/pipeline.hpp"
#include "tests/support/catch.hpp"

namespace wc::test {
namespace {

ptx::Module kernelOf(const std::string& body) {
  return ptx::parse({"k.ptx",
                     ".version 7.2\n.target sm_80\n.address_size 64\n.entry k() {\n"
                     ".reg .b64 a; .reg .b32 s, n; .reg .f32 x, y, z; .reg .pred p;\n" +
                         body + "\n}"});
}

/// The dump after each pass.
std::vector<std::string> dumpsOf(const std::string& body) {
  const ptx::Module module = kernelOf(body);
  const ptx::Function& kernel = module.functions.front();
  std::vector<std::string> dumps;
  passes::runPasses(module, kernel, isa::lower(module, kernel, {}),
                    [&](std::string_view text) { dumps.emplace_back(text); });
  return dumps;
}

isa::Effects effectsOfInstruction(const std::string& instruction) {
  const ptx::Module module = kernelOf(instruction);
  return isa::effectsOf(isa::lower(module, module.functions.front(), {}).operations.front());
}

}  // namespace

TEST_CASE("the dump shows each pass, with operands and the PTX that they came from") {
  const auto dumps = dumpsOf("ld.global.f32 x, [a+16];\n@p st.volatile.shared.f32 [s], x;");
  CHECK_THAT(dumps.front(), mentions("; k after lowering") && mentions("= load.global.4 [%d") && mentions(" + 16]") &&
                                mentions("; 6: ld.global.f32") && mentions("branch-unless %p") &&
                                mentions("store.shared.4.volatile.sys [%r"));
  CHECK_THAT(dumps.back(), mentions("; k after assign-slots"));
}

TEST_CASE("an atomic loses a result only if nothing reads it") {
  CHECK_THAT(dumpsOf("atom.global.add.u32 n, [a], 1;").front(), mentions("= atomic"));
  CHECK_THAT(dumpsOf("atom.global.add.u32 n, [a], 1;").back(), mentions("  atomic") && !mentions("= atomic"));
  CHECK_THAT(dumpsOf("atom.global.add.u32 n, [a], 1; st.global.u32 [a], n;").back(), mentions("= atomic"));
}

TEST_CASE("two loads fuse with a product only if it alone reads them") {
  const std::string product = "ld.global.f32 x, [a]; ld.global.f32 y, [a+4]; fma.rn.f32 z, x, y, z;";
  CHECK_THAT(dumpsOf(product).back(), mentions("fused with"));
  CHECK_THAT(dumpsOf(product + "st.global.f32 [a], x;").back(), !mentions("fused with"));
}

TEST_CASE("a copy gives way to its original only if every reader has seen it made") {
  const std::string store = "st.global.u32 [a], n;";
  CHECK_THAT(dumpsOf("mov.u32 n, %ctaid.x;" + store).back(), mentions("], %ctaid.x"));
  CHECK_THAT(dumpsOf("@p mov.u32 n, %ctaid.x;" + store).back(), !mentions("], %ctaid.x"));
  CHECK_THAT(dumpsOf("L:" + store + "mov.u32 n, %ctaid.x; @p bra L;").back(), !mentions("], %ctaid.x"));
}

TEST_CASE("only what is the same in every workgroup is computed once") {
  const std::string store = "st.global.u32 [a], n;";
  CHECK_THAT(dumpsOf("mov.u32 s, %tid.x; add.u32 n, s, 1;" + store).back(), mentions("once:"));
  CHECK_THAT(dumpsOf("mov.u32 s, %ctaid.x; add.u32 n, s, 1;" + store).back(), !mentions("once:"));
  CHECK_THAT(dumpsOf("mov.u32 s, %tid.x; @p add.u32 n, s, 1;" + store).back(), !mentions("once:"));
}

TEST_CASE("an operation's effects name the memory that it touches and what it orders") {
  const isa::Effects copy = effectsOfInstruction("cp.async.ca.shared.global [s], [a], 4;");
  CHECK((copy.mayRead(Space::global) && copy.mayWrite(Space::shared) && !copy.mayWrite(Space::global)));
  const isa::Effects generic = effectsOfInstruction("st.u32 [a], n;");
  CHECK((generic.mayWrite(Space::global) && generic.mayWrite(Space::local) && !generic.reads));
  CHECK(effectsOfInstruction("atom.global.add.u32 n, [a], 1;").observes);
  CHECK(!effectsOfInstruction("red.global.add.u32 [a], 1;").observes);
  CHECK(effectsOfInstruction("membar.cta;").fences);
  CHECK(effectsOfInstruction("bar.warp.sync -1;").synchronizes);
  CHECK(!effectsOfInstruction("vote.sync.any.pred p, p, -1;").synchronizes);
}

}  // namespace wc::test
