// Lessons on a machine that has a GPU, played by the stand-in libraries.
#include <filesystem>

#include "tests/cuda_backend/stand_in.hpp"
#include "tests/lessons/lesson_files.hpp"

namespace wc::test {
namespace {

/// A checkout in which lessons are run.
class Checkout {
 public:
  Checkout() { std::filesystem::create_directories(folder_ / "data/recordings"); }

  /// `warpcount lesson` with a GPU, in which `failure` fails and whose environment has `change`.
  ProgramOutput run(const std::string& device, const std::string& failure = "", const std::string& change = "",
                    const std::string& sizes = "17") const {
    Command command = warpcountCommand({"lesson", "--sizes", sizes, "--device", device});
    command.directory = folder_.path();
    for (const std::string& entry : standInEnvironment(failure)) {
      if (change.empty() || !entry.starts_with(change.substr(0, change.find('=') + 1)))
        command.environment.push_back(entry);
    }
    if (!change.empty()) command.environment.push_back(change);
    return runProgram(command);
  }

  const std::string& path() const { return folder_.path(); }
  std::string recording() const { return folder_ / "data/recordings/tiling.json"; }
  Json lesson() const { return jsonFile(folder_ / "data/tiling.json"); }

 private:
  TemporaryDirectory folder_;
};

}  // namespace

TEST_CASE("a run on a GPU is kept, shown again without one, and never shown for other PTX") {
  const Checkout checkout;
  CHECK_THAT(checkout.run("require").out,
             mentions("from Stand-in GPU") && mentions("measured just now") && mentions("data/recordings/tiling.json"));
  const Json measured = checkout.lesson()["device"];
  CHECK(measured["source"] == "measured");
  CHECK(measured["rows"][0]["medianMs"] == standInLaunchMs);
  CHECK(measured["rows"][2]["sameBitsAsEmulator"] == true);
  CHECK(checkout.lesson()["ladder"]["rows"][5]["fractionOfCublas"] == 1);

  const ProgramOutput check = runWarpcount({"lesson", "--check"}, checkout.path());
  CHECK((check.status == 0 && check.err.empty()));

  // The recording has that size of this GPU, and another size of a real one. The two are never mixed.
  CHECK_THAT(checkout.run("auto", "cuInit=100", "", "17,64").err, mentions("note: no GPU"));
  const Json recorded = checkout.lesson()["device"];
  CHECK((recorded["source"] == "recorded" && recorded["gpu"] == standInName && recorded["date"] == measured["date"]));
  CHECK(recorded["rows"] == measured["rows"]);
  CHECK_THAT(recorded["verdict"].get<std::string>(), mentions("lacks launches at n = 64"));

  Json recording = jsonFile(checkout.recording());
  for (Json& entry : recording["recordings"]) entry["ptx"] = "of an older kernel";
  writeFile(checkout.recording(), recording.dump());
  CHECK_THAT(checkout.run("off").out, mentions("there is no recording"));
  CHECK(checkout.lesson()["device"]["source"] == "none");
}

TEST_CASE("without counters or cuBLAS the times still come, and one line says what to do") {
  const Checkout checkout;
  const ProgramOutput noCounters = checkout.run("require", "", "WARPCOUNT_LIBCUPTI=/nowhere");
  CHECK((noCounters.status == 0 && noCounters.err.find('\n') == noCounters.err.size() - 1));
  CHECK_THAT(noCounters.err, mentions("CUPTI") && mentions("install"));
  const Json row = checkout.lesson()["device"]["rows"][0];
  CHECK((row["medianMs"] == standInLaunchMs && row["matchesCounters"].is_null()));
  CHECK_FALSE(row["counts"]["fma"].contains("measured"));
  CHECK(checkout.lesson()["ladder"]["limits"][0]["countedBy"] == "emulator");

  const ProgramOutput noCublas = checkout.run("require", "", "WARPCOUNT_LIBCUBLAS=/nowhere");
  CHECK(noCublas.status == 0);
  CHECK_THAT(noCublas.err, mentions("cuBLAS was not found") && mentions("install"));
  const Json rung = checkout.lesson()["ladder"]["rows"][5];
  CHECK((rung["medianMs"] == standInLaunchMs && rung["fractionOfCublas"].is_null()));
}

TEST_CASE("a driver too old for the PTX is named as the cause") {
  const Checkout checkout;
  for (const auto& [device, status] : {std::pair{"require", 3}, std::pair{"auto", 0}}) {
    const ProgramOutput run = checkout.run(device, "cuModuleLoadDataEx=222");
    CHECK(run.status == status);
    CHECK_THAT(run.err, mentions("driver CUDA 12.4 is too old"));
  }
  CHECK(checkout.lesson()["device"]["source"] != "measured");
  CHECK_FALSE(isFile(checkout.recording()));
}

TEST_CASE("a GPU whose bits differ from the emulator's is shown to") {
  const Checkout checkout;
  checkout.run("require", "", "STAND_IN_CORRUPT=1");
  CHECK(checkout.lesson()["device"]["rows"][0]["sameBitsAsEmulator"] == false);
}

}  // namespace wc::test
