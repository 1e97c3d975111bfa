#include "tests/bench/bench.hpp"

#include <algorithm>
#include <cmath>
#include <ctime>
#include <limits>

#include <fmt/format.h>

#include "base/errors.hpp"
#include "emulator/exec/loaded_module.hpp"
#include "report/finding_wording.hpp"

namespace wc::bench {

bool Request::wants(const std::string& name) const {
  return only.empty() || std::find(only.begin(), only.end(), name) != only.end();
}

Times bestOf(uint32_t runs, Workload& workload, uint32_t threads, Checks checks) {
  RunOptions options{.emulation = workload.options, .checks = checks == Checks::on};
  options.emulation.threads = threads;
  Device device;
  LoadedModule& module = device.load(workload.module);
  const DeviceLaunch launch = attachArguments(device.memory(), workload.launch);
  // Decoding is our compile time, which is left out on all sides.
  module.program(launch.kernel, {.roundFmaTwice = options.emulation.roundFmaTwice});

  Times best{std::numeric_limits<double>::infinity(), std::numeric_limits<double>::infinity()};
  for (uint32_t run = 0; run < runs; ++run) {
    const std::clock_t start = std::clock();
    const LaunchResult result = runLaunch(device, module, launch, options);
    best.cpu = std::min(best.cpu, static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC);
    best.wall = std::min(best.wall, result.emulationSeconds);
    if (!result.findings.empty()) throw Error(workload.name + ": " + messageOf(result.findings.front()));
  }
  return best;
}

std::string outputOf(const Command& command) {
  ProgramOutput output = runProgram(command);
  if (output.status != 0) throw Error(fmt::format("{} failed: {}", command.arguments.front(), output.err));
  return std::move(output.out);
}

double geometricMean(std::span<const double> values) {
  double logarithms = 0;
  for (const double value : values) logarithms += std::log(value);
  return std::exp(logarithms / static_cast<double>(values.size()));
}

}  // namespace wc::bench
