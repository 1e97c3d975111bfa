#include "tests/emulator/checks/twins.hpp"

#include <algorithm>
#include <cstring>
#include <set>

#include "report/finding_wording.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/program.hpp"

namespace wc::test {
namespace {

constexpr std::array<Schedule, 3> warpByWarpSchedules = {
    {{Schedule::Kind::forward}, {Schedule::Kind::reverse}, {Schedule::Kind::random, 7}}};

void checkExpected(const Twins& twins, const std::vector<Finding>& findings) {
  INFO(fullTextOf(findings));
  std::vector<std::string> expected;
  for (const auto& [summary, words] : twins.expected) {
    expected.push_back(summary);
    for (const Finding& finding : findings) {
      if (summaryOf(finding) == summary) CHECK_THAT(messageOf(finding), mentions(words));
    }
  }
  std::sort(expected.begin(), expected.end());
  CHECK(summariesOf(findings) == expected);
}

std::vector<std::string> racesAmong(std::vector<Finding> findings) {
  std::erase_if(findings, [](const Finding& each) {
    return each.kind != FindingKind::sharedRace && each.kind != FindingKind::globalRace;
  });
  return summariesOf(findings);
}

int32_t firstWordOf(const Launch& launch, std::string_view buffer) {
  int32_t word = 0;
  std::memcpy(&word, launch.buffer(buffer).bytes.data(), sizeof word);
  return word;
}

}  // namespace

TEST_CASE("at least thirty kernels are faulty") {
  CHECK(std::count_if(allTwins().begin(), allTwins().end(), [](const Twins& t) { return !t.expected.empty(); }) >= 30);
}

TEST_CASE("a faulty kernel gives the findings that its comments name, word for word alike on 1, 2 and 5 threads") {
  if (!corpusIsCompiled()) return skip(Need::toolkit);
  const Twins& twins = allTwins()[GENERATE(range(size_t{0}, allTwins().size()))];
  INFO(twins.kernel);
  const std::vector<Finding> findings = twins.run(true, {.threads = 1}).findings;
  checkExpected(twins, findings);
  if (!findings.empty() && findings.front().kind == FindingKind::deadlock) return;  // One block, and slow to prove.

  for (const uint32_t threads : {2, 5})
    CHECK(fullTextOf(twins.run(true, {.threads = threads}).findings) == fullTextOf(findings));
  checkExpected(twins, twins.run(true, {.threads = 1, .referencePath = true}).findings);
  INFO("built with -G");
  checkExpected(twins, twins.run(true, {.threads = 1}, CorpusBuild::debug).findings);
}

TEST_CASE("its correct twin gives no finding, in any build or schedule") {
  if (!corpusIsCompiled()) return skip(Need::toolkit);
  const Twins& twins = allTwins()[GENERATE(range(size_t{0}, allTwins().size()))];
  INFO(twins.kernel);
  std::string findings = fullTextOf(twins.run(false).findings);
  findings += fullTextOf(twins.run(false, {}, CorpusBuild::debug).findings);
  for (const Schedule schedule : warpByWarpSchedules)
    findings += fullTextOf(twins.run(false, {.schedule = schedule}).findings);
  CHECK_THAT(findings, Catch::Matchers::Equals(""));
}

TEST_CASE("the same lines race under every schedule") {
  if (!corpusIsCompiled()) return skip(Need::toolkit);
  const Twins& twins = allTwins()[GENERATE(range(size_t{0}, allTwins().size()))];
  INFO(twins.kernel);
  if (twins.expected.empty() || twins.expected.front().summary.find("-race") == std::string::npos) return;
  const std::vector<std::string> inLockstep = racesAmong(twins.run(true).findings);
  for (const Schedule schedule : warpByWarpSchedules) {
    CHECK(racesAmong(twins.run(true, {.schedule = schedule}).findings) == inLockstep);
  }
}

TEST_CASE("a schedule changes the output of a racy kernel, and not of its twin") {
  if (!corpusIsCompiled()) return skip(Need::toolkit);
  const auto outputs = [](bool buggy) {
    std::set<int32_t> sums;
    for (const auto kind : {Schedule::Kind::lockstep, Schedule::Kind::forward, Schedule::Kind::stale}) {
      Launch launch;
      twinsNamed("treeReduction").run(buggy, {.schedule = {kind}}, CorpusBuild::lineinfo, &launch);
      sums.insert(firstWordOf(launch, "out"));
    }
    return sums;
  };
  CHECK(outputs(false) == std::set{127 * 128 / 2});
  CHECK(outputs(true).size() == 3);
}

TEST_CASE("a retry loop and a contended lock give the right totals") {
  if (!corpusIsCompiled()) return skip(Need::toolkit);
  Launch retries, locked;
  twinsNamed("retryLoop").run(false, {}, CorpusBuild::lineinfo, &retries);
  twinsNamed("lockWithoutFences").run(false, {}, CorpusBuild::lineinfo, &locked);
  CHECK(firstWordOf(retries, "total") == 5 * 64 * 3);
  CHECK(firstWordOf(locked, "total") == 3 * 32);
}

TEST_CASE("a launch that is run again in order applies its atomics once") {
  if (!corpusIsCompiled()) return skip(Need::toolkit);
  Launch launch;
  twinsNamed("lateRaceBesideAtomics").run(true, {.threads = 4}, CorpusBuild::lineinfo, &launch);
  const std::span<const int32_t> total = launch.buffer("total").as<int32_t>();
  CHECK(std::vector{total[0], total[1], total[1024]} == std::vector{1 + 512 * 32, 1, 1 + 512 * 32});
}

TEST_CASE("a race names both threads, and counts its repeats") {
  if (!corpusIsCompiled()) return skip(Need::toolkit);
  const Finding race = twinsNamed("overlappingBlocks").run(true).findings.at(0);
  CHECK_THAT(messageOf(race), mentions("thread 31 of block 0 writes element 31 of 'out'"));
  CHECK(std::vector{race.sites.at(0).block.x, race.sites[0].thread.x, race.sites.at(1).block.x,
                    race.sites[1].thread.x} == std::vector<uint32_t>{0, 31, 1, 0});
  CHECK(race.count == 39);
  // Most of these come from remembered verdicts: 9 blocks, 2 later phases, 64 stores.
  CHECK(twinsNamed("noSecondBarrier").run(true, {.threads = 1}).findings.at(0).count >= 9 * 2 * 64);
}

TEST_CASE("a float division is no multiply-add, and a test that became a select is no divergent branch") {
  if (!corpusIsCompiled()) return skip(Need::toolkit);
  const Counts division = twinsNamed("oneDivision").run(false).counts;
  CHECK(std::vector{division.globalStores, division.fma} == std::vector<uint64_t>{32, 0});
  CHECK(twinsNamed("oddOrEven").run(false).counts.divergentBranches == 0);
  CHECK(twinsNamed("oddOrEven").run(false, {}, CorpusBuild::debug).counts.divergentBranches == 1);
}

TEST_CASE("the program checks by default, and not with --no-checks") {
  std::vector<std::string> arguments = {"run",
                                        sourcePath("kernels/ptx/tiling.ptx"),
                                        "--kernel=stale8",
                                        "--grid=2,2",
                                        "--block=8,8",
                                        "a=f32:256:random",
                                        "b=f32:256:random",
                                        "c=f32:256",
                                        "16"};
  const ProgramOutput checked = runWarpcount(arguments);
  CHECK(checked.status == 1);
  CHECK_THAT(checked.out, mentions("error: shared-race"));
  arguments.emplace_back("--no-checks");
  CHECK(runWarpcount(arguments).status == 0);
}

}  // namespace wc::test
