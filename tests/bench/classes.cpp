// The benchmarks on the classes of kernel that users bring, and on variants of one piece of work.
#include <algorithm>
#include <cmath>
#include <map>
#include <thread>

#include <fmt/format.h>

#include "base/files.hpp"
#include "emulator/exec/loaded_module.hpp"
#include "emulator/exec/program/program.hpp"
#include "tests/bench/table.hpp"

namespace wc::bench {
namespace {

std::string verdictOf(const Timing& checked) {
  return fmt::format("{}{}", checked.complete ? "complete" : "incomplete", checked.findings != 0 ? ", findings" : "");
}

void printSummary(std::string_view what, const std::vector<double>& values) {
  if (values.empty()) return;
  const auto [least, most] = std::minmax_element(values.begin(), values.end());
  fmt::print("{}: geometric mean {:.2f}, from {:.2f} to {:.2f}\n", what, geometricMean(values), *least, *most);
}

}  // namespace

void benchClasses(const Request& request) {
  fmt::print("\nClasses of kernel on one thread, all counts on: 10^6 thread instructions per CPU second\n");
  const Table table(request, "classes");
  const bool hasOther = !request.otherProgram.empty();
  fmt::print("{:<19}{:>9}{:>11}{}{}\n", "launch", "ms", "unchecked", hasOther ? "  times the peer" : "",
             request.checks ? "  checks cost  verdict" : "");
  std::vector<double> speeds, gains, costs;
  for (const Row& row : table.rows()) {
    const Workload workload = table.workload(row);
    const Timing plain = bestOf(3, workload);
    speeds.push_back(1e-6 * static_cast<double>(plain.threadInstructions) / plain.cpu);
    std::string line = fmt::format("{:<19}{:>9.1f}{:>11.0f}", row.name, 1e3 * plain.cpu, speeds.back());
    if (hasOther) line += fmt::format("{:>16.2f}", gains.emplace_back(table.otherProgramSeconds(row) / plain.cpu));
    if (request.checks) {
      const Timing checked = bestOf(3, workload, 1, Checks::on);
      line += fmt::format("{:>13.2f}  {}", costs.emplace_back(checked.cpu / plain.cpu), verdictOf(checked));
    }
    fmt::print("{}\n", line);
  }
  printSummary("unchecked", speeds);
  printSummary("times the peer", gains);
  printSummary("checks cost", costs);
}

void benchPrediction(const Request& request) {
  fmt::print("\nThose classes unchecked on one thread: CPU time without the prediction, and with it\n");
  const Table table(request, "classes");
  fmt::print("{:<19}{:>9}{:>15}\n", "launch", "ms", "times as long");
  std::vector<double> costs;
  for (const Row& row : table.rows()) {
    Workload workload = table.workload(row);
    const double predicting = bestOf(3, workload).cpu;
    workload.predicts = false;
    const double plain = bestOf(3, workload).cpu;
    fmt::print("{:<19}{:>9.1f}{:>15.2f}\n", row.name, 1e3 * plain, costs.emplace_back(predicting / plain));
  }
  printSummary("the prediction costs", costs);
}

void benchCores(const Request& request) {
  const uint32_t cores = std::thread::hardware_concurrency();
  fmt::print("\nThose classes with checks on: wall time on one thread, and the gain of {}\n", cores);
  const Table table(request, "classes");
  fmt::print("{:<19}{:>9}{:>8}\n", "launch", "ms", "gain");
  std::vector<double> gains, longGains, longFreeGains;
  for (const Row& row : table.rows()) {
    const Workload workload = table.workload(row);
    if (workload.launch.geometry.grid.volume() < cores) continue;
    const double alone = bestOf(3, workload, 1, Checks::on).wall;
    gains.push_back(alone / bestOf(3, workload, cores, Checks::on).wall);
    const bool signals = exec::Device().load(workload.module).program(workload.launch.kernel, {}).listens;
    fmt::print("{:<19}{:>9.1f}{:>8.2f}{}\n", row.name, 1e3 * alone, gains.back(), signals ? "  signals" : "");
    if (alone >= 0.1) longGains.push_back(gains.back());
    if (alone >= 0.1 && !signals) longFreeGains.push_back(gains.back());
  }
  printSummary("gain", gains);
  printSummary("of launches that take 0.1 s or more", longGains);
  printSummary("of those that do not signal", longFreeGains);
}

void benchVariants(const Request& request) {
  fmt::print("\nThe same work in different ways, on one thread, all counts on and checks off: CPU time\n");
  const Table table(request, "variants");
  fmt::print("{:<19}{:>9}{:>15}\n", "launch", "ms", "times as long");
  std::map<std::string, double> seconds;
  for (const Row& row : table.rows()) {
    const double own = seconds[row.name] = bestOf(5, table.workload(row)).cpu;
    const auto other = seconds.find(row.beside);
    fmt::print("{:<19}{:>9.1f}{}\n", row.name, 1e3 * own,
               other == seconds.end() ? "" : fmt::format("{:>15.2f} as {}", own / other->second, row.beside));
  }
}

void benchLaunch(const Request& request) {
  fmt::print("\nA launch of one block under exec, with checks: microseconds of wall time\n");
  if (!findTool("nvcc") || !isFile(WARPCOUNT_PROGRAM)) return fmt::print("skipped: this needs nvcc and the program\n");
  const std::string program = WARPCOUNT_BENCH_BUILD_DIR "/launch_cost";
  compileProgram({WARPCOUNT_BENCH_DIR "/kernels/launch_cost.cu"}, program);
  const auto microseconds = [&](const std::string& warpcount) {
    return 1e6 * std::stod(outputOf({{warpcount, "exec", program}}));
  };
  fmt::print("{:<19}{:>9.1f}\n", "warpcount", microseconds(WARPCOUNT_PROGRAM));
  if (!request.otherProgram.empty()) fmt::print("{:<19}{:>9.1f}\n", "the peer", microseconds(request.otherProgram));
}

}  // namespace wc::bench
