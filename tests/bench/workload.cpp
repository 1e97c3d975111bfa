#include "tests/bench/workload.hpp"

#include <algorithm>
#include <ctime>

#include "base/errors.hpp"
#include "emulator/exec/loaded_module.hpp"
#include "report/finding_wording.hpp"

namespace wc::bench {
namespace {

Timing timeOneRun(const Workload& workload, Launch& buffers, uint32_t threads, Checks checks, bool checkOutput) {
  RunOptions options{.emulation = workload.options, .checks = checks == Checks::on};
  options.emulation.threads = threads;
  options.predict = workload.predicts;

  exec::Device device;
  LoadedModule& module = device.load(workload.module);
  const DeviceLaunch launch = attachArguments(device.memory(), buffers);
  // Decoding is our compile time, which is left out on all sides.
  module.program(launch.kernel, {.roundFmaTwice = options.emulation.roundFmaTwice});

  const std::clock_t start = std::clock();
  const LaunchResult result = runLaunch(device, module, launch, options);
  const double cpu = static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;

  if (wasStopped(result.findings) || (workload.checkOutput && hasError(result.findings))) {
    throw Error(workload.name + ": " + messageOf(result.findings.front()));
  }
  if (checkOutput && workload.checkOutput) workload.checkOutput(buffers);
  return {cpu, result.emulationSeconds, result.counts.threadInstructions, result.findings.size(),
          result.checks == Coverage::complete};
}

}  // namespace

Timing bestOf(uint32_t runs, const Workload& workload, uint32_t threads, Checks checks) {
  Launch buffers = workload.launch;
  Timing best = timeOneRun(workload, buffers, threads, checks, true);
  for (uint32_t run = 1; run < runs && run * best.cpu < 1; ++run) {
    buffers = workload.launch;
    const Timing next = timeOneRun(workload, buffers, threads, checks, false);
    best.cpu = std::min(best.cpu, next.cpu);
    best.wall = std::min(best.wall, next.wall);
  }
  return best;
}

double medianSeconds(const Workload& workload, Checks checks) {
  Launch buffers = workload.launch;
  std::vector<double> seconds(21);
  for (size_t run = 0; run < seconds.size(); ++run)
    seconds[run] = timeOneRun(workload, buffers, 1, checks, run == 0).cpu;
  std::sort(seconds.begin(), seconds.end());
  return seconds[seconds.size() / 2];
}

}  // namespace wc::bench
