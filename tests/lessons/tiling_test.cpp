// The committed tiling lesson against the figures and keys that its readers rely on, and fresh runs against it.
#include "kernels/built_in.hpp"
#include "lessons/differences.hpp"
#include "lessons/tiling/variants.hpp"
#include "tests/lessons/lesson_files.hpp"

namespace wc::test {
namespace {

using Lines = std::vector<std::string>;

const Json& committedTiling() {
  static const Json file = jsonFile(sourcePath("data/tiling.json"));
  return file;
}

const Json& freshTiling() {
  static const Json file = freshLesson("tiling", {"--sizes", "64,256"});
  return file;
}

/// The leaves of `model` that `file` lacks, or holds in a way that `same` rejects.
Lines unmet(const Json& model, const Json& file, bool (*same)(const Json&, const Json&)) {
  const Json wanted = model.flatten(), leaves = file.flatten();
  Lines places;
  for (const auto& leaf : wanted.items()) {
    if (!leaves.contains(leaf.key()) || !same(leaf.value(), leaves[leaf.key()])) places.push_back(leaf.key());
  }
  return places;
}

void checkNone(const Lines& faults) {
  CAPTURE(faults);
  CHECK(faults.empty());
}

bool sameType(const Json& a, const Json& b) { return std::string_view(a.type_name()) == b.type_name(); }
bool sameFigure(const Json& a, const Json& b) { return a == b && a.is_number_float() == b.is_number_float(); }

}  // namespace

TEST_CASE("the tiling lesson has every published figure, and every published key with its type") {
  checkNone(unmet(jsonFile(sourcePath("tests/lessons/tiling_figures.json")), committedTiling(), sameFigure));
  const Json keys = jsonFile(sourcePath("tests/lessons/tiling_keys.json"));
  checkNone(unmet(keys, committedTiling(), sameType));
  checkNone(unmet(keys, freshTiling(), sameType));
  CHECK(committedTiling()["sourceSha256"] == builtInSource("tiling").sha256);
}

TEST_CASE("a fresh run gives the committed rows, those from the recording too") {
  for (const char* table : {"/counts/rows", "/correctness/rows", "/film/trips", "/film/perElement", "/film/ratios",
                            "/device/rows", "/ladder/rows", "/ladder/cublas"}) {
    for (const uint32_t n : {64, 256}) {
      INFO(table << " at n = " << n);
      const Json::json_pointer place(table);
      REQUIRE_FALSE(rowsAt(freshTiling()[place], n).empty());
      const Json committed = rowsAt(committedTiling()[place], n), fresh = rowsAt(freshTiling()[place], n);
      Lines changes;
      for (const lessons::Difference& found : lessons::differences(committed, fresh, {}))
        changes.push_back(found.text());
      checkNone(changes);
    }
  }
  for (const char* part : {"/controls", "/film/schedule", "/film/grid", "/film/intensity"}) {
    CHECK(freshTiling()[Json::json_pointer(part)] == committedTiling()[Json::json_pointer(part)]);
  }
  CHECK(freshTiling()["device"]["source"] == "recorded");
}

TEST_CASE("at n = 256 the emulator's counts equal a real GPU's counters, and its results that GPU's bits") {
  Json rows = rowsAt(freshTiling()["ladder"]["rows"], 256);
  REQUIRE(rows.size() == lessons::ladderRungs().size());
  for (const Json& row : rowsAt(freshTiling()["device"]["rows"], 256)) rows.push_back(row);
  for (const Json& row : rows) {
    INFO(row.dump());
    for (const char* key :
         {"fma", "globalLoadRequests", "globalStoreRequests", "globalLoadSectors", "globalStoreSectors",
          "sharedLoadRequests", "sharedStoreRequests", "sharedLoadWavefronts", "sharedStoreWavefronts"}) {
      CHECK(row["counts"].at(key).at("emulated") == row["counts"].at(key).at("measured"));
    }
    CHECK(row["sameBitsAsEmulator"] == (row.value("kind", "") == "stale" ? Json() : Json(true)));
  }
}

TEST_CASE("at ragged sizes too, every rung has a real GPU's counters and bits") {
  const Json rows = freshLesson("tiling", {"--sizes", "1,17,100"})["ladder"]["rows"];
  REQUIRE(rows.size() == 3 * lessons::ladderRungs().size());
  for (const Json& row : rows) {
    INFO(row.dump());
    CHECK((row["matchesCounters"] == true && row["sameBitsAsEmulator"] == true));
  }
}

TEST_CASE("the committed GPU figures are whole, and explained") {
  const Json &device = committedTiling()["device"], &ladder = committedTiling()["ladder"];
  REQUIRE(device["rows"].size() == committedTiling()["correctness"]["rows"].size());
  for (const Json& row : device["rows"]) {
    INFO(row.dump());
    const Json& loads = row["counts"]["sharedLoadRequests"];
    CHECK((row["medianMs"] > 0 && row["matchesClosedForm"] == true && row["matchesCounters"] == true));
    CHECK((row["kind"] == "stale" || (row["ok"] == true && row["sameBitsAsEmulator"] == true)));
    CHECK(row["whyBuildsDiffer"].is_string() == (loads["measured"] != loads["measuredOptimized"]));
  }
  for (const uint32_t n : {1, 17, 100, 1001, 1024}) {
    const Json checks = rowsAt(ladder["checks"], n);
    CHECK(checks.size() == lessons::ladderRungs().size());
    for (const Json& row : checks) CHECK((row["ok"] == true && row["rowsChecked"] == n));
  }
  CHECK(rowsAt(ladder["rows"], 4096).back()["fractionOfCublas"] >= 0.8);
  CHECK(ladder["limits"].size() == lessons::ladderRungs().size());
}

TEST_CASE("sizes that no tile divides are counted, checked and filmed") {
  const Json file = freshLesson("tiling", {"--sizes", "100,1,17", "--seed", "7", "--threads", "5"});
  CHECK(file["settings"].dump() == R"({"sizes":[1,17,100],"seed":7})");
  CHECK(file["counts"]["rows"].size() == 9);
  for (const char* section : {"counts", "ladder"}) {
    for (const Json& row : file[section]["rows"]) CHECK(row["matchesClosedForm"] == true);
  }
  for (const Json& row : file["correctness"]["rows"]) CHECK(row["ok"] == (row["kind"] != "stale"));
  CHECK(file["film"]["perElement"][2].dump() == R"({"n":100,"naive":100,"tiled8":13,"tiled16":7})");
  CHECK(file["film"]["trips"][1].dump() == R"({"n":17,"naive":34,"tiled8":6,"tiled16":4})");
  CHECK(file["film"]["everyElementAlike"] == true);

  // Nothing was recorded with these inputs.
  CHECK(file["device"]["source"] == "none");
  CHECK(file["device"]["rows"].empty());
  CHECK(file["ladder"]["rows"][0]["gflops"].is_null());
}

}  // namespace wc::test
