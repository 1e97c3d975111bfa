#include "tests/emulator/isa/conformance/cases.hpp"

#include <algorithm>
#include <set>
#include <sstream>

#include <fmt/core.h>

#include "base/files.hpp"
#include "emulator/isa/meaning.hpp"
#include "emulator/isa/table.hpp"
#include "emulator/isa/video.hpp"

namespace wc::test {
namespace {

using Kinds = std::vector<std::string>;

bool hasModifier(const isa::Opcode& opcode, std::string_view modifier) {
  return std::count(opcode.modifiers.begin(), opcode.modifiers.end(), modifier) > 0;
}

Kinds typesIn(const isa::Opcode& opcode) {
  Kinds types;
  for (const std::string_view modifier : opcode.modifiers) {
    if (ptx::typeNamed(modifier)) types.emplace_back(modifier);
  }
  return types;
}

uint32_t bitsIn(const std::string& type) { return 8 * ptx::bytesOf(ptx::typeNamed(type).value()); }

/// The kinds of an instruction's result and sources, from the manual. The last ones may be unused.
Kinds operandKinds(const isa::Opcode& opcode) {
  const std::string_view name = opcode.name;
  const Kinds types = typesIn(opcode);
  const std::string &type = types.front(), &last = types.back();
  // A selection keeps even a NaN's payload, so its result is judged as bits.
  const std::string bits = fmt::format("b{}", bitsIn(type)), wide = fmt::format("b{}", 2 * bitsIn(type));
  if (hasModifier(opcode, "wide")) return {wide, type, type, wide};
  if (hasModifier(opcode, "pack")) return {"u32", "s32", "s32", "b32"};
  if (name == "popc" || name == "clz" || name == "bfind") return {"u32", type};
  if (name == "bfe" || name == "shl" || name == "shr" || name == "szext") return {type, type, "count", "count"};
  if (name == "bfi" || name == "shf") return {type, type, type, "count", "count"};
  if (name == "bmsk") return {type, "count", "count"};
  if (name == "fns") return {type, type, "lane", "offset"};
  if (name == "testp" || name == "setp") return {"pred", type, type, "pred"};
  if (name == "set" || name == "cvt") return {type, last, last, "pred"};
  if (name == "selp") return {bits, type, type, "pred"};
  if (name == "slct") return {bits, type, type, last};
  return {type, type, type, type};
}

/// cvt takes .sat between integers only where some value does not fit.
bool saturatesInVain(const isa::Opcode& opcode) {
  const Kinds types = typesIn(opcode);
  if (opcode.name != "cvt" || opcode.modifiers[0] != "sat" || types[0][0] == 'f') return false;
  if (types[0][0] == types[1][0]) return bitsIn(types[0]) >= bitsIn(types[1]);
  return types[0][0] == 's' && bitsIn(types[0]) > bitsIn(types[1]);
}

Case caseOf(const std::string& text, size_t sourceCount, bool usesCarry) {
  const isa::Opcode opcode(text);
  const Kinds kinds = operandKinds(opcode);
  std::string results = kinds[0] + " d", sources, code = text + " d";
  if (opcode.name == "setp") {
    const bool twoResults = !text.ends_with("f16") && (sourceCount == 3 || text.ends_with("x2"));
    results += twoResults ? ", pred q" : "";
    code += twoResults ? "|q" : "";
  }
  for (size_t i = 0; i < sourceCount; ++i) {
    sources += fmt::format("{}{} {}", i == 0 ? "" : ", ", kinds[i + 1], "abce"[i]);
    code += fmt::format(", {}", "abce"[i]);
  }
  if (!usesCarry) return {results + " = " + sources, code + ";"};
  return {results + ", u32 flag = " + sources + ", u32 in",
          "add.cc.u32 flag, in, 0x80000000; " + code + "; addc.u32 flag, 0, 0;"};
}

void addComputingCases(std::vector<Case>& cases) {
  std::set<std::string> seen;
  for (const isa::Family* family :
       {&isa::integerFamily, &isa::carryFamily, &isa::bitFieldFamily, &isa::logicFamily, &isa::compareFamily,
        &isa::floatingFamily, &isa::approximateFamily, &isa::halfFamily, &isa::convertFamily}) {
    for (const isa::Row& row : family->rows) {
      if (row.syntax.starts_with("lop3")) continue;  // Its table is a literal: see cases.txt.
      const auto sourceCount = size_t(std::count(row.syntax.begin(), row.syntax.end(), ','));
      for (const std::string& opcode : isa::Syntax(row, *family).opcodes()) {
        if (saturatesInVain(isa::Opcode(opcode)) || !seen.insert(opcode).second) continue;
        cases.push_back(caseOf(opcode, sourceCount, family == &isa::carryFamily));
      }
    }
  }
}

/// Their types have no name in the parser, and so no operands of their own.
void addPackedCases(std::vector<Case>& cases) {
  for (const isa::Row& row : isa::packedFamily.rows) {
    for (const std::string& opcode : isa::Syntax(row, isa::packedFamily).opcodes()) {
      const char* signature = !opcode.starts_with("cvt")  ? "b32 d = b32 a, b32 b"
                              : opcode.ends_with("f32")   ? "b16 d = f32 a, f32 b"
                              : opcode.ends_with("f16x2") ? "b16 d = f16x2 a"
                                                          : "f16x2 d = b16 a";
      cases.emplace_back(signature, opcode + (row.syntax.ends_with('b') ? " d, a, b;" : " d, a;"));
      // Few random floats lie in the range of 8 bits, but many halves do.
      if (!opcode.ends_with("f32")) continue;
      cases.emplace_back("b16 d = f16 a, bf16 b",
                         ".reg .f32 x, y; cvt.f32.f16 x, a; cvt.f32.bf16 y, b; " + opcode + " d, x, y;");
    }
  }
}

/// Two SIMD video opcodes of every five, with the selectors in turn.
void addVideoCases(std::vector<Case>& cases) {
  const Kinds pairs = {"", ".h01", ".h32", ".h20"}, quads = {"", ".b0123", ".b7654", ".b5140"};
  size_t turn = 0;
  for (const isa::Row& row : isa::videoFamily.rows) {
    for (const std::string& opcode : isa::Syntax(row, isa::videoFamily).opcodes()) {
      if (++turn % 5 >= 2) continue;
      const bool isPair = isa::Opcode(opcode).name.back() == '2';
      const Kinds& selectors = isPair ? pairs : quads;
      const char* mask = turn % 3 != 0 ? "" : isPair ? ".h1" : ".b20";
      cases.emplace_back("u32 d = u32 a, u32 b, u32 c", fmt::format("{} d{}, a{}, b{}, c;", opcode, mask,
                                                                    selectors[turn % 4], selectors[turn / 3 % 4]));
    }
  }
}

/// A store over known bytes and a load of the same shape, whose registers are `registerBits` wide.
Case roundTrip(std::string_view space, const std::string& type, uint32_t count, uint32_t registerBits) {
  const std::string_view place = space == ".shared" ? "%shared" : space == ".local" ? "%local" : "%global";
  const char* const shapes[][3] = {
      {"", "a", "d"}, {".v2", "{a, b}", "{d, f}"}, {".v4", "{a, b, c, e}", "{f, g, h, d}"}};
  const auto& [vector, stored, loaded] = shapes[count / 2];
  return {fmt::format("{0} d, {0} f, b64 low, b64 high = {0} a, {0} b, {0} c, {0} e", fmt::format("b{}", registerBits)),
          fmt::format(".reg .b{6} g, h; mov.b{6} f, 0; mov.b64 low, -2; st{0}.v2.b64 [{1}], {{low, low}}; "
                      "st{0}{2}.{3} [{1}], {4}; ld{0}{2}.{3} {5}, [{1}]; ld{0}.v2.b64 {{low, high}}, [{1}];",
                      space, place, vector, type, stored, loaded, registerBits)};
}

void addMemoryCases(std::vector<Case>& cases) {
  for (const std::string type :
       {"b8", "u8", "s8", "b16", "u16", "s16", "b32", "u32", "s32", "f32", "b64", "u64", "s64", "f64"}) {
    const uint32_t ownBits = std::max(bitsIn(type), 16U);
    for (const uint32_t count : {1, 2, 4}) {
      if (count * bitsIn(type) > 128) continue;
      for (const char* space : {"", ".global", ".shared", ".local"})
        cases.push_back(roundTrip(space, type, count, ownBits));
      for (uint32_t bits = 2 * ownBits; bits <= 64; bits *= 2) {
        if (type != "f32") cases.push_back(roundTrip(".global", type, count, bits));
      }
    }
  }
}

void addWrittenCases(std::vector<Case>& cases) {
  std::istringstream file(readFile(WARPCOUNT_CONFORMANCE_DIR "/cases.txt"));
  std::vector<std::pair<std::string, std::string>> written;
  std::string signature;
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with("    ")) {
      written.back().second += line.substr(3);
    } else if (line.starts_with("  ")) {
      written.emplace_back(signature, line.substr(2));
    } else if (!line.empty() && line[0] != '#') {
      signature = line;
    }
  }
  for (const auto& [itsSignature, code] : written) cases.emplace_back(itsSignature, code);
}

}  // namespace

Case::Case(const std::string& signature, const std::string& statements)
    : code(statements), name(signature + ": " + statements) {
  std::istringstream words(signature);
  std::vector<CaseValue>* list = &results;
  for (CaseValue value; words >> value.kind;) {
    if (value.kind == "=") {
      list = &sources;
      continue;
    }
    words >> value.name;
    if (value.name.ends_with(',')) value.name.pop_back();
    list->push_back(value);
  }
}

bool Case::isApproximate() const { return code.find(".approx") != std::string::npos || code.starts_with("div.full"); }

std::vector<Case> conformanceCases() {
  std::vector<Case> cases;
  addComputingCases(cases);
  addPackedCases(cases);
  addMemoryCases(cases);
  addWrittenCases(cases);
  addVideoCases(cases);
  return cases;
}

}  // namespace wc::test
