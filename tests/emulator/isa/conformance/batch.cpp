#include "tests/emulator/isa/conformance/batch.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#include <fmt/core.h>

#include "base/files.hpp"
#include "emulator/ptx/module.hpp"
#include "tests/emulator/isa/conformance/operands.hpp"

namespace wc::test {
namespace {

constexpr size_t casesPerBatch = 64;

/// Bytes go in 16-bit registers, as nvcc has them.
uint32_t registerBitsOf(const CaseValue& value) {
  const auto type = ptx::typeNamed(value.kind);
  return type ? std::max(8 * ptx::bytesOf(*type), 16U) : 32;
}

size_t columnOfSource(const Case& testCase, size_t source) {
  return columnOf(testCase.sources[source].kind, testCase.sources.size() == 1 ? operandPlaces - 1 : source);
}

std::string declarationOf(const CaseValue& value) {
  return fmt::format("  .reg .{} {};\n", value.kind == "pred" ? "pred" : fmt::format("b{}", registerBitsOf(value)),
                     value.name);
}

std::string loadOf(const CaseValue& value, size_t word) {
  if (value.kind != "pred") {
    return fmt::format("  ld.global.b{} {}, [%operands+{}];\n", registerBitsOf(value), value.name, 8 * word);
  }
  return fmt::format("  ld.global.b32 %truth, [%operands+{}]; setp.ne.b32 {}, %truth, 0;\n", 8 * word, value.name);
}

std::string storeOf(const CaseValue& value, size_t word) {
  if (value.kind != "pred") {
    return fmt::format("  st.global.b{} [%results+{}], {};\n", registerBitsOf(value), 8 * word, value.name);
  }
  return fmt::format("  selp.b32 %truth, 1, 0, {}; st.global.b32 [%results+{}], %truth;\n", value.name, 8 * word);
}

/// Sets all bits of each NaN in a column.
void hideNanPayloads(std::span<uint64_t> column, const std::string& type) {
  const auto hide = [&](uint64_t field, uint64_t infinity) {
    for (uint64_t& word : column) word |= (word & field & field >> 1) > infinity ? field : 0;
  };
  if (type == "f64") hide(~uint64_t{0}, uint64_t{0x7ff} << 52);
  if (type == "f32" || type == "tf32") hide(0xffffffff, 0x7f800000);
  const uint64_t halfInfinity = type.starts_with("bf16") ? 0x7f80 : 0x7c00;
  if (type.find("f16") != std::string::npos) hide(0xffff, halfInfinity);
  if (type.ends_with("x2")) hide(0xffff0000, halfInfinity << 16);
}

}  // namespace

Ptx Batch::ptx() const {
  std::string body;
  size_t nextResult = 0;
  for (const Case& testCase : cases_) {
    body += "{\n";
    for (const CaseValue& value : testCase.results) body += declarationOf(value);
    for (size_t i = 0; i < testCase.sources.size(); ++i) {
      body += declarationOf(testCase.sources[i]) + loadOf(testCase.sources[i], columnOfSource(testCase, i));
    }
    body += "  " + testCase.code + "\n";
    for (const CaseValue& value : testCase.results) body += storeOf(value, trialCount * nextResult++);
    body += "}\n";
  }
  std::string text = readFile(WARPCOUNT_CONFORMANCE_DIR "/frame.ptx");
  return {"conformance.ptx", text.insert(text.rfind("  ret;"), body)};
}

Launch Batch::launch() const {
  uint64_t columns = 0;
  for (const Case& testCase : cases_) columns += testCase.results.size();
  Buffer operands = Buffer::unwritten("operands", ElementType::u64, {operandTable().size()});
  std::copy(operandTable().begin(), operandTable().end(), operands.as<uint64_t>().begin());
  operands.written = true;
  const uint64_t byValue[] = {0x8182838485868788, 0x0102030405060708};

  Launch launch{"conformance", {.grid = {4, 2}, .block = {32, 4, 2}, .dynamicSharedBytes = 48}};
  launch.arguments.emplace_back(std::move(operands));
  launch.arguments.emplace_back(Buffer::unwritten("results", ElementType::u64, {columns, trialCount}));
  launch.arguments.emplace_back(Buffer::unwritten("scratch", ElementType::u8, {trialCount, 128}));
  launch.arguments.emplace_back(Scalar::of(byValue));
  return launch;
}

std::vector<Outcome> Batch::outcomes(const Launch& finished) const {
  const uint64_t* next = finished.buffer("results").as<uint64_t>().data();
  std::vector<Outcome> all;
  for (const Case& testCase : cases_) {
    Outcome& outcome = all.emplace_back(next, next + testCase.results.size() * trialCount);
    next += outcome.size();
    for (size_t i = 0; i < testCase.results.size(); ++i) {
      hideNanPayloads(std::span(outcome).subspan(i * trialCount, trialCount), testCase.results[i].kind);
    }
  }
  return all;
}

std::vector<Batch> batchesOf(std::span<const Case> cases) {
  std::vector<Batch> batches;
  for (size_t first = 0; first < cases.size(); first += casesPerBatch) {
    batches.emplace_back(cases.subspan(first, std::min(casesPerBatch, cases.size() - first)));
  }
  return batches;
}

uint64_t sourceOf(const Case& testCase, size_t source, uint32_t trial) {
  const uint64_t mask = ~uint64_t{0} >> (64 - registerBitsOf(testCase.sources[source]));
  return operandTable()[columnOfSource(testCase, source) + trial] & mask;
}

std::string bytesOfOutcome(std::span<const uint64_t> words) {
  return {reinterpret_cast<const char*>(words.data()), words.size_bytes()};
}

std::string digestOfOutcome(std::span<const uint64_t> words) {
  uint64_t digest = words.size();
  for (const uint64_t word : words) {
    // Each step is one-to-one, so a single wrong word always shows.
    digest = (digest + word + 1) * 0x9e3779b97f4a7c15;
    digest ^= digest >> 29;
  }
  return bytesOfOutcome({&digest, 1});
}

}  // namespace wc::test
