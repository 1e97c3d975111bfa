#include "lessons/figures.hpp"

#include <cmath>

#include "base/text.hpp"
#include "lessons/prose.hpp"
#include "lessons/tiling/utilization.hpp"
#include "tests/support/catch.hpp"

namespace wc::test {

TEST_CASE("figures keep 4 decimals, small ones 3 digits, and whole ones none") {
  const std::vector<std::pair<double, std::string>> cases = {{0, "0"},
                                                             {4, "4"},
                                                             {0.99999, "1"},
                                                             {0.248062, "0.2481"},
                                                             {-1.882353, "-1.8824"},
                                                             {3.1415e-6, "3.14e-06"},
                                                             {1.26e-4, "0.0001"},
                                                             {8594128896, "8594128896"},
                                                             {std::nan(""), "null"}};
  for (const auto& [value, text] : cases) CHECK(lessons::figure(value).dump() == text);
}

TEST_CASE("numbers and lists read well in a sentence") {
  CHECK(lessons::listed({grouped(0), grouped(999), grouped(1048576)}) == "0, 999 and 1,048,576");
  CHECK(lessons::listed({rounded(0.04391), rounded(8131.4)}) == "0.0439 and 8,131");
}

TEST_CASE("a run says where the emulator and the GPU disagree") {
  Measurement measurement;
  measurement.counters = {{"sharedLoadRequests", 2000}, {"sharedLoadWavefronts", 2000}};
  measurement.countersOptimized = measurement.counters;
  lessons::KernelRun run{
      .closedForm = ClosedForm{.fma = 8},
      .measurement = &measurement,
      .emulation = LaunchResult{.counts = {.fma = 8, .sharedLoadRequests = 2000, .sharedLoadWavefronts = 2000}}};
  CHECK((run.matchesCounters() == true && run.matchesClosedForm() == true));
  CHECK(run.whyBuildsDiffer().empty());

  measurement.countersOptimized["sharedLoadRequests"] = 500;
  CHECK_THAT(run.whyBuildsDiffer(),
             mentions("merges neighbouring shared loads") && mentions("2,000 requests become 500"));
  ++run.emulation->counts.sharedLoadWavefronts;
  ++run.emulation->counts.barriers;
  CHECK((run.matchesCounters() == false && run.matchesClosedForm() == false));
}

TEST_CASE("a rung's limit follows from its counts and its time") {
  // 10 multiprocessors at 1 MHz have 10,000 clocks in the millisecond, and twice the size has 8 times the counts.
  const Measurement measurement{.gpu = {.architecture = 90, .multiprocessors = 10, .clockKhz = 1000},
                                .timing = Timing{.medianMs = 1}};
  const auto limitOf = [&](const Counts& counts, uint64_t workgroups) {
    const lessons::KernelRun counted{.n = 64, .emulation = LaunchResult{.counts = counts}};
    const lessons::KernelRun timed{.n = 128, .measurement = &measurement};
    return std::string(nameOf(lessons::utilizationOf(counted, timed, workgroups).value().limit()));
  };
  CHECK(limitOf({.fma = 16000, .globalLoadRequests = 750}, 10) == "global loads");
  CHECK(limitOf({.fma = 16000, .globalLoadRequests = 100, .sharedLoadWavefronts = 650}, 10) == "shared loads");
  CHECK(limitOf({.fma = 128000, .sharedLoadWavefronts = 750}, 10) == "arithmetic");
  CHECK(limitOf({.fma = 16000, .globalLoadRequests = 500}, 10) == "latency");
  CHECK(limitOf({.fma = 16000, .globalLoadRequests = 500}, 4) == "too few workgroups");
}

}  // namespace wc::test
