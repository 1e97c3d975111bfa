#include "engine/diff/difference.hpp"
#include "report/diff_report.hpp"
#include "report/text.hpp"
#include "tests/frontends/forms/folder.hpp"

namespace wc::test {
namespace {

/// Numbered from `first`. A line's one letter stands for what it does: load, store, barrier, or only arithmetic.
std::vector<StoredLine> linesFrom(uint32_t first, const std::vector<std::pair<char, std::string>>& lines) {
  std::vector<StoredLine> stored;
  stored.reserve(lines.size());
  for (const auto& [work, text] : lines) {
    const uint64_t loads = work == 'l' ? 32 : 0, stores = work == 's' ? 32 : 0, barriers = work == 'b' ? 1 : 0;
    stored.push_back({{"k.cu", first++},
                      text,
                      {.globalLoads = loads,
                       .globalStores = stores,
                       .globalBytes = 4 * (loads + stores),
                       .barriers = barriers,
                       .barrierArrivals = 32 * barriers,
                       .globalLoadRequests = loads / 32,
                       .globalStoreRequests = stores / 32,
                       .warpInstructions = 1,
                       .threadInstructions = 32}});
  }
  return stored;
}

std::string pairsOf(const std::vector<StoredLine>& before, const std::vector<StoredLine>& after) {
  const auto number = [](const StoredLine* line) { return line != nullptr ? std::to_string(line->source.line) : ""; };
  std::string text;
  for (const LinePair& pair : matchLines(before, after)) text += number(pair.before) + '>' + number(pair.after) + ' ';
  return text;
}

TEST_CASE("lines are matched although they have moved") {
  const auto before = linesFrom(
      1, {{'a', "int i = threadIdx.x;"}, {'l', "float v = in[i];"}, {'b', "__syncthreads();"}, {'s', "out[i] = v;"}});
  CHECK(pairsOf(before, linesFrom(11, {{'a', "int i=threadIdx.x;"},
                                       {'a', "int j = 2 * k;"},
                                       {'l', "float v = in[j];"},
                                       {'s', "out[i] = v;"}})) == "1>11 >12 2>13 4>14 3> ");
  CHECK(pairsOf(before,
                linesFrom(11, {{'s', "out[i] = v;"}, {'a', "int i = threadIdx.x;"}, {'l', "float v = in[i];"}})) ==
        "4>11 1>12 2>13 3> ");
  // As in a result of 0.1.0, which has no text.
  CHECK(pairsOf(before, linesFrom(11, {{'l', ""}, {'b', ""}, {'b', ""}, {'s', ""}})) == "2>11 3>12 >13 4>14 1> ");

  std::vector<std::pair<char, std::string>> many;
  many.reserve(2100);
  for (int line = 0; line < 2100; ++line) many.emplace_back("alsb"[line * line % 7 % 4], "");
  const std::vector<StoredLine> all = linesFrom(1, many), shorter(all.begin() + 30, all.end());
  const std::vector<LinePair> pairs = matchLines(all, shorter);
  CHECK(pairs.size() == all.size());
  CHECK(std::ranges::all_of(
      pairs, [](const LinePair& pair) { return !pair.after || pair.before->counts == pair.after->counts; }));
}

TEST_CASE("diff of the tiled and the padded transpose names the line, the conflicts and the time") {
  if (!findTool("nvcc")) return skip(Need::toolkit);
  const FormsFolder folder;
  folder.compileIn("docs/examples/transpose.cu", "transpose.ptx");
  const std::string launch = "run transpose.ptx --grid 32,32 --block 32,32 f32:1024x1024:1 f32:1024x1024 1024 ";
  folder.run(0, launch + "--kernel tiled --json tiled.json");
  folder.run(0, launch + "--kernel padded --json padded.json --baseline tiled.json");
  // Each of 32,768 warps read one bank 32 times.
  const std::string text = folder.run(0, "diff tiled.json padded.json --json diff.json --markdown diff.md");
  CHECK_THAT(text, mentions("transpose.cu:16 -> 25  out[(left + y) * n + top + x] = tile[x][y];\n"
                            "      bankConflicts 1,015,808 -> 0") &&
                       mentions("transpose.cu:16: advice gone: A 32-way bank conflict"));
  const auto kernel = folder.json("diff.json")["kernels"][0];
  CHECK(kernel["counts"]["bankConflicts"]["before"] == 31 * 32768);
  CHECK(kernel["lines"][0]["after"]["line"] == 25);
  const double before = folder.json("tiled.json")["prediction"]["microseconds"];
  const double after = folder.json("padded.json")["prediction"]["microseconds"];
  CHECK(after < before);
  CHECK_THAT(text, mentions("tiled -> padded: predicted to save " + secondsText((before - after) / 1e6)));
  CHECK_THAT(readFile(folder / "diff.md"), mentions("| bankConflicts | 1,015,808 | 0 | -100% |"));
  CHECK_THAT(folder.run(1, launch + "--kernel tiled --baseline padded.json"),
             mentions("bankConflicts<=0: it is 1015808, up from 0 in padded.json; transpose.cu:16 adds 1015808"));
}

TEST_CASE("a diff ranks lines by predicted time, and names one that only the optimized build changes") {
  const auto version = [](uint64_t instructions, uint64_t wavefronts, double microseconds) {
    StoredKernel kernel{.name = "k",
                        .figures = {{"warpInstructions", instructions}, {"sharedLoadWavefronts", 0}},
                        .prediction = StoredKernel::Prediction{1 + microseconds, "issue", "H100"},
                        .lines = linesFrom(1, {{'a', "for (;;)"}, {'a', "x = tile[k];"}})};
    kernel.lines[0].counts.warpInstructions = instructions;
    kernel.lines[0].microseconds = 1;
    kernel.lines[1].optimized.sharedLoadWavefronts = wavefronts;
    kernel.lines[1].microseconds = microseconds;
    return StoredResult{.kernels = {kernel}};
  };
  const StoredResult before = version(1000, 8, 2), after = version(9000, 32, 8);
  const std::vector<LineDifference> lines = differenceOf(before, after).kernels.at(0).lines;
  REQUIRE(lines.size() == 2);
  CHECK(lines[0].after->source.line == 2);
  CHECK(lines[0].changes.at(0).key == "optimized.sharedLoadWavefronts");
}

TEST_CASE("a baseline refuses a run on another part of the grid, and a line has no workgroups") {
  const FormsFolder folder;
  folder.copyIn("tests/promises/0.1.0/kernels.ptx");
  const std::string clash = "run kernels.ptx --kernel clash f32:1024:1 --block 32 --no-checks --grid 4 ";
  folder.run(0, clash + "--json whole.json");
  folder.run(0, clash + "--workgroups 0:1 --json part.json");
  folder.run(0, clash + "--workgroups 0:1 --baseline part.json");
  CHECK_THAT(folder.run(2, clash + "--workgroups 0:1 --baseline whole.json"), mentions("another part of its grid"));
  CHECK_THAT(folder.run(2, clash + "--baseline part.json"), mentions("another part of its grid"));
  CHECK_THAT(folder.run(2, clash + "--require workgroups==0@kernels.ptx:29"), mentions("no count of workgroups"));
}

TEST_CASE("diff and baseline read results of 0.1.0") {
  const FormsFolder folder;
  folder.copyIn("tests/promises/0.1.0/result.json");
  folder.copyIn("tests/promises/0.1.0/kernels.ptx");
  const std::string clash =
      "run kernels.ptx --kernel clash f32:1024:1 --block 32 --gpu a100 --allow shared-race --baseline result.json ";
  CHECK_THAT(folder.run(0, clash + "--grid 2"), mentions("none is higher than in result.json"));
  folder.run(1, clash + "--grid 4 --json now.json");
  CHECK_THAT(folder.run(0, "diff result.json now.json"),
             mentions("kernels.ptx:29: error gone: shared-race") && mentions("bankConflicts 62 -> 124"));
  CHECK(folder.run(0, "diff result.json result.json") == "Nothing changed in 1 kernel.\n");
}

TEST_CASE("diff refuses what is no result, and overwrites neither of its own") {
  const FormsFolder folder;
  folder.copyIn("tests/promises/0.1.0/result.json");
  const std::string good = readFile(folder / "result.json");
  for (const std::string& bad :
       {std::string(), good.substr(0, 500), std::string("[1]"), std::string(R"({"schema": 1, "launch": 3})"),
        std::string(R"({"schema": 2, "runs": []})")}) {
    writeFile(folder / "bad.json", bad);
    CHECK_THAT(folder.run(2, "diff result.json bad.json"),
               mentions("'bad.json' is not a result of run, compare or exec: "));
  }
  CHECK_THAT(folder.run(2, "diff result.json result.json --json result.json"), mentions("would be overwritten"));
  CHECK_THAT(folder.run(2, "run tiling.ptx --grid 1 --block 1 --baseline result.json --json result.json"),
             mentions("would overwrite"));
  CHECK(readFile(folder / "result.json") == good);
}

TEST_CASE("a diff's Markdown keeps users' text as text, and fits a pull request") {
  StoredResult before, after;
  for (int index = 0; index < 500; ++index) {
    StoredKernel kernel{.name = "k<" + std::to_string(index) + ">",
                        .figures = {{"globalLoads", 0}},
                        .lines = linesFrom(1, {{'a', "x = a | b; // `c`"}})};
    before.kernels.push_back(kernel);
    kernel.figures[0].value = kernel.lines[0].counts.globalLoads = 32;
    if (index == 499) kernel.remarks = {{"assertion", "error", "<b>@you</b> *now*\n# see"}};
    after.kernels.push_back(kernel);
  }
  const std::string markdown = diffMarkdown(differenceOf(before, after));
  CHECK(markdown.size() < 65'536);
  CHECK(markdown.starts_with("### `k<499>`"));
  CHECK_THAT(markdown, mentions("| `k.cu:1` | `` x = a \\| b; // `c` `` |") && mentions("There is no room here for") &&
                           mentions(R"(\<b\>@&#8203;you\</b\> \*now\* #&#8203; see)"));
}

}  // namespace
}  // namespace wc::test
