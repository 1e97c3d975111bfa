// The benchmarks on kernels.cu. Their launches are those of peers/host.cpp: change neither without the other.
#include <algorithm>
#include <cmath>

#include <fmt/format.h>
#include <sys/resource.h>

#include "base/files.hpp"
#include "engine/arguments/arguments.hpp"
#include "engine/arguments/names.hpp"
#include "engine/run.hpp"
#include "tests/bench/bench.hpp"

namespace wc::bench {
namespace {

struct Kind {
  std::string name;
  Dim3 grid, block;
  std::vector<std::string> arguments;
};

std::vector<Kind> kinds() {
  return {
      {"elementwise", {4096}, {256}, {"f32:1048576:random", "f32:1048576:random", "f32:1048576", "1048576"}},
      {"transpose", {64, 64}, {16, 16}, {"f32:1024x1024:random", "f32:1024x1024", "1024"}},
      {"stencil", {32, 128}, {32, 8}, {"f32:1024x1024:random", "f32:1024x1024", "1024"}},
      {"reduce", {1024}, {256}, {"f32:262144:random", "f32:1024", "262144"}},
      {"softmax", {128}, {256}, {"f32:1024x256:random", "f32:1024x256", "256"}},
      {"histogram", {256}, {256}, {"f32:1048576:random", "u32:256:0", "1048576"}},
      {"sparse", {512}, {256}, {"f32:131072x16:random", "f32:131072:random", "f32:131072", "131072"}},
      {"escape", {16, 16}, {16, 16}, {"u32:256x256", "256"}},
  };
}

/// Null, with a line that says why, where there is no nvcc.
std::shared_ptr<const ptx::Module> kindsModule() {
  if (findTool("nvcc")) return loadFile(WARPCOUNT_BENCH_DIR "/kernels.cu").module;
  fmt::print("skipped: these kernels need nvcc\n");
  return nullptr;
}

Workload kindWorkload(const std::shared_ptr<const ptx::Module>& module, const Kind& kind) {
  Workload workload{kind.name, module, {.geometry = {kind.grid, kind.block}}};
  LaunchBuilder(*module, findKernel(*module, kind.name), 1, workload.launch).addArguments(kind.arguments);
  return workload;
}

/// The CPU seconds of one launch, or NaN if the peer is not installed.
double peerSeconds(const Request& request, std::vector<std::string> wrapper, const std::string& kernel) {
  if (!request.peers || !isFile(WARPCOUNT_OPENCL_HOST) || (!wrapper.empty() && !findProgram(wrapper.front())))
    return NAN;
  wrapper.insert(wrapper.end(), {WARPCOUNT_OPENCL_HOST, kernel});
  return std::stod(outputOf({std::move(wrapper), {"POCL_MAX_PTHREAD_COUNT=1"}, WARPCOUNT_BENCH_DIR "/peers"}));
}

/// The median, as the peers' host program takes it.
double medianCpuSeconds(Workload& workload, Checks checks) {
  std::vector<double> seconds(21);
  for (double& run : seconds) run = bestOf(1, workload, 1, checks).cpu;
  std::sort(seconds.begin(), seconds.end());
  return seconds[seconds.size() / 2];
}

double peakMegabytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return static_cast<double>(usage.ru_maxrss) / 1024;
}

}  // namespace

void benchKinds(const Request& request) {
  fmt::print("\nEight kinds of kernel on one thread, all counts on: CPU time, and how many times faster we are\n");
  const std::shared_ptr<const ptx::Module> module = kindsModule();
  if (!module) return;
  fmt::print("{:<12}{:>8}{:>10}{:>7}{:>13}{:>13}{:>23}\n", "kernel", "ms", "Oclgrind", "PoCL", "checked, ms",
             "checks cost", "Oclgrind --data-races");
  std::vector<double> againstPocl;
  for (const Kind& kind : kinds()) {
    if (!request.wants(kind.name)) continue;
    Workload workload = kindWorkload(module, kind);
    const double plain = medianCpuSeconds(workload, Checks::off);
    againstPocl.push_back(peerSeconds(request, {}, kind.name) / plain);
    const double checked = medianCpuSeconds(workload, Checks::on);
    fmt::print("{:<12}{:>8.2f}{:>10.0f}{:>7.2f}{:>13.2f}{:>13.2f}{:>23.0f}\n", kind.name, 1e3 * plain,
               peerSeconds(request, {"oclgrind", "--num-threads", "1"}, kind.name) / plain, againstPocl.back(),
               1e3 * checked, checked / plain,
               peerSeconds(request, {"oclgrind", "--num-threads", "1", "--data-races"}, kind.name) / checked);
  }
  if (request.peers && !againstPocl.empty())
    fmt::print("geometric mean against PoCL {:.2f}\n", geometricMean(againstPocl));
}

void benchScale(const Request& /*request*/) {
  fmt::print("\nelementwise in blocks of 32 on one thread, checks off\n");
  const std::shared_ptr<const ptx::Module> module = kindsModule();
  if (!module) return;
  constexpr uint32_t block = 32, mostWorkgroups = 1'000'000;
  const std::string elements = std::to_string(block * mostWorkgroups), buffer = "f32:" + elements;
  Workload workload =
      kindWorkload(module, {"elementwise", {}, {block}, {buffer + ":1", buffer + ":1", buffer, elements}});
  const double withBuffers = peakMegabytes();
  fmt::print("{:>12}{:>20}{:>26}\n", "workgroups", "ns per workgroup", "MB beyond the buffers");
  for (uint32_t workgroups = mostWorkgroups / 100; workgroups <= mostWorkgroups; workgroups *= 10) {
    workload.launch.geometry.grid = {workgroups};
    const double seconds = bestOf(3, workload).cpu;
    fmt::print("{:>12}{:>20.0f}{:>26.1f}\n", workgroups, 1e9 * seconds / workgroups, peakMegabytes() - withBuffers);
  }
}

}  // namespace wc::bench
