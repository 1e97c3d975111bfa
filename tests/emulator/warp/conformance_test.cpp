// Holds the probes to what a GPU answered.
#include <cmath>
#include <cstring>

#include "emulator/checks/checks.hpp"
#include "emulator/exec/device.hpp"
#include "engine/arrays/comparison.hpp"
#include "engine/arrays/elements.hpp"
#include "report/finding_wording.hpp"
#include "tests/answers/answers.hpp"
#include "tests/emulator/warp/probes/probe.hpp"
#include "tests/support/catch.hpp"

namespace wc::test {
namespace {

Buffer answerAs(ElementType type, const std::string& answer) {
  Buffer buffer = Buffer::unwritten("answer", type, {answer.size() / bytesOf(type)});
  std::memcpy(buffer.bytes.data(), answer.data(), buffer.bytes.size());
  return buffer;
}

Buffer emulatedAnswer(const Probe& probe, bool referencePath, std::optional<SimdLevel> simd = {}) {
  Launch launch = probe.launch();
  checks::Checks checks;
  std::vector<Analysis*> analyses;
  if (probe.architecture == "90a") analyses.push_back(&checks);
  const Emulation emulation =
      emulate(std::make_shared<const ptx::Module>(ptx::parse(probe.ptx())), launch,
              {.threads = 1, .referencePath = referencePath, .simd = simd, .timeoutSeconds = 60}, analyses);
  for (const Finding& finding : emulation.findings) FAIL_CHECK(messageOf(finding));
  return answerAs(probe.type, answerOf(launch));
}

/// The bound of docs/instructions.md: a fraction of |c| + sum |a b|, and for f16 a last place of the result as well.
void checkTensorSums(const Probe& probe, const Buffer& ours, const Buffer& theirs) {
  Probe withoutSigns = probe;
  withoutSigns.operands = probe.magnitudes;
  if (!probe.memoryMagnitudes.empty()) withoutSigns.memory = probe.memoryMagnitudes;
  const bool hasByteFloats = holds(probe.name, "e4m3") || holds(probe.name, "e5m2");
  const bool isCoarse = hasByteFloats && (probe.name.starts_with("wgmma") || probe.type == ElementType::f16);
  const Number fraction = isCoarse ? 0x1p-10L : 0x1p-20L;
  const Buffer magnitudes = emulatedAnswer(withoutSigns, false);
  for (size_t i = 0; i < probe.threads * probe.results * sizeof(uint32_t) / bytesOf(probe.type); ++i) {
    const Number sum = elementOf(ours, i), onGpu = elementOf(theirs, i);
    const Number lastPlace = probe.type == ElementType::f16 ? std::max(0x1p-10L * std::fabs(sum), 0x1p-24L) : 0;
    if (std::fabs(sum - onGpu) <= fraction * elementOf(magnitudes, i) + lastPlace) continue;
    FAIL_CHECK("sum " << i << " is " << sum << " but the GPU's is " << onGpu << ", of " << elementOf(magnitudes, i));
    return;
  }
}

const GpuAnswers& probeAnswers() {
  static const GpuAnswers answers = GpuAnswers::read(WARPCOUNT_SOURCE_DIR "/data/conformance/warp.zst");
  return answers;
}

void checkProbes(const std::vector<Probe>& probes) {
  for (const Probe& probe : probes) {
    const Buffer theirs = answerAs(probe.type, probeAnswers().at(probe.name));
    for (const bool referencePath : {false, true}) {
      INFO(probe.name << (referencePath ? ", on the reference path" : ""));
      const Buffer ours = emulatedAnswer(probe, referencePath);
      REQUIRE(ours.elementCount() == theirs.elementCount());
      if (!probe.magnitudes.empty()) {
        checkTensorSums(probe, ours, theirs);
      } else if (const auto first = compareBuffers(ours, theirs, std::nullopt).firstMismatch) {
        FAIL_CHECK(first->element << " is " << first->actual << " but the GPU's is " << first->reference);
      }
    }
  }
}

}  // namespace

TEST_CASE("atomics give the GPU's bits") { checkProbes(atomicProbes()); }

TEST_CASE("shuffles, votes, matches and reductions give the GPU's bits") { checkProbes(collectiveProbes()); }

TEST_CASE("cp.async and mbarrier give the GPU's bits") { checkProbes(asynchronousProbes()); }

TEST_CASE("matrix loads and stores put every element where the GPU does") { checkProbes(matrixMemoryProbes()); }

TEST_CASE("matrix products give the same bits on both paths and at every SIMD level") {
  for (const Probe& probe : (GENERATE(false, true) ? warpgroupProbes() : matrixProductProbes())) {
    const Buffer reference = emulatedAnswer(probe, true);
    for (const SimdLevel level : supportedSimdLevels()) {
      INFO(probe.name << " at " << nameOf(level));
      CHECK((emulatedAnswer(probe, false, level).bytes == reference.bytes));
    }
  }
}

TEST_CASE("matrix products give the GPU's sums") { checkProbes(matrixProductProbes()); }

TEST_CASE("wgmma gives the GPU's sums in every type and layout") { checkProbes(warpgroupProbes()); }

TEST_CASE("bulk copies put every byte where the GPU does") { checkProbes(bulkCopyProbes()); }

TEST_CASE("clusters give the GPU's bits") { checkProbes(clusterProbes()); }

TEST_CASE("a tensor map is refused exactly where the driver refuses it") {
  for (const Probe& probe : tensorMapProbes()) {
    const std::optional<std::string> rule = probe.map.value().brokenRule();
    INFO(probe.name << ": " << rule.value_or("no rule is broken"));
    CHECK(rule.has_value() == (probeAnswers().at(probe.name) == refusedAnswer));
  }
}

}  // namespace wc::test
