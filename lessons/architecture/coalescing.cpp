// Topic 2: what a stride costs in global memory.
#include <algorithm>
#include <array>
#include <deque>
#include <set>

#include <fmt/format.h>

#include "counts/warp_cost.hpp"
#include "lessons/architecture/exam.hpp"
#include "lessons/figures.hpp"

namespace wc::lessons {
namespace {

constexpr uint32_t segmentBytes = 128;
constexpr uint32_t wideStride = 8;

/// Counts the exam's transactions: the aligned 128-byte segments that each warp's global loads touch.
class SegmentCensus final : public exec::Analysis {
 public:
  exec::Interests interests() const override { return {.globalAccesses = true}; }
  exec::Observer& addObserver() override { return workers_.emplace_back(); }

  uint64_t transactions() const {
    uint64_t total = 0;
    for (const Worker& worker : workers_) total += worker.transactions;
    return total;
  }

 private:
  struct Worker final : exec::Observer {
    uint64_t transactions = 0;

    void accessed(const exec::Access& access) override {
      if (access.kind != exec::Access::Kind::load) return;
      std::set<std::pair<uint32_t, uint64_t>> segmentsByWarp;
      access.lanes->forEach([&](uint32_t lane) {
        segmentsByWarp.emplace(lane / lanesPerWarp, (access.base + access.offsets[lane]) / segmentBytes);
      });
      transactions += segmentsByWarp.size();
    }
  };

  std::deque<Worker> workers_;
};

struct StrideCost {
  uint64_t transactions, sectors;

  /// The bytes that the warp asked for over those that moved.
  double efficiency() const { return lanesPerWarp * sizeof(float) / static_cast<double>(transactions * segmentBytes); }
  report::Json json() const {
    return {{"transactions", transactions}, {"efficiency", figure(efficiency())}, {"sectors", sectors}};
  }
};

StrideCost modelStride(uint32_t stride) {
  const uint64_t lastByte = uint64_t{lanesPerWarp - 1} * stride * sizeof(float);
  const auto touched = [&](uint64_t pieceBytes) { return std::min<uint64_t>(lanesPerWarp, lastByte / pieceBytes + 1); };
  return {touched(segmentBytes), touched(counts::sectorBytes)};
}

/// Returns the counted cost.
StrideCost answerStride(Exam& exam, const std::string& key, uint32_t stride) {
  SegmentCensus census;
  const Observation probe =
      exam.run(fmt::format("global stride {}", stride), kernels::globalReadProbe(stride), {.analyses = {&census}});
  const StrideCost model = modelStride(stride), counted{census.transactions(), probe.counts().globalLoadSectors};
  exam.write(key, {fmt::format("A warp reads floats at stride {}. How many {}-byte transactions does that take, and "
                               "how efficient are they?",
                               stride, segmentBytes),
                   fmt::format("{}, at {}%. Today's GPUs move {}-byte sectors, and this read takes {} of them.",
                               model.transactions, 100 * model.efficiency(), counts::sectorBytes, model.sectors),
                   model.json(), counted.json()});
  return counted;
}

void answerBandwidth(Exam& exam, double countedGain) {
  constexpr double observed = 300;
  const double peak = exam.gpu().memoryGBPerSecond;
  const double efficiency = modelStride(wideStride).efficiency(), gain = modelStride(1).efficiency() / efficiency;
  const double uncapped = observed * gain, capped = std::min(uncapped, peak);
  std::string text = fmt::format("{} times as much is {} GB/s", roughly(gain), roughly(uncapped));
  text += uncapped <= peak ? "."
                           : fmt::format(
                                 ", which the peak caps at {}. The question's own figures clash: {} GB/s at {}% "
                                 "would already move more than the peak.",
                                 roughly(capped), roughly(observed), 100 * efficiency);
  exam.write("2c",
             {fmt::format("A kernel gets {} GB/s at stride {}, and the peak is {}. What could it get at stride 1?",
                          observed, wideStride, peak),
              text,
              {{"gain", figure(gain)},
               {"uncappedGigabytesPerSecond", figure(uncapped)},
               {"gigabytesPerSecond", figure(capped)},
               {"givenExceedsPeak", uncapped > peak}},
              {{"gain", figure(countedGain)}}});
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
    return report::Json{{"loadSectors", loadSectors}, {"storeSectors", storeSectors}, {"storeRequests", storeRequests}};
  };
  report::Json model, counted;
  std::vector<std::string> stored;
  for (const Cure& cure : cures) {
    const counts::Counts counts =
        exam.run(fmt::format("transpose, {}", cure.key), kernels::transposeProbe(cure.method, n)).counts();
    model[cure.key] =
        cost(n * n / floatsPerSector, n * n / cure.floatsPerStoredSector, n * n / lanesPerWarp / cure.floatsPerAccess);
    counted[cure.key] = cost(counts.globalLoadSectors, counts.globalStoreSectors, counts.globalStoreRequests);
    stored.push_back(grouped(counts.globalStoreSectors));
  }
  exam.write("2d", {"A transpose reads along rows and writes along columns. Name two cures.",
                    fmt::format("Stage a tile in shared memory, or access float4s. At n = {} the plain transpose "
                                "stores {} sectors, the staged one {} and the float4 one {}.",
                                n, stored[0], stored[1], stored[2]),
                    model, counted});
}

}  // namespace

void answerCoalescing(Exam& exam) {
  const StrideCost dense = answerStride(exam, "2a", 1), sparse = answerStride(exam, "2b", wideStride);
  answerBandwidth(exam, dense.efficiency() / sparse.efficiency());
  answerTranspose(exam);
}

}  // namespace wc::lessons
