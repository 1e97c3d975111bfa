// Every atomic operation and type in every space. Each thread has its own word, so the order does not matter.
#include <array>

#include <fmt/core.h>

#include "emulator/isa/table.hpp"
#include "kernels/random.hpp"
#include "tests/emulator/warp/probes/probe.hpp"

namespace wc::test {
namespace {

struct AtomicType {
  std::string_view suffix;  ///< The first that ends an opcode applies.
  ElementType element;
  uint32_t bytes;
  std::array<uint64_t, 8> edges;
};

// Floats: the zeros, a subnormal, neighbours of the smallest normal that cancel to one, the largest, -inf, a NaN.
constexpr AtomicType atomicTypes[] = {
    // clang-format off
    {".f32", ElementType::f32, 4, {0, 0x80000000, 0x00400000, 0x00800001, 0x80800002, 0x7f7fffff, 0xff800000, 0x7fc00001}},
    {".f64", ElementType::f64, 8, {0, 1ULL << 63, 1ULL << 51, (1ULL << 52) + 1, (0x801ULL << 52) + 2,
                                   (0x7ffULL << 52) - 1, 0xfffULL << 52, 0x7ff8ULL << 48}},
    {".f16", ElementType::f16, 2, {0, 0x8000, 0x0200, 0x0401, 0x8402, 0x7bff, 0xfc00, 0x7e01}},
    {".bf16", ElementType::bf16, 2, {0, 0x8000, 0x0040, 0x0081, 0x8082, 0x7f7f, 0xff80, 0x7fc1}},
    {".f16x2", ElementType::f16, 4, {0x7e010000, 0x8000, 0x3c000200, 0x10000401, 0x3c018402, 0x7bff, 0xfc00, 0x7e01}},
    {".bf16x2", ElementType::bf16, 4, {0x7fc10000, 0x8000, 0x3f800040, 0x3b800081, 0x3f818082, 0x7f7f, 0xff80, 0x7fc1}},
    {"16", ElementType::u32, 2, {0, 1, 2, 0x100, 0x7fff, 0x8000, 0xfffe, 0xffff}},
    {"32", ElementType::u32, 4, {0, 1, 2, 0x10000, 0x7fffffff, 0x80000000, 0xfffffffe, 0xffffffff}},
    {"64", ElementType::u32, 8, {0, 1, 0xffffffff, 1ULL << 32, ~0ULL >> 1, 1ULL << 63, ~1ULL, ~0ULL}},
    // clang-format on
};

constexpr uint32_t atomicThreads = 96;  // Every pair of edges, and 32 random pairs.

void fillAtomicOperands(Probe& probe, const AtomicType& type) {
  Mulberry32 generator(type.bytes);
  const auto random = [&] { return uint64_t{generator.next()} * 0x9e3779b97f4a7c15; };
  probe.memory.clear();
  for (uint32_t thread = 0; thread < atomicThreads; ++thread) {
    uint64_t old = thread < 64 ? type.edges[thread / 8] : random();
    // Sharing the exponent's high bits keeps a float sum from being just its larger term.
    const uint64_t b = thread < 64 ? type.edges[thread % 8] : old ^ (random() & 0x81ff81ff81ff81ff), c = ~old + thread;
    if (type.bytes == 2) old = (old & 0xffff) | 0x12340000;
    probe.memory.insert(probe.memory.end(), {uint32_t(old), type.bytes == 8 ? uint32_t(old >> 32) : 0});
    probe.operands.insert(probe.operands.end(), {uint32_t(b), uint32_t(b >> 32), uint32_t(c), uint32_t(c >> 32)});
  }
}

Probe atomicProbe(const std::string& opcode, Probe::Memory place) {
  const AtomicType* type = atomicTypes;
  while (!opcode.ends_with(type->suffix)) ++type;
  const std::string_view scratch = type->bytes == 2 ? "%h" : type->bytes == 4 ? "%r" : "%x";
  Probe probe{.name = opcode + (place == Probe::Memory::sharedAsGeneric ? " in shared memory" : ""),
              .threads = atomicThreads,
              .results = 2,
              .place = place,
              .type = type->element,
              .architecture = holds(opcode, "bf16") || holds(opcode, "cluster") ? "90" : "80"};
  probe.body = fmt::format(
      "mad.wide.u32 %x7, %t, 8, %m; mov.b64 %x0, 0; mov.b32 %r0, 0; mov.b16 %h0, 0;"
      " ld.global.b{0} {1}1, [%in]; ld.global.b{0} {1}2, [%in+8]; {2} {3}[%x7], {1}1{4};"
      " cvt.u64.u{0} %x0, {1}0; mov.b64 {{%d0, %d1}}, %x0;",
      8 * type->bytes, scratch, opcode, opcode.starts_with("atom") ? fmt::format("{}0, ", scratch) : "",
      holds(opcode, "cas") ? fmt::format(", {}2", scratch) : "");
  fillAtomicOperands(probe, *type);
  return probe;
}

/// Each thread has 16 bytes, which hold its type's edges in turn.
Probe vectorAtomicProbe(const std::string& opcode) {
  const AtomicType* type = atomicTypes;
  while (!opcode.ends_with(type->suffix)) ++type;
  Probe probe{.name = opcode, .results = 4, .memory = {}, .type = type->element, .architecture = "90"};
  for (uint32_t word = 0; word < 4 * lanesPerWarp; ++word) {
    const auto wordOf = [&](uint32_t edge) {
      return uint32_t(type->edges[edge % 8] | (type->bytes == 2 ? type->edges[(edge + 3) % 8] << 16 : 0));
    };
    probe.memory.push_back(wordOf(word / 8));
    probe.operands.push_back(wordOf(word + word / 64));
  }
  const uint32_t count = opcode[opcode.find(".v") + 2] - '0';
  const bool hasHalves = type->bytes == 2;
  std::string split, joined;
  for (uint32_t word = 0; hasHalves && word < count / 2; ++word) {
    split += fmt::format("mov.b32 {{half{}, half{}}}, %a{}; ", 2 * word, 2 * word + 1, word);
    joined += fmt::format(" mov.b32 %d{}, {{half{}, half{}}};", word, 2 * word, 2 * word + 1);
  }
  const std::string results =
      opcode.starts_with("atom") ? registerList(hasHalves ? "half" : "%d", 0, count) + ", " : "";
  probe.body = fmt::format(".reg .b16 half<8>; mad.wide.u32 %x7, %t, 16, %m; {}{} {}[%x7], {};{}", split, opcode,
                           results, registerList(hasHalves ? "half" : "%a", 0, count), joined);
  return probe;
}

/// Of each four threads, one expects what is there, two are right in one half only, and one is wrong in both.
Probe wideAtomicProbe(const std::string& opcode) {
  Probe probe{.name = opcode,
              .results = 4,
              .memory = countingHalves(1, 4 * lanesPerWarp),
              .place = holds(opcode, "shared") ? Probe::Memory::shared : Probe::Memory::global,
              .architecture = "90"};
  for (uint32_t word = 0; word < 8 * lanesPerWarp; ++word) {
    const uint32_t thread = word / 8, place = word % 8, old = probe.memory[4 * thread + place % 4];
    probe.operands.push_back(place >= 4 ? ~old : old + (thread >> place / 2 & 1));
  }
  probe.body = fmt::format(
      ".reg .b128 wide<3>; mad.wide.u32 %x7, %t, 16, %m; ld.global.b128 wide1, [%in]; ld.global.b128 wide2, [%in+16];"
      " {} wide0, [%x7], {}wide2; mov.b128 {{%x0, %x1}}, wide0; mov.b64 {{%d0, %d1}}, %x0; mov.b64 {{%d2, %d3}}, %x1;",
      opcode, holds(opcode, "cas") ? "wide1, " : "");
  return probe;
}

}  // namespace

std::vector<Probe> atomicProbes() {
  std::vector<Probe> probes;
  for (const std::string& opcode :
       opcodesWithout(isa::atomicFamily, {"fence", "membar", "rel", "acq", "cta", "gpu", "sys", "L2", "cluster"})) {
    if (holds(opcode, "b128")) {
      probes.push_back(wideAtomicProbe(opcode));
      continue;
    }
    if (holds(opcode, ".v")) {
      if (holds(opcode, "global")) probes.push_back(vectorAtomicProbe(opcode));
      continue;
    }
    probes.push_back(atomicProbe(opcode, holds(opcode, "shared") ? Probe::Memory::shared : Probe::Memory::global));
  }
  probes.push_back(atomicProbe("atom.add.f32", Probe::Memory::sharedAsGeneric));
  for (const char* ordered : {"atom.acq_rel.sys.global.exch.b64", "atom.acquire.cta.cas.b32",
                              "atom.add.release.gpu.u32", "red.relaxed.sys.max.s64", "atom.acq_rel.cluster.add.u32"}) {
    probes.push_back(atomicProbe(ordered, Probe::Memory::global));
  }
  probes.push_back({.name = "atomics of all lanes on few words, between fences",
                    .body = "membar.gl; atom.global.inc.u32 _, [%m], 40; fence.sc.sys; red.global.dec.u32 [%m+4], 50;"
                            " fence.cta; red.global.add.u32 [%m+8], %t; membar.cta; fence.proxy.alias;",
                    .threads = 100,
                    .memory = {0, 0, 0}});
  probes.push_back({.name = "a counter of 128 bits that all lanes raise",
                    .body = ".reg .b128 seen, next, old; mov.b64 %x0, 0; mov.b128 seen, {%x0, %x0};"
                            " AGAIN: mov.b128 {%x0, %x1}, seen; add.u64 %x2, %x0, 1; add.u64 %x3, %x1, 3;"
                            " mov.b128 next, {%x2, %x3}; atom.global.cas.b128 old, [%m], seen, next;"
                            " mov.b128 {%x2, %x3}, old; mov.b128 seen, old; setp.ne.u64 %p0, %x2, %x0; @%p0 bra AGAIN;",
                    .threads = 100,
                    .memory = {0, 0, 0, 0},
                    .architecture = "90"});
  return probes;
}

}  // namespace wc::test
