// wgmma in every type, with A in registers and in shared memory, and in every layout that a descriptor can name.
#include <fmt/core.h>

#include "emulator/isa/rounding.hpp"
#include "emulator/isa/table.hpp"
#include "tests/emulator/warp/probes/probe.hpp"

namespace wc::test {
namespace {

constexpr uint32_t warpgroupThreads = 128;

struct Descriptor {
  uint64_t start = 0, leading = 128, stride = 256, span = 16, baseOffset = 0;

  std::string into(std::string_view name) const {
    const uint64_t mode = span == 16 ? 0 : span == 128 ? 1 : span == 64 ? 2 : 3;
    return fmt::format(
        "add.u64 {0}, %m, {1}; and.b64 {0}, {0}, 0x3ffff; shr.u64 {0}, {0}, 4; or.b64 {0}, {0}, {2:#x}; ", name, start,
        leading / 16 << 16 | stride / 16 << 32 | baseOffset << 49 | mode << 62);
  }
};

/// The first four operands are A, and the rest the sums. `rest` follows the two factors.
Probe warpgroupProbe(const std::string& name, std::string opcode, uint32_t columns, const std::optional<Descriptor>& a,
                     const Descriptor& b, const std::string& rest) {
  const bool sumsHalves = holds(opcode, "k16.f16") || holds(opcode, "k32.f16");
  const uint32_t sums = columns / (sumsHalves ? 4 : 2);
  opcode.replace(opcode.find('N'), 1, std::to_string(columns));
  Probe probe{.name = opcode + name,
              .threads = warpgroupThreads,
              .results = sums,
              .place = Probe::Memory::shared,
              .architecture = "90a"};
  if (!holds(opcode, "s32")) probe.type = sumsHalves ? ElementType::f16 : ElementType::f32;
  for (uint32_t i = 0; i < sums; ++i) probe.body += fmt::format("mov.b32 %d{}, %a{}; ", i, 4 + i);
  probe.body += fmt::format(
      "{}{}fence.proxy.async; bar.sync 0; wgmma.fence.sync.aligned; {} {}, {}, %x2, {}; "
      "wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;",
      a ? a->into("%x1") : "", b.into("%x2"), opcode, registerList("%d", 0, sums), a ? "%x1" : registerList("%a", 0, 4),
      rest);
  return probe;
}

Probe probeOfTypes(const std::string& opcode, bool aIsInRegisters) {
  constexpr uint32_t bStart = 2048, columns = 16;
  std::vector<std::string> types;
  for (const std::string_view modifier : isa::Opcode(opcode).modifiers) {
    if (modifier[0] != 'm' && modifier.back() <= '9') types.emplace_back(modifier);
  }
  const char* rest = types[0] == "s32"       ? "1"
                     : !holds(opcode, "k16") ? "1, 1, 1"
                     : aIsInRegisters        ? "1, 1, 1, 0"
                                             : "1, 1, 1, 0, 0";
  Probe probe = warpgroupProbe(aIsInRegisters ? ", A in registers" : "", opcode, columns,
                               aIsInRegisters ? std::nullopt : std::optional(Descriptor{}), {bStart}, rest);
  Mulberry32 generator(1);
  const auto add = [&](std::vector<uint32_t>& words, std::vector<uint32_t>& magnitudes, const std::string& type) {
    const RandomWord word = randomWord(type, words.size(), generator);
    words.push_back(word.bits);
    if (types[0] != "s32") magnitudes.push_back(word.bits & ~word.signs);
  };
  const uint32_t perThread = 4 + probe.results;
  for (uint32_t i = 0; i < warpgroupThreads * perThread; ++i)
    add(probe.operands, probe.magnitudes, types[i % perThread < 4 ? 1 : 0]);
  probe.memory.clear();
  for (uint32_t i = 0; i < bStart / 4 + 8 * columns; ++i)
    add(probe.memory, probe.memoryMagnitudes, types[i < bStart / 4 ? 1 : 2]);
  return probe;
}

/// Halves from -2 to 2 throughout, so that every sum is exact.
Probe exactProbe(const std::string& name, uint32_t columns, const std::optional<Descriptor>& a, const Descriptor& b,
                 const std::string& rest, uint32_t warpgroups = 1) {
  Probe probe = warpgroupProbe(", " + name, "wgmma.mma_async.sync.aligned.m64nNk16.f16.f16.f16", columns, a, b, rest);
  Mulberry32 generator(2);
  const auto half = [&] { return uint32_t{isa::toHalf(static_cast<double>(generator.next() % 5) - 2)}; };
  probe.threads *= warpgroups;
  probe.memory.resize(5120);
  probe.operands.resize(probe.threads * (4 + probe.results));
  for (std::vector<uint32_t>* words : {&probe.memory, &probe.operands}) {
    for (uint32_t& word : *words) word = half() << 16;
    for (uint32_t& word : *words) word |= half();
  }
  return probe;
}

void addLayoutProbes(std::vector<Probe>& probes) {
  constexpr uint64_t bStart = 10240;
  for (const uint64_t span : {16, 32, 64, 128}) {
    // A step along k moves the start inside the span.
    const uint64_t along = span > 32 ? 32 : 0, stride = span == 16 ? 384 : 8 * span;
    const Descriptor a{along, 128, stride, span}, b{bStart + along, 128, stride, span};
    const Descriptor aAcross{0, span == 16 ? 128 : 16 * span, stride, span},
        bAcross{bStart, aAcross.leading, stride, span};
    probes.push_back(exactProbe(fmt::format("spans of {}", span), 24, a, b, "1, 1, 1, 0, 0"));
    probes.push_back(exactProbe(fmt::format("spans of {}, A transposed", span), 8, aAcross, b, "1, 1, 1, 1, 0"));
    probes.push_back(
        exactProbe(fmt::format("spans of {}, B transposed", span), 72, std::nullopt, bAcross, "1, 1, 1, 1"));
    for (const uint64_t baseOffset : {0, 3}) {
      if (span == 16) continue;
      probes.push_back(exactProbe(fmt::format("spans of {} from line 3, base offset {}", span, baseOffset), 16,
                                  std::nullopt, {bStart + 3 * uint64_t{128}, 128, stride, span, baseOffset},
                                  "1, 1, 1, 0"));
    }
  }
  const Descriptor b{bStart};
  probes.push_back(exactProbe("the widest", 256, Descriptor{}, b, "1, 1, 1, 0, 0"));
  probes.push_back(exactProbe("from zero", 8, Descriptor{}, b, "0, 1, 1, 0, 0"));
  probes.push_back(exactProbe("A negated", 8, std::nullopt, b, "1, -1, 1, 0"));
  probes.push_back(exactProbe("both negated", 8, Descriptor{}, b, "1, -1, -1, 0, 0"));
  probes.push_back(exactProbe("two warpgroups, one from zero", 8, std::nullopt, b, "%p0, 1, -1, 0", 2));
  probes.back().body.insert(0, "setp.lt.u32 %p0, %t, 128; ");
}

}  // namespace

std::vector<Probe> warpgroupProbes() {
  std::vector<Probe> probes;
  for (const std::string& opcode : opcodesWithout(isa::warpgroupFamily, {"fence", "group", "setmaxnreg"})) {
    for (const bool aIsInRegisters : {false, true}) probes.push_back(probeOfTypes(opcode, aIsInRegisters));
  }
  addLayoutProbes(probes);
  return probes;
}

}  // namespace wc::test
