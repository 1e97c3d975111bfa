#include <algorithm>
#include <map>
#include <random>
#include <vector>

#include "emulator/checks/sync_clocks.hpp"
#include "tests/support/catch.hpp"

namespace wc::checks {
namespace {

TEST_CASE("clocks that pass through many flags and one busy one keep every thread's time") {
  using Times = std::map<uint64_t, uint32_t>;
  const auto learn = [](Times& times, const Times& other) {
    for (const auto& [thread, time] : other) times[thread] = std::max(times[thread], time);
  };
  constexpr uint32_t threadCount = 48, flagCount = 12, turns = 1500;
  const auto numberOf = [](uint64_t thread) { return (thread / 6 << workgroupBits) + thread % 6; };
  for (uint32_t seed = 0; seed < 20; ++seed) {
    std::mt19937 random(seed);
    ClockArena arena;
    arena.use();
    SyncClocks flags(true);
    std::vector<VectorClock> clocks(threadCount);
    std::vector<Times> timesOfThread(threadCount), timesOfFlag(flagCount);
    uint32_t wrong = 0;
    for (uint32_t time = 1; time < turns; ++time) {
      // Another flag becomes the busiest, and now and then a plain store ends what a flag has passed on.
      const uint64_t thread = random() % threadCount, busiest = time < turns / 8 ? 0 : 1;
      const uint64_t flag = random() % 2 == 0 ? busiest : random() % flagCount;
      if (random() % 2 == 0) {
        clocks[thread] = clocks[thread].joined(flags.read(4 * flag));
        learn(timesOfThread[thread], timesOfFlag[flag]);
      } else {
        const bool isAtomic = random() % 200 != 0;
        clocks[thread] = clocks[thread].extended(VectorClock::ofRange(numberOf(thread), 0, time));
        timesOfThread[thread][thread] = time;
        flags.write(4 * flag, time, clocks[thread], isAtomic);
        if (!isAtomic) timesOfFlag[flag].clear();
        learn(timesOfFlag[flag], timesOfThread[thread]);
      }
      for (uint64_t other = 0; other < threadCount; ++other)
        wrong += clocks[thread].timeOf(numberOf(other)) != timesOfThread[thread][other] ? 1 : 0;
    }
    CAPTURE(seed);
    CHECK(wrong == 0);
  }
}

}  // namespace
}  // namespace wc::checks
