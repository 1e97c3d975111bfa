#include "tests/emulator/warp/probes/probe.hpp"

#include <algorithm>
#include <cstring>

#include <fmt/format.h>

namespace wc::test {
namespace {

constexpr const char* probeKernel = R"(.version 8.7
.target sm_{architecture}
.address_size 64
.visible .entry probe(.param .u64 operands, .param .u64 results, .param .u64 memory{tensorParameter}){cluster} {{
  .reg .b32 %a<160>, %d<128>, %r<8>, %t, %block;
  .reg .b64 %x<24>, %in, %out, %m, %global, %tensor;
  .reg .b16 %h<4>;
  .reg .pred %p<4>;
  .shared .align 1024 .b8 staged[{bytes}];
  .shared .align 8 .b64 bar;
  mov.u32 %t, %tid.x;
  ld.param.u64 %in, [operands];
  ld.param.u64 %out, [results];
  ld.param.u64 %global, [memory];
  mov.u32 %r0, %ctaid.z;
  mov.u32 %r1, %ctaid.y;
  mov.u32 %r2, %ctaid.x;
  mad.lo.u32 %block, %r0, {gridY}, %r1;
  mad.lo.u32 %block, %block, {gridX}, %r2;
  mad.lo.u32 %r0, %block, {threads}, %t;
  mad.wide.u32 %in, %r0, {inBytes}, %in;
  mad.wide.u32 %out, %r0, {outBytes}, %out;
  mad.wide.u32 %global, %block, {bytes}, %global;
{before}
  {body}
{after}
  ret;
}}
)";

constexpr const char* probeCopyLoop = R"(  bar.sync 0;
  mul.wide.u32 %x0, %t, 4;
{label}:
  mov.u64 %x1, staged;
  add.u64 %x1, %x1, %x0;
  add.u64 %x2, %global, %x0;
  setp.lt.u64 %p0, %x0, {bytes};
  @%p0 ld.{from};
  @%p0 st.{to};
  add.u64 %x0, %x0, {step};
  @%p0 bra {label};
  bar.sync 0;
)";

std::string copyOfMemory(const Probe& probe, bool toShared) {
  using namespace fmt::literals;
  return fmt::format(fmt::runtime(probeCopyLoop), "label"_a = toShared ? "FILL" : "DRAIN",
                     "bytes"_a = 4 * probe.memory.size() / probe.grid.volume(), "step"_a = 4 * probe.threads,
                     "from"_a = toShared ? "global.u32 %r0, [%x2]" : "shared.u32 %r0, [%x1]",
                     "to"_a = toShared ? "shared.u32 [%x1], %r0" : "global.u32 [%x2], %r0");
}

Buffer bufferOfWords(const char* name, const std::vector<uint32_t>& words) {
  Buffer buffer = Buffer::unwritten(name, ElementType::u32, {std::max<size_t>(words.size(), 1)});
  std::copy(words.begin(), words.end(), buffer.as<uint32_t>().begin());
  buffer.written = true;
  return buffer;
}

}  // namespace

Ptx Probe::ptx() const {
  using namespace fmt::literals;
  const size_t words = operands.size() / threads / grid.volume();
  std::string before = "  mov.u64 %m, %global;\n", after;
  if (place != Memory::global) {
    before = copyOfMemory(*this, true) + (place == Memory::shared ? "  mov" : "  cvta.shared") + ".u64 %m, staged;\n";
    after = copyOfMemory(*this, false);
  }
  if (!tensor.empty()) before += map ? "  cvta.param.u64 %tensor, tensor;\n" : "  ld.param.u64 %tensor, [tensor];\n";
  const char* tensorParameter = tensor.empty() ? ""
                                : map          ? ", .param .align 64 .b8 tensor[128]"
                                               : ", .param .u64 tensor";
  const std::string directive =
      cluster && fixesCluster ? fmt::format(" .reqnctapercluster {}, {}, {}", cluster->x, cluster->y, cluster->z) : "";
  for (size_t i = 0; i < words; ++i) before += fmt::format("  ld.global.u32 %a{}, [%in+{}];\n", i, 4 * i);
  for (size_t i = 0; i < results; ++i) {
    before += fmt::format("  mov.u32 %d{}, 0;\n", i);
    after += fmt::format("  st.global.u32 [%out+{}], %d{};\n", 4 * i, i);
  }
  return {name, fmt::format(fmt::runtime(probeKernel), "architecture"_a = architecture,
                            "bytes"_a = 4 * memory.size() / grid.volume(), "tensorParameter"_a = tensorParameter,
                            "cluster"_a = directive, "gridX"_a = grid.x, "gridY"_a = grid.y, "threads"_a = threads,
                            "inBytes"_a = 4 * words, "outBytes"_a = 4 * results, "before"_a = before, "body"_a = body,
                            "after"_a = after)};
}

