#include <algorithm>
#include <memory>

#include <nlohmann/json.hpp>

#include "base/files.hpp"
#include "engine/run.hpp"
#include "lessons/tiling/variants.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/program.hpp"

namespace wc::test {
namespace {

TEST_CASE("a rung of the ladder is marked exactly if a GPU counted fewer shared loads in its optimized build") {
  constexpr uint32_t n = 128;
  const nlohmann::json rows = nlohmann::json::parse(readFile(sourcePath("data/tiling.json"))).at("ladder").at("rows");
  for (const lessons::Variant& rung : lessons::ladderRungs()) {
    const auto isOfRung = [&](const nlohmann::json& row) { return row.at("n") == n && row.at("name") == rung.name; };
    const auto row = std::find_if(rows.begin(), rows.end(), isOfRung);
    REQUIRE(row != rows.end());
    const nlohmann::json& requests = row->at("counts").at("sharedLoadRequests");

    Launch launch = rung.kernel.launch(ProductInputs::random(n, 1));
    const auto module = std::make_shared<const ptx::Module>(ptx::parse(rung.kernel.ptx()));
    const std::vector<SiteCounts> sites = runLaunch(module, launch, {.checks = false}).sites;
    const bool marked = std::any_of(sites.begin(), sites.end(), [](const SiteCounts& site) { return site.mergeable; });
    INFO(rung.name);
    CHECK(marked == (requests.at("measuredOptimized") < requests.at("measured")));
  }
}

}  // namespace
}  // namespace wc::test
