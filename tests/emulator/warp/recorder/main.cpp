// Runs every probe on a GPU, built as by ptxas -O0, and keeps its answers.
//
//   record_warp data/conformance/warp.zst

#include <fmt/core.h>

#include "base/errors.hpp"
#include "tests/answers/recorder.hpp"
#include "tests/emulator/warp/probes/probe.hpp"

namespace wc::test {
namespace {

void recordProbes(Gpu& gpu, GpuAnswers& answers) {
  for (const auto family : {atomicProbes, collectiveProbes, asynchronousProbes, matrixMemoryProbes, matrixProductProbes,
                            warpgroupProbes, bulkCopyProbes, clusterProbes}) {
    for (const Probe& probe : family()) {
      fmt::print(stderr, "{}\n", probe.name);
      Launch launch = probe.launch();
      gpu.run(probe.ptx(), launch, Build::unoptimized);
      answers.bytes[probe.name] = answerOf(launch);
    }
  }
  for (const Probe& probe : tensorMapProbes()) {
    Launch launch = probe.launch();
    try {
      gpu.run(probe.ptx(), launch);
      answers.bytes[probe.name] = "";
    } catch (const InputError&) {
      answers.bytes[probe.name] = refusedAnswer;
    }
  }
}

}  // namespace
}  // namespace wc::test

int main(int argc, char** argv) { return wc::test::runRecorder(argc, argv, wc::test::recordProbes); }
