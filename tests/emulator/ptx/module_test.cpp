#include <fmt/format.h>

#include "tests/emulator/ptx/samples.hpp"
#include "tests/support/catch.hpp"

namespace wc::test {
namespace {

/// "bytes/alignment initial-bytes @offset=target+addend"
std::string layoutOfLast(const std::string& declarations) {
  const ptx::Module module = parseAfterHeader(".func f(); .global .u32 g;" + declarations);
  const ptx::Variable& variable = module.variables.back();
  std::string text = fmt::format("{}/{} ", variable.bytes, variable.alignment);
  for (const std::byte byte : variable.initial) text += fmt::format("{:02x}", static_cast<int>(byte));
  for (const ptx::Relocation& r : variable.relocations) {
    const std::string& target = r.isFunction ? module.functions.at(r.target).name : module.variables.at(r.target).name;
    text += fmt::format("@{}={}{}{:+}{}", r.offset, r.generic ? "generic:" : "", target, r.addend,
                        r.byte ? fmt::format("#{}", *r.byte) : "");
  }
  return text;
}

}  // namespace

TEST_CASE("variables are sized, aligned and initialized") {
  const std::pair<const char*, const char*> cases[] = {
      {".shared .align 16 .b8 a[2][3*4];", "24/16 "},
      {".extern .shared .align 4 .b8 a[];", "0/4 "},
      {".global .v4 .f32 a[2];", "32/16 "},
      {".const .s16 a[] = {1, -2};", "4/2 0100feff"},
      {".global .u8 a[][3] = {{1}, {2, 3}};", "6/1 0100000203"},
      {".global .f32 a[3] = {1.5, 0f7FC00001, 2};", "12/4 0000c03f0100c07f00000040"},
      {".global .f64 a = -1.0;", "8/8 000000000000f0bf"},
      {".global .v2 .u8 a = {1, 2};", "2/2 0102"},
      {".global .u16 a, b<3>, c = 7;", "2/2 0700"},
      {".global .u64 a[3] = {f, generic(g)+8, a};", "24/8 @0=f+0@8=generic:g+8@16=a+0"},
      {".global .u8 a[] = {0xFF00(0x1234), 0xFF0000(generic(g)+4)};", "2/1 12@1=generic:g+4#2"},
      {".global .u32 a = g;", "4/4 @0=g+0#0@1=g+0#1@2=g+0#2@3=g+0#3"},
      {".global .u64 a = h; .func h() { ret; }", "8/8 @0=h+0"},
      {".extern .global .u8 a[]; .visible .global .u8 a[2] = {9}; .extern .global .u8 a[];", "2/1 09"},
      {".func h() { .global .u8 g; .global .u64 a = g+1; }", "8/8 @0=g+1"},
      {".global .samplerref a = { filter_mode = nearest };", "8/8 "},
  };
  for (const auto& [text, expected] : cases) CHECK(layoutOfLast(text) == expected);
  CHECK(parseAfterHeader(".global .attribute(.managed) .align 4 .u32 m;").variables.at(0).isManaged);
}

TEST_CASE("a function's header gives its parameters and launch bounds") {
  const ptx::Module module = parseAfterHeader(R"(
    .visible .entry k(.param .u64 .ptr .global .align 16 p, .param .align 4 .b8 s[12])
    .maxntid 256, 2 .minnctapersm 2 .pragma "nounroll"; .reqnctapercluster 2, 1, 1 .blocksareclusters { ret; }
    .weak .func (.reg .f32 out) f(.reg .v2 .u32 in) .noreturn { mov out, in.y; }
    .entry bare .reqntid 32 { })");
  const ptx::Function &kernel = module.functions.at(0), &function = module.functions.at(1);
  CHECK(kernel.variables.at(kernel.parameters.at(0)).alignment == 8);
  CHECK(kernel.variables.at(kernel.parameters.at(1)).bytes == 12);
  CHECK(kernel.maxThreads == Dim3{256, 2, 1});
  CHECK(kernel.requiredCluster == Dim3{2});
  CHECK(listing(module, kernel) == ".blocksareclusters; ret");
  CHECK(function.registers.at(function.variables.at(function.results.at(0)).reg).name == "out");
  CHECK(function.registers.at(function.variables.at(function.parameters.at(1)).reg).name == "in.y");
  CHECK(module.functions.at(2).requiredThreads == Dim3{32, 1, 1});
}

TEST_CASE("prototypes and aliases lead to the definition") {
  const ptx::Module module = parseAfterHeader(R"(
    .func real(.param .b32 a); .func other(.param .b32 a); .extern .func vprintf();
    .entry k() { call other; call real; }
    .func real(.param .b32 b) { ld %r, [b]; }
    .alias other, real;)");
  CHECK(listing(module, module.functions.at(3)) == "call function:real; call function:real");
  CHECK(listing(module, module.functions[0]) == "ld special:%r [own:b]");
  CHECK(module.functions[0].isDefined);
  CHECK_FALSE(module.functions[2].isDefined);
}

TEST_CASE("line information follows inlining, with the files named last") {
  const ptx::Module module = parseAfterHeader(R"(
    .entry k() { a;
      .loc 7 20 5
      .loc 2 10 3, function_name $L__info_string0, inlined_at 7 20 5
      .loc 2 4 1, function_name .debug_str+16, inlined_at 2 10 3
      b;
      .loc 7 0 5
      c; }
    .file 7 "/caf\303\251 au/k.cu", 1700000000, 120
    .file 2 "/usr" "in\\clude.h"
    .section .debug_str { $L__info_string0: .b8 95,90,0 .b32 .debug_abbrev+4 .b64 $L__end-$L__begin }
    @@DWARF .byte 0x00, 'x')");
  std::string chains;
  for (const ptx::Instruction& instruction : module.functions.at(0).instructions) {
    for (uint32_t at = instruction.location; at != ptx::none; at = module.locations.at(at).inlinedAt) {
      chains += fmt::format("{}:{} ", module.locations[at].file, module.locations[at].line);
    }
    chains += ';';
  }
  CHECK(chains == ";1:4 1:10 0:20 ;1:4 1:10 0:20 ;");
  CHECK(module.files == std::vector<std::string>{"/café au/k.cu", "/usr/in\\clude.h"});
}

TEST_CASE("files are read however they were saved") {
  for (const char* newline : {"\n", "\r\n", "\r"}) {
    const std::string text = fmt::format(
        "\xef\xbb\xbf// größe 行列{0}.version 7.2{0}# 3 \"a\"{0}.target sm_90a, debug{0}.entry k() {{ ret; }}{1}",
        newline, '\0');
    const ptx::Module module = ptx::parse({"saved.ptx", text});
    CHECK(fmt::format("{}.{} {} {}", module.versionMajor, module.versionMinor, module.target,
                      module.functions.at(0).position.line) == "7.2 90 5");
  }
}

TEST_CASE("each type has a name that leads back to it") {
  for (int i = 0; i <= static_cast<int>(ptx::Type::opaque); ++i) {
    const auto type = static_cast<ptx::Type>(i);
    CHECK(ptx::typeNamed(ptx::nameOf(type)) == type);
  }
  CHECK(ptx::bytesOf(ptx::Type::bf16x2) == 4);
  CHECK(ptx::nameOf(ptx::Type::f64) == "f64");
}

}  // namespace wc::test
