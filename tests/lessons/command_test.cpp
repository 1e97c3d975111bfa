// `warpcount lesson` as a user meets it: where it writes, what it refuses, and what --check notices.
#include <algorithm>
#include <csignal>
#include <filesystem>

#include <fcntl.h>
#include <unistd.h>

#include "tests/lessons/lesson_files.hpp"

namespace wc::test {
namespace {

/// The smallest size that has a recording.
const Json& smallLesson() {
  static const Json file = freshLesson("tiling", {"--sizes", "64"});
  return file;
}

ProgramOutput checkOf(const Json& file) {
  const TemporaryDirectory folder;
  writeFile(folder / "tiling.json", file.dump());
  ProgramOutput run = runWarpcount({"lesson", "--check"}, folder.path());
  CHECK(readFile(folder / "tiling.json") == file.dump());
  return run;
}

}  // namespace

TEST_CASE("a lesson goes to data/ if there is one, and otherwise says where it went") {
  const TemporaryDirectory folder;
  const std::vector<std::string> words = {"lesson", "--sizes", "1", "--device", "off"};
  CHECK_THAT(runWarpcount(words, folder.path()).out, mentions("Wrote tiling.json") && mentions("no data/ folder"));
  CHECK(isFile(folder / "tiling.json"));

  std::filesystem::create_directory(folder / "data");
  const ProgramOutput run = runWarpcount(words, folder.path());
  CHECK_THAT(run.out, mentions("Wrote data/tiling.json"));
  CHECK(run.err.empty());
  CHECK(jsonFile(folder / "data/tiling.json")["schema"] == 1);

  const ProgramOutput piped = runWarpcount({"lesson", "--sizes", "1", "--device", "off", "--out", "-"}, folder.path());
  CHECK(Json::parse(piped.out)["lesson"] == "tiling");
}

TEST_CASE("a check passes whatever the wall times, and names each figure that was changed") {
  Json file = smallLesson();
  file["seconds"] = file["speed"]["runs"][0]["tiled16"] = file["speed"]["slice"][0]["msPerWorkgroup"] = 1234.5;
  CHECK(checkOf(file).status == 0);

  file["counts"]["rows"][2]["barriers"] = 129;
  file["correctness"]["rows"][0]["maxErr"] = 3.15e-6;
  file["film"]["schedule"][1]["aTile"]["cols"][0] = 0;
  file["device"]["rows"][0]["gflops"] = 1e6;
  file["ladder"]["rows"][5]["counts"]["fma"]["measured"] = 1;
  file["controls"].erase("tiled");
  const ProgramOutput run = checkOf(file);
  CHECK(run.status == 1);
  CHECK_THAT(run.out, mentions("in 6 places"));
  for (const char* line : {"counts.rows[2].barriers is 129 in the file and 128 in this run",
                           "correctness.rows[0].maxErr", "film.schedule[1].aTile.cols[0]", "device.rows[0].gflops",
                           "ladder.rows[5].counts.fma.measured", "controls.tiled is absent"}) {
    CHECK_THAT(run.err, mentions(line));
  }
}

TEST_CASE("a check passes over another GPU's figures, says so, and still holds the rest") {
  Json file = smallLesson();
  file["device"]["fingerprint"] = "another";
  file["device"]["rows"][0]["gflops"] = file["ladder"]["rows"][0]["gflops"] = 1;
  file["ladder"]["rows"][0]["counts"]["fma"]["emulated"] = 1;
  const ProgramOutput run = checkOf(file);
  CHECK_THAT(run.out, mentions("in 1 place."));
  CHECK_THAT(run.err, mentions("GPU figures were not checked") && mentions("ladder.rows[0].counts.fma.emulated"));
}

TEST_CASE("a check passes over rewording with a note, but not over other numbers in the same words") {
  Json file = smallLesson();
  file["about"] = file["counts"]["verdict"][0] = "As an earlier release put it.";
  file["ladder"]["verdict"].erase(0);
  const ProgramOutput reworded = checkOf(file);
  CHECK(reworded.status == 0);
  CHECK(reworded.err == "note: tiling.json is worded otherwise in 3 places, such as about\n");

  file["correctness"]["verdict"] = '1' + file["correctness"]["verdict"].get<std::string>();
  file["ladder"]["limits"][0]["limitedBy"] = "luck";
  file["sources"]["cudaGuide"]["blockSize"] = 32;
  file["film"]["dropped"] = 1;
  const ProgramOutput changed = checkOf(file);
  CHECK(changed.status == 1);
  CHECK_THAT(changed.out, mentions("in 4 places"));
  CHECK_THAT(changed.err, mentions("film.dropped is 1 in the file and absent in this run"));
}

TEST_CASE("bad usage gets one line and status 2, and the old file stays") {
  const TemporaryDirectory folder;
  writeFile(folder / "tiling.json", "old");
  writeFile(folder / "list.json", "[]");
  writeFile(folder / "later.json", R"({"lesson": "tiling", "schema": 2})");
  writeFile(folder / "unset.json", R"({"lesson": "tiling", "schema": 1})");
  const std::vector<std::pair<std::vector<std::string>, std::string>> cases = {
      {{}, "no command"},
      {{"lessen"}, "'lessen' is no command"},
      {{"--sizes"}, "'--sizes' was not expected"},
      {{"lesson", "--size", "64"}, "'--size' was not expected"},
      {{"lesson", "tilling"}, "'tilling' is not one of tiling"},
      {{"lesson", "--sizes"}, "--sizes"},
      {{"lesson", "--sizes", "0"}, "--sizes: '0' is not a whole number from 1 to 4096"},
      {{"lesson", "--sizes", "-4"}, "'-4'"},
      {{"lesson", "--sizes", "64,,128"}, "''"},
      {{"lesson", "--sizes", "6.4"}, "'6.4'"},
      {{"lesson", "--sizes", "4294967360"}, "'4294967360'"},
      {{"lesson", "--seed", "1", "--seed", "2"}, "--seed is given twice"},
      {{"lesson", "--threads", "0"}, "--threads"},
      {{"lesson", "--device", "yes"}, "auto, off, require"},
      {{"lesson", "--out", "absent/file.json"}, "absent/file.json"},
      {{"lesson", "--out", "."}, "directory"},
      {{"lesson", "all", "--out", "tiling.json"}, "no folder"},
      {{"lesson", "--check"}, "tiling.json is not JSON"},
      {{"lesson", "--check", "--out", "absent.json"}, "absent.json"},
      {{"lesson", "--check", "--out", "list.json"}, "does not hold the tiling lesson"},
      {{"lesson", "--check", "--out", "later.json"}, "schema 2"},
      {{"lesson", "--check", "--out", "unset.json"}, "settings.sizes"}};
  for (const auto& [words, cause] : cases) {
    const ProgramOutput run = runWarpcount(words, folder.path());
    INFO(run.err);
    CHECK_THAT(run.err, mentions(cause));
    CHECK((run.status == 2 && run.out.empty() && std::count(run.err.begin(), run.err.end(), '\n') == 1));
  }
  CHECK(readFile(folder / "tiling.json") == "old");
}

TEST_CASE("requiring a GPU where there is none gets status 3, and the old file stays") {
  const TemporaryDirectory folder;
  writeFile(folder / "tiling.json", "old");
  Command command = warpcountCommand({"lesson", "--device", "require", "--out", folder / "tiling.json"});
  command.environment = {"CUDA_VISIBLE_DEVICES="};
  const ProgramOutput run = runProgram(command);
  CHECK(run.status == 3);
  CHECK_THAT(run.err, mentions("GPU"));
  CHECK(readFile(folder / "tiling.json") == "old");
}

TEST_CASE("a long run shows its progress on a terminal, and an interrupt leaves the old file whole") {
  const TemporaryDirectory folder;
  writeFile(folder / "tiling.json", "old");
  const int screen = posix_openpt(O_RDWR | O_NOCTTY);
  REQUIRE((screen >= 0 && grantpt(screen) == 0 && unlockpt(screen) == 0));
  const int terminal = open(ptsname(screen), O_RDWR | O_NOCTTY);
  Command command = warpcountCommand({"lesson", "--device", "off", "--sizes", "2048"});
  command.directory = folder.path();
  command.environment = {"TERM=xterm"};
  Process process(command, {{terminal, STDERR_FILENO}});
  close(terminal);

  std::string shown;
  for (char next = 0; shown.find("n = 2048") == std::string::npos && read(screen, &next, 1) == 1;) shown += next;
  // A shell starts background jobs deaf to SIGINT, and these tests may be one.
  kill(process.id(), SIGTERM);
  CHECK(process.wait().signal == SIGTERM);
  close(screen);
  CHECK_THAT(shown, mentions("% n = 2048"));
  CHECK(readFile(folder / "tiling.json") == "old");
  CHECK(std::distance(std::filesystem::directory_iterator(folder.path()), {}) == 1);
}

TEST_CASE("the program tells its version, and shows examples in its help") {
  CHECK(runWarpcount({"--version"}).out.starts_with("warpcount 0."));
  CHECK_THAT(runWarpcount({"--help"}).out, mentions("lesson"));
  const ProgramOutput help = runWarpcount({"lesson", "--help"});
  CHECK(help.status == 0);
  CHECK_THAT(help.out, mentions("--sizes") && mentions("warpcount lesson --check"));
}

}  // namespace wc::test
