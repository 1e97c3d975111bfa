// Holds the figures of docs/prediction.md to what two GPUs did. It needs no GPU: see record.sh.
#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "engine/calibration.hpp"
#include "tests/prediction/launches/judged.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/program.hpp"

namespace wc::test {
namespace {

const std::vector<std::string> recordedGpus = {"h100", "h200"};

double medianOf(std::vector<double> values) {
  std::ranges::sort(values);
  return values.at(values.size() / 2);
}

struct Share {
  size_t held = 0, all = 0;

  void add(bool holds) {
    held += holds ? 1 : 0;
    ++all;
  }
  double value() const { return static_cast<double>(held) / static_cast<double>(all); }
};

void checkTimes(const std::string& title, const std::vector<Judged>& launches) {
  std::vector<double> errors;
  double sum = 0;
  Share near, inRange, ordered;
  for (const Judged& launch : launches) {
    const Prediction& predicted = launch.estimate.prediction;
    sum += errors.emplace_back(std::abs(launch.ratio() - 1));
    near.add(std::abs(std::log(launch.ratio())) <= std::log(1.6));
    inRange.add(launch.microseconds >= predicted.low && launch.microseconds <= predicted.high);
    for (const Judged& faster : launches) {
      if (faster.family != launch.family || launch.microseconds < 1.2 * faster.microseconds) continue;
      ordered.add(predicted.microseconds > faster.estimate.prediction.microseconds);
    }
  }
  fmt::print("{}: median error {:.1f}%, mean {:.1f}%; of {}, {} within 1.6 and {} in range; {} of {} pairs\n", title,
             100 * medianOf(errors), 100 * sum / static_cast<double>(errors.size()), near.all, near.held, inRange.held,
             ordered.held, ordered.all);
  INFO(title);
  CHECK(medianOf(errors) <= 0.15);
  CHECK(near.value() >= 0.9);
  CHECK(inRange.value() >= 0.8);
  CHECK(ordered.value() >= 0.9);
}

void checkCounters(const std::string& title, const std::vector<Judged>& launches) {
  std::vector<double> l2, dram, instructions;
  Share wavefronts, requests;
  for (const Judged& launch : launches) {
    const auto addError = [&](std::vector<double>& errors, double ours, const char* key) {
      if (launch.counter(key) > 0) errors.push_back(std::abs(ours / launch.counter(key) - 1));
    };
    const Counts& optimized = launch.estimate.optimized;
    addError(l2, launch.estimate.memory.l2ReadSectors, "l2ReadSectors");
    addError(dram, launch.estimate.memory.dramReadBytes, "dramReadBytes");
    addError(instructions, launch.scale * optimized.warpInstructions, "warpInstructions");
    if (optimized.sharedRequests() == 0) continue;
    wavefronts.add(
        std::round(launch.scale * optimized.sharedLoadWavefronts) == launch.counter("sharedLoadWavefronts") &&
        std::round(launch.scale * optimized.sharedStoreWavefronts) == launch.counter("sharedStoreWavefronts"));
    const double counted = launch.counter("sharedLoadRequests") + launch.counter("sharedStoreRequests");
    requests.add(std::abs(launch.scale * optimized.sharedRequests() / counted - 1) <= 0.03);
  }
  fmt::print("{}: of {} with shared memory, {} have the wavefronts and {} the requests\n", title, wavefronts.all,
             wavefronts.held, requests.held);
  INFO(title);
  CHECK(medianOf(l2) <= 0.1);
  CHECK(medianOf(dram) <= 0.1);
  CHECK(medianOf(instructions) <= 0.1);
  CHECK(wavefronts.value() >= 0.95);
  CHECK(requests.value() >= 0.95);
}

void checkLadder(const std::vector<Judged>& launches) {
  std::map<std::string, double> predicted;
  for (const Judged& launch : launches) {
    if (launch.family != "ladder") continue;
    INFO(launch.name);
    CHECK(std::abs(launch.ratio() - 1) <= 0.25);
    predicted[launch.name] = launch.estimate.prediction.microseconds;
  }
  CHECK(predicted.size() == 6);
  CHECK(predicted["volkov"] < predicted["registerTiles"]);
}

TEST_CASE("the fresh launches are predicted as the manual says") {
  if (!WARPCOUNT_PREDICTION_COMPILED) return skip(Need::toolkit);
  for (const auto& [gpu, launches] : judge("fresh", recordedGpus, WARPCOUNT_PREDICTION_DIR)) {
    checkTimes("fresh, " + gpu, launches);
    checkCounters("fresh, " + gpu, launches);
  }
}

TEST_CASE("so are those that the model was developed on, and the ladder among them") {
  if (!WARPCOUNT_PREDICTION_COMPILED) return skip(Need::toolkit);
  auto second = judge("second", recordedGpus, WARPCOUNT_PREDICTION_DIR);
  for (auto& [gpu, launches] : judge("first", recordedGpus, WARPCOUNT_PREDICTION_DIR)) {
    launches.insert(launches.end(), second[gpu].begin(), second[gpu].end());
    checkTimes("developed on, " + gpu, launches);
    checkLadder(launches);
  }
}

TEST_CASE("kernels with wgmma and bulk copies are predicted as the manual says") {
  if (!WARPCOUNT_PREDICTION_COMPILED) return skip(Need::toolkit);
  for (const std::string table : {"hopper", "hopper_fresh"}) {
    for (const auto& [gpu, launches] : judge(table, recordedGpus, WARPCOUNT_PREDICTION_DIR)) {
      checkTimes(fmt::format("{}, {}", table, gpu), launches);
      const auto [least, most] = std::ranges::minmax_element(launches, {}, &Judged::ratio);
      fmt::print("  from {:.2f} to {:.2f} of the times\n", least->ratio(), most->ratio());
      for (const Judged& launch : launches) {
        INFO(launch.name << " on " << gpu);
        if (launch.name.starts_with("example")) CHECK(std::abs(launch.ratio() - 1) <= 0.25);
        if (launch.name != "copyBox_4096_64x64") continue;
        CHECK(launch.estimate.prediction.limitedBy == Limit::dram);
        CHECK(launch.estimate.memory.dramReadBytes == 4 * 4096 * 4096);
        CHECK(launch.estimate.memory.l1ReadSectors == 0);
      }
    }
  }
}

TEST_CASE("the calibrated models hold what their microbenchmarks gave, and no other is calibrated") {
  for (const std::string& name : builtInGpuNames()) {
    const GpuModel gpu = loadGpuModel(name);
    INFO(name);
    REQUIRE(gpu.isCalibrated() == (std::ranges::count(recordedGpus, name) != 0));
    if (!gpu.isCalibrated()) continue;
    std::map<std::string, double> times;
    for (const TableRow& row : readTable(sourcePath("tests/prediction/recorded/" + name + ".calibration.tsv"))) {
      times[row.at("name")] = std::stod(row.at("microseconds"));
    }
    const Rates rates =
        measureRates(gpu, [&](const std::string& benchmark, const Launch&) { return times.at(benchmark); });
    const Rates reread = parseGpuModel(fileTextOf(gpu), name).rates;
    for (const RateFigure& figure : rateFigures()) {
      INFO(figure.key);
      CHECK(std::abs(rates.*figure.member / (gpu.rates.*figure.member) - 1) < 0.002);
      CHECK(reread.*figure.member == gpu.rates.*figure.member);
    }
    CHECK_THROWS_WITH(measureRates(gpu, [](const std::string&, const Launch&) { return 5.0; }),
                      mentions("is another program"));
  }
}

}  // namespace
}  // namespace wc::test
