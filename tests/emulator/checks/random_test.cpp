#include <cstdlib>

#include "kernels/built_in.hpp"
#include "tests/emulator/checks/random_kernel.hpp"
#include "tests/emulator/checks/twins.hpp"
#include "tests/support/catch.hpp"

namespace wc::test {
namespace {

/// Without severities, since racing stores may happen to write the same byte.
std::set<std::string> findByChecks(const RandomKernel& kernel, const EmulationOptions& options) {
  Launch launch = allocated(
      {.kernel = "random",
       .geometry = {{RandomKernel::blocks}, {RandomKernel::threads}},
       .arguments = {outputOutline("data", ElementType::u8, {RandomKernel::arrayBytes}),
                     zeroedInput("flags", ElementType::u8, {RandomKernel::flagBytes}),
                     zeroedInput("table", ElementType::u32, {kernel.table.size()}),
                     outputOutline("out", ElementType::u8, {16 * RandomKernel::blocks * RandomKernel::threads})}});
  std::copy(kernel.table.begin(), kernel.table.end(), launch.buffer("table").as<uint32_t>().begin());
  const auto module = std::make_shared<const ptx::Module>(ptx::parse(kernel.ptx()));
  LaunchResult result = runLaunch(module, launch, {options, false});
  CHECK(result.checks == Coverage::complete);
  // An undefined value is known by the line that uses it.
  for (Finding& finding : result.findings) finding.sites.resize(finding.kind == FindingKind::uninitialized ? 1 : 2);
  std::set<std::string> found;
  for (const std::string& summary : summariesOf(result.findings)) found.insert(summary.substr(summary.find(' ') + 1));
  return found;
}

}  // namespace

TEST_CASE("the checks agree with brute force on random kernels") {
  const char* wanted = std::getenv("WARPCOUNT_RANDOM_KERNELS");
  const uint32_t seeds = wanted != nullptr ? std::strtoul(wanted, nullptr, 10) : 400;
  uint32_t racy = 0;
  const char* from = std::getenv("WARPCOUNT_FIRST_SEED");
  const uint32_t first = from != nullptr ? std::strtoul(from, nullptr, 10) : 0;
  for (uint32_t seed = first; seed < first + seeds; ++seed) {
    const RandomKernel kernel(seed);
    const std::set<std::string> expected = findByBruteForce(kernel);
    racy += static_cast<uint32_t>(!expected.empty() && !expected.begin()->starts_with("uninitialized"));
    INFO("seed " << seed << '\n' << kernel.ptx().text);
    CHECK(findByChecks(kernel, {.threads = 1 + seed % 3, .referencePath = seed % 5 == 0}) == expected);
  }
  // Both verdicts must be common for the agreement to mean something.
  CHECK(racy > seeds / 10);
  CHECK(racy < seeds - seeds / 10);
}

}  // namespace wc::test
