// Holds the sector and bank rules to what a GPU's counters gave for single accesses.
#include <algorithm>
#include <map>
#include <sstream>

#include <fmt/format.h>

#include "base/files.hpp"
#include "tests/counts/tallied.hpp"
#include "tests/support/program.hpp"

namespace wc::test {
namespace {

struct MeasuredAccess {
  std::string line, space, op;
  uint32_t width = 0, cost = 0;
  std::array<int32_t, lanesPerWarp> offsets{};
};

std::vector<MeasuredAccess> measuredAccesses() {
  std::istringstream table(readFile(sourcePath("tests/counts/access_patterns.tsv")));
  std::vector<MeasuredAccess> rows;
  for (std::string line; std::getline(table, line);) {
    if (line.starts_with('#') || line.starts_with("space")) continue;
    MeasuredAccess& row = rows.emplace_back(MeasuredAccess{line});
    std::replace(line.begin(), line.end(), ',', ' ');
    std::istringstream fields(line);
    fields >> row.space >> row.op >> row.width >> row.cost;
    for (int32_t& offset : row.offsets) fields >> offset;
  }
  return rows;
}

/// Each lane of a warp makes the row's access at its own offset, unless that is negative. The offsets are in constant
/// memory, so that reading them costs no sector.
std::string accessKernel(const MeasuredAccess& row) {
  const std::map<uint32_t, std::pair<std::string, std::string>> forms = {{1, {"u8", "%v0"}},
                                                                         {2, {"u16", "%v0"}},
                                                                         {4, {"u32", "%v0"}},
                                                                         {8, {"v2.u32", "{%v0, %v1}"}},
                                                                         {16, {"v4.u32", "{%v0, %v1, %v2, %v3}"}}};
  const auto& [type, values] = forms.at(row.width);
  const std::string access = row.op == "load" ? fmt::format("ld.{}.{} {}, [%address]", row.space, type, values)
                                              : fmt::format("st.{}.{} [%address], {}", row.space, type, values);
  return fmt::format(R"(
.const .align 4 .b8 offsets[128];
.entry access(.param .u64 memory) {{
  .shared .align 128 .b8 tile[49152];
  .reg .b32 %v<4>, %offset;
  .reg .b64 %address, %wide;
  .reg .pred %active;
  mov.u32 %v0, %tid.x; mov.u32 %v1, 1; mov.u32 %v2, 2; mov.u32 %v3, 3;
  mov.u64 %address, offsets;
  mad.wide.u32 %address, %v0, 4, %address;
  ld.const.s32 %offset, [%address];
  setp.ge.s32 %active, %offset, 0;
  cvt.s64.s32 %wide, %offset;
  {};
  add.s64 %address, %address, %wide;
  @%active {};
  ret;
}})",
                     row.space == "shared" ? "mov.u64 %address, tile" : "ld.param.u64 %address, [memory]", access);
}

}  // namespace

TEST_CASE("an emulated access costs what it was measured to cost on a GPU") {
  const std::vector<MeasuredAccess> rows = measuredAccesses();
  REQUIRE(rows.size() == 514);
  const std::map<std::string, std::string> costKeys = {{"globalload", "globalLoadSectors"},
                                                       {"globalstore", "globalStoreSectors"},
                                                       {"sharedload", "sharedLoadWavefronts"},
                                                       {"sharedstore", "sharedStoreWavefronts"}};
  for (const MeasuredAccess& row : rows) {
    Buffer offsets = Buffer::unwritten("offsets", ElementType::i32, {lanesPerWarp});
    std::copy(row.offsets.begin(), row.offsets.end(), offsets.as<int32_t>().begin());
    offsets.written = true;
    const uint64_t reach = *std::max_element(row.offsets.begin(), row.offsets.end()) + row.width;
    const Launch launch{
        "access", {{1}, {lanesPerWarp}}, {Buffer::unwritten("memory", ElementType::u8, {reach})}, {offsets}};
    const Counts counts = tallied(moduleOf(accessKernel(row)), launch, {.threads = 1}).total;
    INFO(row.line);
    CHECK(counts.*metricNamed(costKeys.at(row.space + row.op)).member == row.cost);
  }
}

}  // namespace wc::test
