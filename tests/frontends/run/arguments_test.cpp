#include "engine/arguments/arguments.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "base/errors.hpp"
#include "engine/arguments/names.hpp"
#include "engine/arguments/syntax.hpp"
#include "engine/arrays/elements.hpp"
#include "tests/frontends/run/fixtures.hpp"
#include "tests/support/catch.hpp"

namespace wc::test {
namespace {

ptx::Module moduleOfEntries(const std::string& entries) {
  return ptx::parse({"test.ptx", ".version 8.0 .target sm_80 " + entries});
}

/// What a kernel with one parameter is passed, after any warning; or the error. `mangled` is the parameter's part of
/// the kernel's name, and empty for extern "C".
std::string passedAs(const std::string& mangled, const std::string& declaration, const std::string& word) {
  const ptx::Module module =
      moduleOfEntries(fmt::format(".entry {}(.param {}) {{}}", mangled.empty() ? "k" : "_Z1k" + mangled, declaration));
  Launch launch;
  LaunchBuilder builder(module, module.functions[0], 1, launch);
  try {
    builder.addArguments({&word, 1});
  } catch (const InputError& error) {
    return error.what();
  }
  std::string text = builder.warnings().empty() ? "" : builder.warnings().front() + ": ";
  if (const auto* buffer = std::get_if<Buffer>(&launch.arguments.at(0)))
    return text + buffer->name + " " + contentsOf(*buffer);
  for (const std::byte byte : std::get<Scalar>(launch.arguments[0]).bytes)
    text += fmt::format("{:02x}", static_cast<int>(byte));
  return text;
}

struct ArgumentCase {
  std::string mangled, declaration, word, expected;
};

}  // namespace

TEST_CASE("an argument takes its parameter's type") {
  const ArgumentCase cases[] = {
      {"i", ".u32 p", "-3", "fdffffff"},
      {"i", ".u32 p", "n=0x400", "00040000"},
      {"j", ".u32 p", "1e6", "40420f00"},
      {"m", ".u64 p", "18446744073709551615", "ffffffffffffffff"},
      {"x", ".u64 p", "-9223372036854775807", "0100000000000080"},
      {"f", ".f32 p", "1", "0000803f"},
      {"f", ".b32 p", "-0.5f", "000000bf"},
      {"d", ".f64 p", "x=-inf", "000000000000f0ff"},
      {"b", ".u8 p", "true", "01"},
      {"6__half", ".b8 p[2]", "1.5", "003e"},
      {"4dim3", ".b8 p[12]", "1,2,3", "010000000200000003000000"},
      {"4Mode", ".u32 p", "2", "02000000"},
      {"4Pair", ".b8 p[12]", "{u8:1, f32:2,i16:3}", "010000000000004003000000"},
      {"4Pair", ".b8 p[16]", "{u8:1,null}", "01000000000000000000000000000000"},
      {"5Empty", ".b8 p[1]", "{}", "00"},
      {"Pf", ".u64 p", "null", "0000000000000000"},
      {"", ".u32 p", "-1", "ffffffff"},
      {"", ".u32 p", "4294967295", "ffffffff"},
      {"", ".b32 p", "1.0", "0000803f"},
      {"", ".u64 p", "f16:2x2:iota", "arg1 f16:2x2 = 0 1 2 3"},
      {"PKj", ".u64 p", "a=i32:2:-1", "a i32:2 = -1 -1"},
      {"PA16_f", ".u64 p", "a=f32:2", "a f32:2 = 0 0"},
      {"P6float4", ".u64 p", "a=f32:0:1", "a f32:0 ="},
      {"Pv", ".u64 p", "a=f64:1:0.1", "a f64:1 = 0.1"},
      {"Pb", ".u64 p", runDataPath("npy/boolean.npy"), "arg1 u8:3 = 1 0 1"},
      {"P13__nv_bfloat16", ".u64 p", "a=u16:1:0x3f80", "a bf16:1 = 1"},
      {"P5uint4", ".u64 p", "a=f16:1:2",
       "'a' holds f16, but the parameter is a uint4*; its bytes are passed as they are: a f16:1 = 2"},
  };
  for (const ArgumentCase& each : cases) CHECK(passedAs(each.mangled, each.declaration, each.word) == each.expected);
}

TEST_CASE("an argument that does not fit is refused, with the signature") {
  const ArgumentCase cases[] = {
      {"i", ".u32 p", "2147483648", "int of k(int): '2147483648' is not a whole number from -2147483648 to 2147483647"},
      {"i", ".u32 p", "0.5", "not a whole number"},
      {"i", ".u32 p", "12abc", "not a whole number"},
      {"i", ".u32 p", "n=", "not a whole number"},
      {"h", ".u8 p", "-1", "from 0 to 255"},
      {"m", ".u64 p", "18446744073709551616", "not a whole number"},
      {"m", ".u64 p", "a=f32:4", "takes a number, not a buffer"},
      {"f", ".f32 p", "1e39", "at most 3.40282e+38"},
      {"6__half", ".b8 p[2]", "70000", "at most 65504"},
      {"b", ".u8 p", "2", "true, false"},
      {"4dim3", ".b8 p[12]", "1,2", "takes 3 numbers"},
      {"4Pair", ".b8 p[8]", "1", "structure of 8 bytes"},
      {"4Pair", ".b8 p[12]", "{i32:1,i32:2}", "these fields have 8"},
      {"4Pair", ".b8 p[16]", "{a=f32:4,a=f32:4}", "an earlier buffer is also named 'a'"},
      {"4Pair", ".b8 p[16]", "{f32:4x4,i32:1}", "'4x4' is not"},
      {"4Pair", ".b8 p[8]", "{i32:1,a=f32:4}", "these fields have 16"},
      {"Pf", ".u64 p", "1024", "k(float*): it takes a buffer"},
      {"PVKf", ".u64 p", "a=i32:4", "buffer of f32, not of i32"},
      {"Pj", ".u64 p", runDataPath("npy/scalar.npy"), "not all of its values fit u32"},
      {"Pf", ".u64 p", "a=missing.npy", "missing.npy"},
      {"Pf", ".u64 p", "a=real:4", "'real' is not a type"},
      {"Pf", ".u64 p", "a=f32:4x", "not a shape"},
      {"Pf", ".u64 p", "a=f32:4:ones", "not a fill"},
      {"Pf", ".u64 p", "a=f32:99999999999x99999999999", "larger than this machine's memory"},
      {"Ph", ".u64 p", "a=u8:4:256", "does not fit u8"},
      {"", ".u32 p", "a=f32:4", "k(.u32): it takes a number"},
      {"", ".u16 p", "65536", "from 0 to 65535"},
  };
  for (const ArgumentCase& each : cases)
    CHECK_THAT(passedAs(each.mangled, each.declaration, each.word), mentions(each.expected));
}

TEST_CASE("random fills are mulberry32's sequence, and floats stay below 1") {
  Mulberry32 random(1), twin(1);
  const Buffer floats = makeBuffer("a", "f32:1:random", random), integers = makeBuffer("b", "u32:1:random", random);
  CHECK(floats.as<float>()[0] == static_cast<float>(twin.nextSigned()));
  CHECK(integers.as<uint32_t>()[0] == twin.next());
  CHECK(floats.written);
  CHECK_FALSE(makeBuffer("c", "f32:1", random).written);

  const Buffer coarse = makeBuffer("d", "bf16:10000:random", random);
  Number largest = -1;
  for (size_t i = 0; i < coarse.elementCount(); ++i) largest = std::max(largest, elementOf(coarse, i));
  CHECK(largest == 1 - 0x1p-8);
  CHECK(makeBuffer("e", "u8:300:iota", random).as<uint8_t>()[299] == 43);
}

TEST_CASE("a kernel is found by any name that tells it from the others") {
  const ptx::Module module = moduleOfEntries(R"(
    .entry _ZN2ns5tiledILj16EEEvPf {} .entry _ZN2ns5tiledILj8EEEvPf {} .entry _Z3addPi {} .entry _Z3addPf {}
    .entry f {} .entry _ZN2ns1fEv {} .entry _ZN12_GLOBAL__N_16hiddenEv {} .entry _Z4onlyIfLb1EEvv {}
    .entry __nv_static_22__0928e7ea_4_r_cu__Z1ai__Z5localv {})");
  const std::pair<const char*, size_t> cases[] = {
      {"_Z3addPf", 3}, {"ns::tiled<16>", 0}, {"tiled<8u>", 1}, {"add(int *)", 2},       {"f", 4},
      {"ns::f", 5},    {"hidden", 6},        {"only", 7},      {"only<float,true>", 7}, {"local", 8}};
  for (const auto& [name, index] : cases) CHECK(findKernel(module, name).name == module.functions.at(index).name);
  CHECK_THROWS_WITH(findKernel(module, "add"), mentions("could be any of these in test.ptx:\n  add(int*)"));
  CHECK_THROWS_WITH(findKernel(module, "iled<8>"), mentions("no kernel named 'iled<8>'"));
  CHECK_THROWS_WITH(findKernel(moduleOfEntries(""), ""), mentions("has no kernel"));
  CHECK(demangle("_Z1kPFvifE1SIifE").parameters == std::vector<std::string>{"void (*)(int, float)", "S<int, float>"});
}

}  // namespace wc::test
