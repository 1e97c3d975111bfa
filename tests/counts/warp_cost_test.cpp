// The quick rules against slow ones that follow docs/counts.md word for word, and their cache against themselves.
#include "counts/warp_cost.hpp"

#include <algorithm>
#include <map>
#include <random>
#include <set>

#include "counts/access_cost.hpp"
#include "tests/support/catch.hpp"

namespace wc::test {
namespace {

uint32_t plainSectors(const WarpAccess& access) {
  std::set<uint64_t> sectors;
  for (const uint32_t lane : SetBits(access.lanes)) sectors.insert((access.base + access.offsets[lane]) / 32);
  return sectors.size();
}

bool plainlyPaired(const WarpAccess& access, uint32_t distance) {
  bool paired = true;
  for (const uint32_t lane : SetBits(access.lanes)) {
    const bool partnerActive = (access.lanes >> (lane ^ distance) & 1) != 0;
    paired = paired && (!partnerActive || access.offsets[lane] == access.offsets[lane ^ distance]);
  }
  return paired;
}

BankCost plainBankCost(const WarpAccess& access) {
  uint32_t groupLanes = access.bytes == 16 ? 8 : access.bytes == 8 ? 16 : 32;
  if (access.isLoad && access.bytes > 4 && (plainlyPaired(access, 1) || plainlyPaired(access, 2))) groupLanes *= 2;
  std::map<uint32_t, std::map<uint64_t, std::set<uint64_t>>> groups;
  for (const uint32_t lane : SetBits(access.lanes)) {
    for (uint32_t byte = 0; byte < access.bytes; byte += 4) {
      const uint64_t word = (access.base + access.offsets[lane] + byte) / 4;
      groups[lane / groupLanes][word % 32].insert(word);
    }
  }
  BankCost cost;
  for (const auto& group : groups) {
    size_t longest = 0;
    for (const auto& bank : group.second) longest = std::max(longest, bank.second.size());
    cost.wavefronts += longest;
    cost.conflicts += longest - 1;
  }
  return cost;
}

}  // namespace

TEST_CASE("sectors and wavefronts follow the rules for any addresses") {
  std::mt19937 random(1);
  for (int trial = 0; trial < 12000; ++trial) {
    std::array<uint32_t, lanesPerWarp> offsets{};
    WarpAccess access{.offsets = offsets.data(), .bytes = static_cast<uint8_t>(1 << random() % 5)};
    access.isLoad = random() % 2 == 0;
    access.base = uint64_t{random()} * access.bytes;
    access.lanes = (trial % 2 == 0 ? wholeWarp : random()) | 1U << random() % lanesPerWarp;
    // From a few neighbouring values to all 32 bits, in runs of up to 4 equal lanes, and sometimes ascending.
    const uint32_t spread = wholeWarp >> random() % 32 << random() % 8, run = 1 << random() % 3;
    for (uint32_t lane = 0; lane < lanesPerWarp; ++lane) {
      offsets[lane] = lane % run == 0 ? random() & spread & -access.bytes : offsets[lane - 1];
    }
    if (trial % 3 == 0) std::sort(offsets.begin(), offsets.end());
    if (trial % 5 == 0) offsets[random() % lanesPerWarp] = offsets[random() % lanesPerWarp];

    INFO("trial " << trial);
    const BankCost expected = plainBankCost(access);
    for (const SimdLevel level : supportedSimdLevels()) {
      const CostRules rules = costRulesFor(level);
      const BankCost banks = rules.bankCostOf(access);
      REQUIRE(std::array{rules.sectorsOf(access), banks.wavefronts, banks.conflicts} ==
              std::array{plainSectors(access), expected.wavefronts, expected.conflicts});

      // A workgroup's access takes shortcuts first.
      LaneMask lanes;
      lanes.setWarp(0, access.lanes);
      Access whole{.kind = access.isLoad ? Access::Kind::load : Access::Kind::store,
                   .bytes = access.bytes,
                   .base = access.base,
                   .offsets = offsets.data(),
                   .lanes = &lanes};
      AccessCosts costs(level);
      const AccessCost global = costs.of(whole);
      whole.space = isa::Space::shared;
      const AccessCost shared = costs.of(whole);
      REQUIRE(std::array{global.transfers, shared.transfers, shared.conflicts} ==
              std::array{plainSectors(access), expected.wavefronts, expected.conflicts});
    }
  }
}

TEST_CASE("a remembered cost is never that of another access") {
  std::mt19937 random(2);
  const LaneMask lanes = LaneMask::firstLanes(50);
  std::array<uint32_t, 2 * lanesPerWarp> offsets{};
  AccessCosts costs(supportedSimdLevels().back());
  for (int trial = 0; trial < 20000; ++trial) {
    // A few footprints that recur often, among more than the cache can hold.
    const uint32_t footprint = 1 + random() % (trial % 4 == 0 ? 2000 : 4);
    for (uint32_t lane = 0; lane < offsets.size(); ++lane) offsets[lane] = lane / 2 * footprint * 16;
    Access access{.kind = random() % 2 == 0 ? Access::Kind::load : Access::Kind::store,
                  .space = random() % 2 == 0 ? isa::Space::global : isa::Space::shared,
                  .bytes = static_cast<uint8_t>(4 << random() % 3),
                  .offsets = offsets.data(),
                  .lanes = &lanes};
    access.base = random() % 1000 * access.bytes;
    const AccessCost fresh = costs.of(access);
    access.footprint = footprint;
    const AccessCost remembered = costs.of(access);
    if (remembered.transfers != fresh.transfers || remembered.conflicts != fresh.conflicts) FAIL("trial " << trial);
  }
  SUCCEED();
}

}  // namespace wc::test
