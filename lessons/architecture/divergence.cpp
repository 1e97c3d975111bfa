// Topic 3: what a warp pays when its lanes take different paths. In the kernel a multiply-add stands for a cycle.
#include <algorithm>
#include <array>
#include <map>
#include <numeric>
#include <span>
#include <utility>

#include <fmt/format.h>

#include "lessons/architecture/exam.hpp"

namespace wc::lessons {
namespace {

constexpr std::array<uint64_t, 3> pathCycles = {10, 20, 5};

size_t pathOf(uint32_t key) { return std::min<size_t>(key % 4, pathCycles.size() - 1); }

/// What one warp does. Paths that none of its lanes take are left out.
struct WarpPaths {
  std::vector<uint64_t> threads;
  uint64_t cycles = 0;
};

WarpPaths modelWarp(std::span<const uint32_t> keys) {
  WarpPaths warp;
  for (size_t path = 0; path < pathCycles.size(); ++path) {
    const auto takers = std::ranges::count_if(keys, [&](uint32_t key) { return pathOf(key) == path; });
    if (takers == 0) continue;
    warp.threads.push_back(takers);
    warp.cycles += pathCycles.at(path);
  }
  return warp;
}

/// Each path is one line of the kernel.
WarpPaths countWarp(Exam& exam, std::string name, std::span<const uint32_t> keys) {
  const KernelRun probe = exam.run(std::move(name), kernels::branchProbe(keys));
  std::map<SourceLine, counts::Counts> paths;
  for (const counts::SiteCounts& site : probe.emulation->sites) {
    if (site.counts.fma > 0) paths[site.source] += site.counts;
  }
  WarpPaths warp;
  for (const auto& [line, counts] : paths) {
    warp.threads.push_back(counts.fma / counts.warpInstructions);
    warp.cycles += counts.warpInstructions;
  }
  return warp;
}

void answerMixedWarp(Exam& exam, std::span<const uint32_t> keys) {
  const WarpPaths model = modelWarp(keys), counted = countWarp(exam, "paths by tid % 4", keys);
  const Json given = {
      {"first", pathCycles[0]}, {"second", pathCycles[1]}, {"rest", pathCycles[2]}, {"paths", model.threads.size()}};
  exam.write("3a", {"split", given, {{"threads", model.threads}}, {{"threads", counted.threads}}});

  const auto [cheapest, dearest] = std::ranges::minmax_element(pathCycles);
  const Json cost = {{"cycles", model.cycles},
                     {"overCheapest", ratio(model.cycles, *cheapest)},
                     {"overDearest", ratio(model.cycles, *dearest)}};
  exam.write("3b", {"mixedWarp", given, cost, {{"cycles", counted.cycles}}});
}

void answerSortedWarps(Exam& exam, std::vector<uint32_t> keys) {
  std::ranges::sort(keys, {}, [](uint32_t key) { return std::pair(pathOf(key), key); });
  std::vector<uint64_t> model, counted;
  for (size_t first = 0; first < keys.size(); first += lanesPerWarp) {
    const std::span<const uint32_t> warp = std::span(keys).subspan(first, lanesPerWarp);
    model.push_back(modelWarp(warp).cycles);
    counted.push_back(countWarp(exam, fmt::format("sorted by path, warp {}", first / lanesPerWarp), warp).cycles);
  }
  exam.write("3c", {"sorted", {{"threads", keys.size()}}, {{"cyclesPerWarp", model}}, {{"cyclesPerWarp", counted}}});
}

}  // namespace

void answerDivergence(Exam& exam) {
  std::vector<uint32_t> threadIds(size_t{4} * lanesPerWarp);
  std::iota(threadIds.begin(), threadIds.end(), 0);
  answerMixedWarp(exam, std::span(threadIds).first(lanesPerWarp));
  answerSortedWarps(exam, threadIds);
}

}  // namespace wc::lessons
