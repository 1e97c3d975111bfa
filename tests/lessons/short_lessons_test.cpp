// The mean, blur and architecture lessons, against their known answers and against a real GPU's recording.
#include <algorithm>

#include "kernels/probes.hpp"
#include "lessons/session.hpp"
#include "tests/cuda_backend/stand_in.hpp"
#include "tests/lessons/lesson_files.hpp"

namespace wc::test {
namespace {

Json columnOf(const Json& rows, const std::string& pointer) {
  Json column = Json::array();
  for (const Json& row : rows) column.push_back(row.at(Json::json_pointer(pointer)));
  return column;
}

bool trueThroughout(const Json& rows, const std::string& key) {
  return !rows.empty() && std::all_of(rows.begin(), rows.end(), [&](const Json& row) { return row.at(key) == true; });
}

/// `lesson --check` holds these files to a fresh run.
Json committedLesson(const std::string& name) { return jsonFile(sourcePath("data/" + name + ".json")); }

}  // namespace

TEST_CASE("the mean's counts settle which variant is best, with any seed") {
  const Json lesson = freshLesson("mean", {"--seed", "9"});
  const Json& rows = lesson.at("counts").at("rows");
  CHECK(columnOf(rows, "/counts/globalLoads") == Json(std::vector(7, 3072)));
  CHECK(columnOf(rows, "/counts/globalStores") == Json(std::vector(7, 768)));
  CHECK(columnOf(rows, "/counts/workgroups") == Json{1, 1, 3, 3, 3, 3, 1});
  CHECK(columnOf(rows, "/counts/globalLoadSectors") == Json{384, 384, 384, 1536, 384, 3072, 384});
  CHECK(columnOf(rows, "/counts/globalLoadRequests") == Json{96, 96, 96, 96, 96, 96, 24});
  CHECK(lesson.at("counts").at("best") == "float4 along D");
  CHECK(trueThroughout(lesson.at("correctness").at("rows"), "ok"));
  CHECK(lesson.at("device").at("large").at("rows").at(0).at("medianMs").is_null());
}

TEST_CASE("the blur's reloads show in its counts, and --sizes chooses the widths") {
  const Json lesson = freshLesson("blur", {"--sizes", "33"});
  const Json& rows = lesson.at("counts").at("rows");
  CHECK(columnOf(rows, "/perThread/globalLoads") == Json{198, 63, 54, 54, 63});
  CHECK(columnOf(rows, "/perThread/weightLoads") == Json{144, 9, 0, 0, 9});
  CHECK(columnOf(rows, "/perThread/constantLoads") == Json{0, 0, 9, 9, 0});
  CHECK(columnOf(rows, "/perThread/storeInstructions") == Json{16, 4, 16, 4, 16});
  CHECK(columnOf(lesson.at("correctness").at("rows"), "/checked") == Json(std::vector(5, 33 * 11)));
}

TEST_CASE("a lesson with no sizes refuses --sizes") {
  const ProgramOutput run = runWarpcount({"lesson", "mean", "--sizes", "64", "--out", "-"});
  CHECK(run.status == 2);
  CHECK_THAT(run.err, mentions("the mean lesson has no sizes"));
}

TEST_CASE("the exam's answers are the marking scheme's") {
  const Json scheme = jsonFile(sourcePath("tests/lessons/exam_scheme.json"));
  const Json answers = committedLesson("architecture").at("answers");
  CHECK(answers.size() == scheme.size());
  for (const auto& item : scheme.items()) {
    CAPTURE(item.key());
    const Json& answer = answers.at(item.key());
    CHECK(answer.at("model") == item.value());
    CHECK(answer.at("agrees") == (item.key().starts_with('1') ? Json() : Json(true)));
  }
}

TEST_CASE("a real GPU gave the short lessons' bits and memory counters") {
  for (const std::string name : {"mean", "blur", "architecture"}) {
    CAPTURE(name);
    const Json lesson = committedLesson(name);
    const Json& device = lesson.at("device");
    const size_t checked = lesson.contains("correctness") ? lesson.at("correctness").at("rows").size() : 0;
    const size_t launches = lesson.at("counts").at("rows").size() + checked;
    CHECK(device.at("checks") == Json{{"launches", launches}, {"ok", launches}, {"sameBitsAsEmulator", launches}});

    Json profiled = device.at("rows");
    if (name == "architecture") profiled.erase(profiled.size() - 1);  // The wmma product is only timed.
    CHECK(trueThroughout(profiled, "matchesMemoryCounters"));
  }
}

TEST_CASE("the recorded best mean keeps up with a copy") {
  const Json lesson = committedLesson("mean");
  const Json& rows = lesson.at("device").at("large").at("rows");
  CHECK(trueThroughout(rows, "ok"));
  CHECK(rows.back().at("name") == lesson.at("counts").at("best"));
  CHECK(rows.back().at("fractionOfCopy").get<double>() >= 0.9);
}

TEST_CASE("an experiment notes a wrong result on the GPU, and a count that is not the closed form's") {
  const ScopedEnvironment standIn(standInEnvironment()), corrupt({"STAND_IN_CORRUPT=1"});
  lessons::Session session("probe", {.gpu = lessons::GpuUse::require});
  const Probe probe = globalReadProbe(2);
  const auto check = [&](const Launch& launch) { return probe.check(launch.buffer("out").as<float>()); };

  const lessons::KernelRun seen =
      session.run({"read", Probe::ptx(), probe.launch, check, ClosedForm{}, lessons::outputsOnly});
  CHECK(seen.agreement.ok());
  CHECK(seen.sameBits == false);
  CHECK(session.failures() ==
        std::vector<std::string>{"'read' is wrong on the GPU", "'read' does not count as its closed form says"});
}

}  // namespace wc::test
