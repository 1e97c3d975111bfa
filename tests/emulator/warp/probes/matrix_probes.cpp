// Every matrix instruction in the table, on bare registers, so that the answers pin each fragment's layout.
#include <cstdio>
#include <utility>

#include <fmt/core.h>

#include "emulator/isa/table.hpp"
#include "kernels/random.hpp"
#include "tests/emulator/warp/probes/probe.hpp"

namespace wc::test {
namespace {

/// What an opcode says of its matrices, worked out without the emulator's tables.
struct MatrixOpcode {
  std::string text;
  uint32_t m = 0, n = 0, k = 0;
  std::vector<std::string> types;

  explicit MatrixOpcode(const std::string& opcode) : text(opcode) {
    for (const std::string_view view : isa::Opcode(opcode).modifiers) {
      const std::string modifier(view);
      if (std::sscanf(modifier.c_str(), "m%un%uk%u", &m, &n, &k) == 0 && modifier.back() <= '9')
        types.push_back(modifier);
    }
  }

  static uint32_t bitsIn(const std::string& type) {
    return type[0] == 'e' ? 8 : std::stoi(type.substr(type.find_first_of("123456789")));
  }

  uint32_t elements(char matrix) const { return matrix == 'a' ? m * k : matrix == 'b' ? k * n : m * n; }

