// Every count, on a kernel small enough to count on paper.
#include <map>

#include "base/errors.hpp"
#include "tests/counts/tallied.hpp"

namespace wc::test {
namespace {

/// Run as 3 workgroups of 48 threads: a whole warp and half of one.
const char* const everyKindOfWork = R"(
.file 1 "work.cu"
.const .align 4 .f32 weight = 0f40000000;
.entry work(.param .u64 data) {
  .shared .align 16 .b8 tile[8192];
  .local .align 8 .b8 scratch[8];
  .reg .b32 %t, %slot, %old;
  .reg .f32 %f<5>;
  .reg .b64 %data, %own;
  .reg .pred %few;
  .loc 1 10 0
  ld.param.u64 %data, [data];
  mov.u32 %t, %tid.x;
  mad.wide.u32 %own, %t, 16, %data;
  ld.global.v4.f32 {%f0, %f1, %f2, %f3}, [%own];
  .loc 1 11 0
  ld.const.f32 %f4, [weight];
  fma.rn.f32 %f0, %f0, %f4, %f1;
  add.rn.f32 %f0, %f0, %f2;
  st.local.v2.f32 [scratch], {%f0, %f3};
  ld.local.f32 %f0, [scratch];
  .loc 1 12 0
  mov.u32 %slot, tile;
  mad.lo.u32 %slot, %t, 128, %slot;
  st.shared.f32 [%slot], %f0;
  bar.sync 0;
  .loc 1 13 0
  setp.ge.u32 %few, %t, 5;
  @%few bra done;
  .loc 1 14 0
  ld.shared.f32 %f0, [tile];
  st.global.f32 [%own + 1024], %f0;
  red.shared.add.u32 [tile + 4], 1;
done:
  .loc 1 15 0
  ret;
})";

Profile profileOfWork(const EmulationOptions& options) {
  const Launch launch{"work", {{3}, {48}}, {Buffer::unwritten("data", ElementType::f32, {512})}};
  return tallied(moduleOf(everyKindOfWork), launch, options);
}

}  // namespace

TEST_CASE("every count is as its description says") {
  const std::map<std::string_view, uint64_t> perWorkgroup = {
      // clang-format off
      {"globalLoads", 48 * 4}, {"globalStores", 5}, {"sharedLoads", 5}, {"sharedStores", 48},
      {"constantLoads", 48}, {"localLoads", 48}, {"localStores", 48 * 2},
      {"globalBytes", 48 * 16 + 5 * 4}, {"sharedBytes", (48 + 5) * 4},
      {"barriers", 1}, {"barrierArrivals", 48}, {"workgroups", 1}, {"atomics", 5},
      {"fma", 48}, {"flops", 48 * 3}, {"mma", 0},
      {"globalLoadRequests", 2}, {"globalStoreRequests", 1}, {"sharedLoadRequests", 1}, {"sharedStoreRequests", 2},
      {"globalLoadSectors", 24}, {"globalStoreSectors", 3}, {"sharedLoadWavefronts", 1}, {"sharedStoreWavefronts", 48},
      {"bankConflicts", 31 + 15},
      {"warpInstructions", 16 * 2 + 3}, {"threadInstructions", 16 * 48 + 3 * 5}, {"branches", 2}, {"divergentBranches", 1}
      // clang-format on
  };
  for (const EmulationOptions& options :
       {EmulationOptions{.threads = 1}, EmulationOptions{.threads = 2}, EmulationOptions{.referencePath = true}}) {
    const Counts counts = profileOfWork(options).total;
    for (const Metric& metric : metrics()) {
      INFO(metric.key << " on " << options.threads << " threads");
      CHECK(counts.*metric.member == 3 * perWorkgroup.at(metric.key));
    }
  }
}

TEST_CASE("counts fall on their source lines, and sum to the total") {
  const Profile profile = profileOfWork({.threads = 2});
  Counts overLines{.workgroups = 3}, overSites = overLines;
  for (const LineCounts& line : profile.lines) overLines += line.counts;
  for (const SiteCounts& site : profile.sites) overSites += site.counts;
  CHECK(overLines == profile.total);
  CHECK(overSites == profile.total);

  REQUIRE(profile.lines.size() == 6);
  CHECK(profile.lines[2].source == SourceLine{"work.cu", 12});
  CHECK(profile.lines[2].counts.bankConflicts == profile.total.bankConflicts);
  CHECK(profile.lines[3].counts.divergentBranches == 3);
  CHECK_FALSE(profile.inexact);
}

TEST_CASE("an unknown count is refused with the list of those there are") {
  CHECK_THROWS_AS(metricNamed("loads"), InputError);
  CHECK_THROWS_WITH(metricNamed("loads"), mentions("'loads'") && mentions("globalLoads, globalStores"));
}

}  // namespace wc::test
