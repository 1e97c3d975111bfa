// Topic 2: what a stride costs in global memory.
#include <algorithm>
#include <array>
#include <set>
#include <utility>

#include <fmt/format.h>

#include "counts/warp_cost.hpp"
#include "lessons/architecture/exam.hpp"

namespace wc::lessons {
namespace {

constexpr uint32_t segmentBytes = 128;
constexpr uint32_t wideStride = 8;

/// Counts the exam's transactions: the aligned 128-byte segments that each warp's global loads touch.
struct TransactionCounter final : SerialAnalysis {
  TransactionCounter() : SerialAnalysis({.globalAccesses = true}) {}

  void accessed(const exec::Access& access) override {
    if (access.kind != exec::Access::Kind::load) return;
    std::set<std::pair<uint32_t, uint64_t>> segmentsByWarp;
    access.lanes->forEach([&](uint32_t lane) {
      segmentsByWarp.emplace(lane / lanesPerWarp, (access.base + access.offsets[lane]) / segmentBytes);
    });
    transactions += segmentsByWarp.size();
  }

  uint64_t transactions = 0;
};

struct StrideCost {
  uint64_t transactions, sectors;

  /// The bytes that the warp asked for over those that moved.
  double efficiency() const { return ratio(lanesPerWarp * sizeof(float), transactions * segmentBytes); }
  Json json() const { return {{"transactions", transactions}, {"efficiency", efficiency()}, {"sectors", sectors}}; }
};

StrideCost modelStride(uint32_t stride) {
  const uint64_t lastByte = uint64_t{lanesPerWarp - 1} * stride * sizeof(float);
  const auto touched = [&](uint64_t pieceBytes) { return std::min<uint64_t>(lanesPerWarp, lastByte / pieceBytes + 1); };
  return {touched(segmentBytes), touched(counts::sectorBytes)};
}

/// Returns the counted cost.
StrideCost answerStride(Exam& exam, const std::string& key, uint32_t stride) {
  TransactionCounter counter;
  const KernelRun probe =
      exam.run(fmt::format("global stride {}", stride), kernels::globalReadProbe(stride), counter.watching({0, 1}));
  const StrideCost model = modelStride(stride), counted{counter.transactions, probe.counts().globalLoadSectors};
  const Json given = {{"stride", stride},
                      {"segmentBytes", segmentBytes},
                      {"sectorBytes", counts::sectorBytes},
                      {"percent", 100 * model.efficiency()}};
  exam.write(key, {"globalStride", given, model.json(), counted.json()});
  return counted;
}

void answerBandwidth(Exam& exam, double countedGain) {
  constexpr double observed = 300;
  const double peak = exam.gpu.memoryGBPerSecond;
  const double efficiency = modelStride(wideStride).efficiency(), gain = modelStride(1).efficiency() / efficiency;
  const double uncapped = observed * gain;
  const Json model = {{"gain", gain},
                      {"uncappedGigabytesPerSecond", uncapped},
                      {"gigabytesPerSecond", std::min(uncapped, peak)},
                      {"givenExceedsPeak", uncapped > peak}};
  Json given = {{"observed", observed}, {"stride", wideStride}, {"peak", peak}, {"percent", 100 * efficiency}};
  given["cap"] = uncapped > peak ? examProse("bandwidth.cap", merged(given, model)) : "";
  exam.write("2c", {"bandwidth", given, model, {{"gain", countedGain}}});
}

void answerTranspose(Exam& exam) {
  struct Cure {
    const char* key;
    kernels::Transpose method;
    uint64_t floatsPerAccess, floatsPerStoredSector;
  };
  constexpr uint64_t n = 128, floatsPerSector = counts::sectorBytes / sizeof(float);
  constexpr std::array<Cure, 3> cures = {{{"plain", kernels::Transpose::plain, 1, 1},
                                          {"staged", kernels::Transpose::staged, 1, floatsPerSector},
                                          {"float4", kernels::Transpose::quads, 4, 4}}};
  const auto cost = [](uint64_t loadSectors, uint64_t storeSectors, uint64_t storeRequests) {
    return Json{{"loadSectors", loadSectors}, {"storeSectors", storeSectors}, {"storeRequests", storeRequests}};
  };
  Json given = {{"n", n}}, model, counted;
  for (const Cure& cure : cures) {
    const counts::Counts counts =
        exam.run(fmt::format("transpose, {}", cure.key), kernels::transposeProbe(cure.method, n)).counts();
    model[cure.key] =
        cost(n * n / floatsPerSector, n * n / cure.floatsPerStoredSector, n * n / lanesPerWarp / cure.floatsPerAccess);
    counted[cure.key] = cost(counts.globalLoadSectors, counts.globalStoreSectors, counts.globalStoreRequests);
    given[std::string(cure.key) + "Sectors"] = counts.globalStoreSectors;
  }
  exam.write("2d", {"transpose", given, model, counted});
}

}  // namespace

void answerCoalescing(Exam& exam) {
  const StrideCost dense = answerStride(exam, "2a", 1), sparse = answerStride(exam, "2b", wideStride);
  answerBandwidth(exam, dense.efficiency() / sparse.efficiency());
  answerTranspose(exam);
}

}  // namespace wc::lessons