Launch Probe::launch() const {
  // Two words at least, so that the memory after them starts on a whole element of any type.
  const std::vector<uint32_t> zeros(std::max<size_t>(grid.volume() * threads * results, 2));
  Launch launch{
      "probe",
      {grid, {threads}, 0, fixesCluster ? std::nullopt : cluster},
      {bufferOfWords("operands", operands), bufferOfWords("results", zeros), bufferOfWords("memory", memory)}};
  if (map) launch.tensorMaps.push_back({launch.arguments.size(), Scalar::of(*map)});
  if (!tensor.empty()) launch.arguments.emplace_back(bufferOfWords("tensor", tensor));
  return launch;
}

std::string answerOf(const Launch& launch) {
  std::string answer;
  for (const Buffer* buffer : buffersOf(launch)) {
    if (buffer->name != "operands") answer.append(buffer->as<char>().begin(), buffer->as<char>().end());
  }
  return answer;
}

std::vector<uint32_t> countingHalves(uint32_t first, uint32_t words) {
  std::vector<uint32_t> counted(words);
  for (uint32_t i = 0; i < words; ++i) counted[i] = (first + 2 * i + 1) << 16 | (first + 2 * i);
  return counted;
}

RandomWord randomWord(const std::string& type, uint32_t place, Mulberry32& generator) {
  const uint32_t bits = generator.next();
  if (type == "e4m3") return {bits & 0xbfbfbfbf, 0x80808080};
  if (type == "e5m2") return {(bits & 0x9f9f9f9f) + 0x28282828, 0x80808080};
  if (type == "f16") return {(bits & 0x9fff9fff) + 0x28002800, 0x80008000};
  if (type == "bf16") return {(bits & 0x83ff83ff) + 0x3d803d80, 0x80008000};
  if (type == "f32" || type == "tf32") return {(bits & 0x83ffffff) + 0x3d800000, 0x80000000};
  if (type == "f64" && place % 2 == 1) return {(bits & 0x807fffff) + 0x3fb00000, 0x80000000};
  if (type == "s32") return {(place % 2 == 0 ? 0 : 0x80000000) + (bits >> (16 + bits % 12)) * (bits & 16 ? 1 : ~0U), 0};
  return {bits, 0};
}

std::vector<uint32_t> reducedWords(std::string_view opcode, uint32_t count, uint32_t seed) {
  std::string type(opcode.substr(opcode.rfind('.') + 1));
  if (type.ends_with("x2")) type.resize(type.size() - 2);
  Mulberry32 generator(seed);
  std::vector<uint32_t> words(count);
  for (uint32_t i = 0; i < count; ++i) {
    words[i] =
        holds(opcode, ".inc") || holds(opcode, ".dec") ? generator.next() % 4 : randomWord(type, i, generator).bits;
    if (holds(type, "f") && i % 16 == 15) words[i] &= 0x803f803f;  // Subnormal in every type but f64.
  }
  return words;
}

std::string registerList(std::string_view prefix, uint32_t first, uint32_t count) {
  std::string list = "{";
  for (uint32_t i = 0; i < count; ++i) list += fmt::format("{}{}{}", i == 0 ? "" : ", ", prefix, first + i);
  return list + '}';
}

std::vector<std::string> opcodesWithout(const isa::Family& family, std::initializer_list<std::string_view> words) {
  std::vector<std::string> kept;
  for (const isa::Row& row : family.rows) {
    for (const std::string& opcode : isa::Syntax(row, family).opcodes()) {
      if (std::none_of(words.begin(), words.end(), [&](auto word) { return holds(opcode, word); })) {
        kept.push_back(opcode);
      }
    }
  }
  return kept;
}

}  // namespace wc::test