  uint32_t words(char matrix, const std::string& type) const {
    if (text.starts_with("wmma") && type == "f16" && matrix != 'c') return 8;
    const uint32_t products = text.starts_with("mma") && k == 4 && types[1] == "f16" ? 4 : 1;
    return products * elements(matrix) * bitsIn(type) / 1024;
  }
};

/// Names `words` words, from `first`, as an operand. Doubles go through %x registers, which aroundDoubles fills.
std::string fragmentOperand(std::string_view prefix, uint32_t first, uint32_t words, const std::string& type) {
  if (type != "f64") return registerList(prefix, first, words);
  return registerList("%x", prefix == "%d" ? 16 : first / 2, words / 2);
}

std::string aroundDoubles(const std::string& instruction, const Probe& probe) {
  std::string body;
  for (size_t i = 0; i < probe.operands.size() / probe.threads; i += 2) {
    body += fmt::format("mov.b64 %x{}, {{%a{}, %a{}}}; ", i / 2, i, i + 1);
  }
  body += instruction;
  for (size_t i = 0; i < probe.results; i += 2)
    body += fmt::format(" mov.b64 {{%d{}, %d{}}}, %x{};", i, i + 1, 16 + i / 2);
  return body;
}

/// Bytes that count modulo a prime, so that no two rows are alike.
std::vector<uint32_t> countingBytes(uint32_t words) {
  std::vector<uint32_t> counted(words);
  for (uint32_t i = 0; i < 4 * words; ++i) counted[i / 4] |= i % 251 << i % 4 * 8;
  return counted;
}

/// In shared memory the stride is the default; elsewhere the lines are padded.
Probe fragmentProbe(const MatrixOpcode& opcode) {
  const bool isStore = holds(opcode.text, "store"), isShared = holds(opcode.text, "shared");
  const char matrix = isStore ? 'c' : opcode.text[std::string_view("wmma.load.").size()];
  const std::string& type = opcode.types[0];
  const uint32_t bits = MatrixOpcode::bitsIn(type), words = opcode.words(matrix, type);
  const uint32_t rows = matrix == 'b' ? opcode.k : opcode.m, columns = opcode.elements(matrix) / rows;
  const uint32_t line = holds(opcode.text, ".col") ? rows : columns, stride = (line * bits + 511) / 256 * 256 / bits;
  const uint32_t memoryWords = 8 + opcode.elements(matrix) / line * stride * bits / 32;

  Probe probe{.name = opcode.text,
              .operands = countingHalves(0x8000, isStore ? lanesPerWarp * words : 0),
              .results = isStore ? 0 : words,
              .memory = isStore     ? std::vector<uint32_t>(memoryWords)
                        : bits < 16 ? countingBytes(memoryWords)
                                    : countingHalves(0, memoryWords),
              .place = isShared                       ? Probe::Memory::shared
                       : holds(opcode.text, "global") ? Probe::Memory::global
                                                      : Probe::Memory::sharedAsGeneric};
  const std::string fragment = fragmentOperand(isStore ? "%a" : "%d", 0, words, type);
  probe.body = fmt::format("{} {}{};", opcode.text, isStore ? "[%m+32], " + fragment : fragment + ", [%m+32]",
                           isShared ? "" : fmt::format(", {}", stride));
  if (type == "f64") probe.body = aroundDoubles(probe.body, probe);
  return probe;
}

Probe loadMatrixProbe(const std::string& opcode) {
  const uint32_t tiles = opcode[opcode.find(".x") + 2] - '0';
  // Rows lie shuffled, and lanes that bring none hold an address outside the memory.
  return {.name = opcode,
          .body = fmt::format("mul.lo.u32 %r0, %t, 13; rem.u32 %r0, %r0, 37; setp.ge.u32 %p0, %t, {};"
                              " @%p0 mov.u32 %r0, 40; mad.wide.u32 %x0, %r0, 16, %m; {} {}, [%x0+16];",
                              8 * tiles, opcode, registerList("%d", 0, tiles)),
          .results = tiles,
          .memory = countingHalves(0, 4 * 38),
          .place = holds(opcode, "shared") ? Probe::Memory::shared : Probe::Memory::sharedAsGeneric};
}

/// Rows go to shuffled places, as for ldmatrix.
Probe storeMatrixProbe(const std::string& opcode) {
  Probe probe = loadMatrixProbe(opcode);
  probe.body.erase(probe.body.find(opcode));
  probe.body += fmt::format("{} [%x0+16], {};", opcode, registerList("%a", 0, probe.results));
  probe.operands = countingHalves(0x8000, lanesPerWarp * std::exchange(probe.results, 0));
  probe.architecture = "90";
  return probe;
}

Probe productProbe(const MatrixOpcode& opcode) {
  std::vector<std::string> types = opcode.types;
  if (types.size() == 2) types.insert(types.begin() + 1, 2, "f16");
  Probe probe{.name = opcode.text, .results = opcode.words('c', types[0])};
  if (types[0] != "s32") probe.type = *elementTypeNamed(types[0]);
  if (types[1][0] == 'e' || (types[0] == "f64" && opcode.m == 16)) probe.architecture = "90";

  std::vector<std::string> typeOfWord;
  probe.body = opcode.text + ' ' + fragmentOperand("%d", 0, probe.results, types[0]);
  for (const char matrix : {'a', 'b', 'c'}) {
    const std::string& type = types[1 + matrix - 'a'];
    probe.body += ", " + fragmentOperand("%a", typeOfWord.size(), opcode.words(matrix, type), type);
    typeOfWord.insert(typeOfWord.end(), opcode.words(matrix, type), type);
  }
  probe.body += ';';

  Mulberry32 generator(1);
  for (uint32_t i = 0; i < lanesPerWarp * typeOfWord.size(); ++i) {
    const RandomWord word = randomWord(typeOfWord[i % typeOfWord.size()], i, generator);
    probe.operands.push_back(word.bits);
    if (types[0] == "f16" || types[0] == "f32") probe.magnitudes.push_back(word.bits & ~word.signs);
  }
  if (types[0] == "f64") probe.body = aroundDoubles(probe.body, probe);
  return probe;
}

}  // namespace

std::vector<Probe> matrixMemoryProbes() {
  std::vector<Probe> probes;
  for (const std::string& opcode : opcodesWithout(isa::matrixMemoryFamily, {"::cta"})) {
    if (opcode.starts_with("ldmatrix")) {
      probes.push_back(loadMatrixProbe(opcode));
    } else if (opcode.starts_with("stmatrix")) {
      probes.push_back(storeMatrixProbe(opcode));
    } else if (opcode.starts_with("movmatrix")) {
      probes.push_back({opcode, opcode + " %a0, %a0; mov.b32 %d0, %a0;", lanesPerWarp, countingHalves(0, 32), 1});
    } else if (holds(opcode, "aligned")) {
      probes.push_back(fragmentProbe(MatrixOpcode(opcode)));
    }
  }
  return probes;
}

std::vector<Probe> matrixProductProbes() {
  std::vector<Probe> probes;
  for (const std::string& opcode : opcodesWithout(isa::matrixProductFamily, {})) {
    if (holds(opcode, "aligned")) probes.push_back(productProbe(MatrixOpcode(opcode)));
  }
  return probes;
}

}  // namespace wc::test
