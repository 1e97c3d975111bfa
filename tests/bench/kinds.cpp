// The benchmarks on kinds.cu. Their launches are those of peers/host.cpp: change neither without the other.
#include <algorithm>
#include <cmath>

#include <fmt/format.h>
#include <sys/resource.h>

#include "base/files.hpp"
#include "tests/bench/table.hpp"

namespace wc::bench {
namespace {

/// The CPU seconds of one launch, or NaN if the peer is not installed.
double peerSeconds(const Request& request, std::vector<std::string> wrapper, const std::string& kernel) {
  const std::string host = WARPCOUNT_BENCH_BUILD_DIR "/opencl_host";
  if (!request.peers || !isFile(host) || (!wrapper.empty() && !findProgram(wrapper.front()))) return NAN;
  wrapper.insert(wrapper.end(), {host, kernel});
  return std::stod(outputOf({std::move(wrapper), {"POCL_MAX_PTHREAD_COUNT=1"}, WARPCOUNT_BENCH_DIR "/peers"}));
}

double peakMegabytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return static_cast<double>(usage.ru_maxrss) / 1024;
}

}  // namespace

void benchKinds(const Request& request) {
  fmt::print("\nEight kinds of kernel on one thread, all counts on: CPU time, and how many times faster we are\n");
  const Table table(request, "kinds");
  fmt::print("{:<12}{:>8}{:>7}{}\n", "kernel", "ms", "PoCL",
             request.checks ? "  Oclgrind  checks cost  Oclgrind --data-races" : "");
  std::vector<double> againstPocl;
  for (const Row& row : table.rows()) {
    const Workload workload = table.workload(row);
    const double plain = medianSeconds(workload, Checks::off);
    againstPocl.push_back(peerSeconds(request, {}, row.name) / plain);
    fmt::print("{:<12}{:>8.2f}{:>7.2f}", row.name, 1e3 * plain, againstPocl.back());
    if (request.checks) {
      const double checked = medianSeconds(workload, Checks::on);
      fmt::print("{:>10.0f}{:>13.2f}{:>23.0f}",
                 peerSeconds(request, {"oclgrind", "--num-threads", "1"}, row.name) / plain, checked / plain,
                 peerSeconds(request, {"oclgrind", "--num-threads", "1", "--data-races"}, row.name) / checked);
    }
    fmt::print("\n");
  }
  if (request.peers && !againstPocl.empty())
    fmt::print("geometric mean against PoCL {:.2f}\n", geometricMean(againstPocl));
}

void benchDebug(const Request& request) {
  fmt::print("\nThe eight kinds built with -G, on one thread, all counts on and checks off: CPU time\n");
  const Table optimized(request, "kinds"), debug(request, "kinds", Table::Build::debug);
  fmt::print("{:<12}{:>8}{:>15}\n", "kernel", "ms", "times as long");
  std::vector<double> costs;
  for (const Row& row : debug.rows()) {
    const double seconds = bestOf(3, debug.workload(row)).cpu;
    costs.push_back(seconds / bestOf(5, optimized.workload(row)).cpu);
    fmt::print("{:<12}{:>8.1f}{:>15.1f}\n", row.name, 1e3 * seconds, costs.back());
  }
  if (!costs.empty()) fmt::print("geometric mean {:.1f}\n", geometricMean(costs));
}

void benchScale(const Request& request) {
  fmt::print("\nelementwise in blocks of 32 on one thread, checks off\n");
  const Table table(request, "kinds");
  if (table.rows().empty()) return;
  constexpr uint32_t block = 32, mostWorkgroups = 1'000'000;
  const std::string elements = std::to_string(block * mostWorkgroups), buffer = "f32:" + elements;
  Workload workload = table.workload(
      {"scale", "elementwise", "1", std::to_string(block), {buffer + ":1", buffer + ":1", buffer, elements}});
  workload.checkOutput = [](const Launch& launch) {
    const std::span<const float> sums = launch.buffer("arg3").as<float>().first(block * launch.geometry.grid.x);
    if (std::any_of(sums.begin(), sums.end(), [](float sum) { return sum != 3; })) throw Error("scale: a wrong sum");
  };
  workload.launch.geometry.grid = {1};
  bestOf(1, workload);
  const double withBuffers = peakMegabytes();
  fmt::print("{:>12}{:>20}{:>26}\n", "workgroups", "ns per workgroup", "MB beyond the buffers");
  for (uint32_t workgroups = mostWorkgroups / 100; workgroups <= mostWorkgroups; workgroups *= 10) {
    workload.launch.geometry.grid = {workgroups};
    const double seconds = bestOf(3, workload).cpu;
    fmt::print("{:>12}{:>20.0f}{:>26.1f}\n", workgroups, 1e9 * seconds / workgroups, peakMegabytes() - withBuffers);
  }
}

}  // namespace wc::bench
