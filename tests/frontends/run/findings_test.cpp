// What `run` does with findings: waivers, leaks, and how much the checks saw.
#include <nlohmann/json.hpp>

#include "tests/frontends/run/fixtures.hpp"
#include "tests/support/catch.hpp"

namespace wc::test {
namespace {

/// `body` starts on line 4, with the buffer's address in %a and the thread's index in %t.
void writeKernel(const std::string& path, const std::string& body, const std::string& before = "") {
  writeFile(path, ".version 8.0 .target sm_80 .address_size 64 " + before +
                      "\n.entry k(.param .u64 p) {\n"
                      ".reg .u64 %a, %o; .reg .u32 %t; ld.param.u64 %a, [p]; mov.u32 %t, %tid.x;\n" +
                      body + "\nret; }\n");
}

const std::string runK = "run k.ptx --grid 2 --block 32 a=u32:1:0";
const std::string racyStore = "st.global.u32 [%a], %t;";

}  // namespace

TEST_CASE("the option --allow waives findings by kind, file and line, and counts them") {
  const RunFolder folder;
  writeKernel(folder / "k.ptx", racyStore);
  writeFile(folder / "allowed", "\xef\xbb\xbf# known\r\n\r\n  global-race@./k.ptx:4  # by design\r\n");
  writeFile(folder / "mistyped", "leak\nglobal-races\n");
  folder.check({{runK, 1, {"k.ptx:4: error: global-race"}},
                {runK + " --allow global-race --strict", 0, {"1 finding allowed: 1 global-race."}},
                {runK + " --allow global-race@k.ptx", 0, {}},
                {runK + " --allow-file allowed", 0, {"1 finding allowed"}},
                {runK + " --allow global-race@k.ptx:3", 1, {}},
                {runK + " --allow global-race@.ptx", 1, {}},
                {runK + " --allow shared-race", 1, {}},
                {runK + " --allow race", 2, {"'race' is no kind of finding", "global-race"}},
                {runK + " --allow leak@k.ptx:x", 2, {"KIND@FILE:LINE"}},
                {runK + " --allow-file mistyped", 2, {"mistyped:2", "'global-races'"}}});
  const auto json = nlohmann::json::parse(folder.run(runK + " --allow global-race --json -").out);
  CHECK(json["findings"].empty());
  CHECK(json["allowed"].at(0)["kind"] == "global-race");
}

TEST_CASE("a fault that stopped the kernel cannot be allowed") {
  const RunFolder folder;
  writeKernel(folder / "k.ptx", "st.global.u32 [%a+4], %t;");
  folder.check({{runK + " --allow out-of-bounds", 1, {"error: out-of-bounds", "was stopped"}}});
}

TEST_CASE("a result says how much the checks saw") {
  const RunFolder folder;
  writeKernel(folder / "k.ptx", racyStore);
  const auto checksOf = [&](const std::string& options) {
    return nlohmann::json::parse(folder.run(runK + options + " --json -").out)["checks"];
  };
  CHECK(checksOf("") == "complete");
  CHECK(checksOf(" --workgroups 0:1") == "incomplete");
  CHECK(checksOf(" --no-checks") == "off");
  folder.check({{runK + " --no-checks", 0, {"The checks were off"}},
                {runK + " --workgroups 0:1", 1, {"The checks are incomplete"}}});
}

TEST_CASE("the option --leaks reports what a kernel took with malloc and kept") {
  const RunFolder folder;
  writeKernel(folder / "k.ptx", "{ .param .u64 n; .param .u64 r; st.param.u64 [n], 16; call (r), malloc, (n); }",
              ".extern .func (.param .u64 r) malloc(.param .u64 n);");
  folder.check({{runK, 0, {}}, {runK + " --leaks", 1, {"leak: 64 allocations of 1,024 bytes in all"}}});
}

TEST_CASE("what no GPU builds is refused") {
  const RunFolder folder;
  writeKernel(folder / "k.ptx", ".shared .align 4 .b8 tile[49156]; st.shared.u32 [tile], %t;");
  folder.check({{runK, 2, {"no GPU builds this kernel", "49156 bytes"}}});
  writeKernel(folder / "k.ptx", "ld.const.u32 %t, [table];", ".const .align 4 .b8 table[65540];");
  folder.check({{runK, 2, {"no GPU builds this", "65536 bytes"}}});
}

TEST_CASE("an index that wrapped around 32 bits is called that") {
  const RunFolder folder;
  writeKernel(folder / "k.ptx",
              "add.u32 %t, %t, 0x80000000; cvt.s64.s32 %o, %t; add.u64 %a, %a, %o; st.global.u8 [%a], %t;");
  folder.check({{"run k.ptx --grid 1 --block 1 a=u8:2147483649", 1, {"a 32-bit index seems to have overflowed"}}});
}

TEST_CASE("a folder that is only named like the toolkit's holds the user's code") {
  const RunFolder folder;
  writeKernel(folder / "k.ptx", ".loc 1 7 0\n" + racyStore, R"(.file 1 "/home/me/targets/arm-linux/include/k.cuh")");
  folder.check({{runK, 1, {"k.cuh:7: error: global-race"}}});
}

}  // namespace wc::test
