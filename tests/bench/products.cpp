// The benchmarks on matrix products: the tiling lesson's, and those on tensor cores.
#include <algorithm>
#include <cmath>
#include <future>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/files.hpp"
#include "kernels/product.hpp"
#include "tests/bench/table.hpp"

namespace wc::bench {
namespace {

constexpr uint32_t productSize = 1024;

/// With two roundings, as the lesson runs it and as the JavaScript computes.
Workload productWorkload(const std::string& name, const ProductKernel& kernel,
                         Schedule::Kind schedule = Schedule::Kind::lockstep) {
  const ProductInputs inputs = ProductInputs::random(productSize);
  Workload workload{name,
                    std::make_shared<ptx::Module>(ptx::parse(kernel.ptx())),
                    kernel.launch(inputs),
                    {.schedule = {schedule}, .roundFmaTwice = true}};
  // The stale kernel is wrong on purpose.
  if (schedule == Schedule::Kind::stale) return workload;
  workload.checkOutput = [name, reference = ProductReference(inputs, 64)](const Launch& launch) {
    if (!reference.check(launch.buffer("c").as<float>()).ok()) throw Error(name + ": a wrong product");
  };
  return workload;
}

double billionsPerSecond(double seconds) { return 1e-9 * productSize * productSize * productSize / seconds; }

}  // namespace

void benchTiling(const Request& request) {
  fmt::print("\nProducts at n = {} on one thread, all counts on: 10^9 multiply-adds per CPU second\n", productSize);
  nlohmann::json baseline = nlohmann::json::object();
  if (request.peers)
    baseline = nlohmann::json::parse(
        outputOf({{"node", WARPCOUNT_BENCH_DIR "/peers/baseline.mjs", std::to_string(productSize)}}));

  fmt::print("{:<10}{:>10}{:>12}{:>8}{:>18}\n", "kernel", "warpcount", "JavaScript", "ratio", "checks cost");
  std::vector<double> ratios;
  const auto measure = [&](const std::string& name, const ProductKernel& kernel, Schedule::Kind schedule) {
    if (!request.wants(name)) return;
    Workload workload = productWorkload(name, kernel, schedule);
    const double ours = bestOf(3, workload).cpu, theirs = 1e-3 * baseline.value(name, NAN);
    const bool raceFree = schedule != Schedule::Kind::stale;
    const std::string checked =
        raceFree && request.checks ? fmt::format("{:.2f} times", bestOf(2, workload, 1, Checks::on).cpu / ours) : "";
    ratios.push_back(theirs / ours);
    fmt::print("{:<10}{:>10.2f}{:>12.2f}{:>8.1f}{:>18}\n", name, billionsPerSecond(ours), billionsPerSecond(theirs),
               ratios.back(), checked);
  };
  measure("naive16", naiveKernel(16), Schedule::Kind::lockstep);
  measure("tiled8", tiledKernel(8), Schedule::Kind::lockstep);
  measure("tiled16", tiledKernel(16), Schedule::Kind::lockstep);
  measure("stale8", staleKernel(8), Schedule::Kind::stale);
  measure("stale16", staleKernel(16), Schedule::Kind::stale);
  if (request.peers && !ratios.empty()) {
    fmt::print("geometric mean {:.1f}, least {:.1f}\n", geometricMean(ratios),
               *std::min_element(ratios.begin(), ratios.end()));
  }
  if (request.wants("warpTiles")) {
    const double seconds = bestOf(3, productWorkload("warpTiles", warpTilesKernel())).cpu;
    fmt::print("{:<10}{:>10.2f}  the lesson's top rung\n", "warpTiles", billionsPerSecond(seconds));
  }
}

void benchTensor(const Request& request) {
  fmt::print("\nProducts on tensor cores on one thread, all counts on: 10^9 multiply-adds per CPU second\n");
  const Table table(request, "tensor");
  const std::string eigen = WARPCOUNT_BENCH_BUILD_DIR "/eigen_product";
  fmt::print("{:<12}{:>10}{:>16}{:>8}\n", "kernel", "warpcount", "Eigen, float32", "share");
  for (const Row& row : table.rows()) {
    const std::string& n = row.arguments.front();
    const double billions = 1e-9 * std::pow(std::stod(n), 3), ours = bestOf(9, table.workload(row)).cpu;
    const double theirs = request.peers && isFile(eigen) ? std::stod(outputOf({{eigen, n}})) : NAN;
    fmt::print("{:<12}{:>10.2f}{:>16.2f}{:>7.0f}%\n", row.name, billions / ours, billions / theirs,
               100 * theirs / ours);
  }
}

void benchOnce(const Request& /*request*/) {
  Workload workload = productWorkload("tiled16", tiledKernel(16));
  fmt::print("{}\n", bestOf(1, workload).wall);
}

/// Two processes show what the machine can give, which is less than double where cores share caches or a host.
void benchThreads(const Request& request) {
  Workload workload = productWorkload("tiled16", tiledKernel(16));
  const auto inOwnProcess = [&] { return std::stod(outputOf({{request.self, "once"}})); };
  double alone = INFINITY, twoThreads = INFINITY, twoProcesses = INFINITY;
  for (int round = 0; round < 5; ++round) {
    alone = std::min(alone, bestOf(1, workload, 1).wall);
    twoThreads = std::min(twoThreads, bestOf(1, workload, 2).wall);
    std::future<double> other = std::async(std::launch::async, inOwnProcess);
    const double own = inOwnProcess();
    twoProcesses = std::min(twoProcesses, (own + other.get()) / 2);
  }
  const double threadGain = alone / twoThreads, processGain = 2 * alone / twoProcesses;
  fmt::print(
      "\ntiled16 in wall time, best of five: two threads gain {:.2f} times and two processes {:.2f}, so {:.0f}%\n",
      threadGain, processGain, 100 * threadGain / processGain);
}

}  // namespace wc::bench
