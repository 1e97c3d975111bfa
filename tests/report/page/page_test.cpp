#include "report/page.hpp"

#include <cctype>
#include <string>
#include <vector>

#include <fmt/format.h>

#include "base/text.hpp"
#include "tests/cuda_backend/stand_in.hpp"
#include "tests/report/page/browser.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/program.hpp"

namespace wc::test {
namespace {

constexpr bool hasRuntime = WARPCOUNT_HAS_RUNTIME;

/// Runs a script of checks.js's functions in the page, wide and light and then narrow and dark.
void checkPage(const std::string& path, const std::string& script) {
  Browser& browser = *Browser::shared();
  const std::string checks = readFile(sourcePath("tests/report/page/checks.js"));
  for (const bool narrow : {false, true}) {
    browser.open(path, narrow ? 360 : 1280, narrow);
    CHECK_NOTHROW(browser.evaluate(
        fmt::format("(async (dark) => {{ {1}\n{2}; checkLayout(dark); }})({0})", narrow, checks, script)));
    CHECK_THAT(browser.takeComplaints(), Catch::Matchers::Equals(""));
  }
}

/// Runs a command line in the repository, and holds its page against the JSON that it wrote.
void checkCommand(const std::string& line, int status, const std::string& check,
                  const std::vector<std::string>& environment = {}) {
  const TemporaryDirectory folder;
  const std::vector<std::string_view> words = splitAt(line, ' ');
  Command command = warpcountCommand({words.begin(), words.end()});
  const char* jsonFlag = words.front() == "lesson" ? "--out" : "--json";
  command.arguments.insert(command.arguments.end(), {jsonFlag, folder / "out.json", "--html", folder / "out.html"});
  command.directory = sourcePath("");
  command.environment = environment;
  const ProgramOutput output = runProgram(command);
  INFO(line << '\n' << output.err);
  REQUIRE(output.status == status);
  checkPage(folder / "out.html", fmt::format("{}({})", check, readFile(folder / "out.json")));
}

const std::string productLaunch = " --grid 4,4 --block 16,16 a=f32:64x64:random b=f32:64x64:random c=f32:64x64 ";

TEST_CASE("the pages of run and compare show the figures of their JSON") {
  if (Browser::shared() == nullptr) return skip(Need::browser);
  checkCommand("run kernels/ptx/tiling.ptx --kernel naive" + productLaunch + "65", 1, "checkKernel");
  checkCommand("compare kernels/ptx/tiling.ptx --kernel tiled16" + productLaunch + "61 --require fma>0", 0,
               "checkKernel", standInEnvironment());
}

TEST_CASE("the page draws a bank conflict on its line") {
  if (Browser::shared() == nullptr) return skip(Need::browser);
  if (!findTool("nvcc")) return skip(Need::toolkit);
  checkCommand(
      "run docs/examples/transpose.cu --kernel tiled --grid 32,32 --block 32,32 "
      "in=f32:1024x1024:iota out=f32:1024x1024 1024",
      0, "same(textOf('.flawed .bank.hot text'), '32', 'the conflict'); checkKernel");
}

TEST_CASE("the page of exec has each kernel, and the host's findings") {
  if (Browser::shared() == nullptr) return skip(Need::browser);
  if (!hasRuntime) return skip(Need::toolkit);
  checkCommand("exec tests/report/page/two_kernels.cu", 1,
               "same(all('#program .bad').length, 1, 'the free'); checkProgram");
}

TEST_CASE("the page of diff shows the counts and lines of its JSON") {
  if (Browser::shared() == nullptr) return skip(Need::browser);
  const TemporaryDirectory folder;
  runWarpcount({"run", sourcePath("tests/promises/0.1.0/kernels.ptx"), "--kernel", "clash", "--grid", "4", "--block",
                "32", "f32:1024:1", "--no-checks", "--json", folder / "after.json"});
  checkCommand("diff tests/promises/0.1.0/result.json " + folder / "after.json", 0, "checkDiff");
}

TEST_CASE("the page of a lesson that no GPU has measured steps through the film") {
  if (Browser::shared() == nullptr) return skip(Need::browser);
  checkCommand("lesson tiling --sizes 20,48 --seed 5 --device off", 0, "checkTiling");
}

TEST_CASE("the lab checks and times its kernels, can be stopped, and outlives its GPU") {
  if (Browser::shared() == nullptr) return skip(Need::browser);
  // Only in the narrow window, since each run compiles its shaders anew.
  checkCommand("lesson tiling --sizes 20,48 --device off", 0, "if (dark) await checkLab");
}

TEST_CASE("a listing of 5,000 lines with advice draws only what is looked at") {
  if (Browser::shared() == nullptr) return skip(Need::browser);
  constexpr int lines = 5000;
  const TemporaryDirectory folder;
  std::string source, ptx = fmt::format(R"(.version 8.0 .target sm_80 .address_size 64 .file 1 "{}"
    .entry k(.param .u64 p) {{ .reg .b32 %r; .reg .b64 %rd<2>; .loc 1 1 0
    ld.param.u64 %rd0, [p]; mov.u32 %r, %tid.x; mad.wide.u32 %rd1, %r, 128, %rd0;
    )",
                                        folder / "long.cu");
  for (int line = 1; line <= lines; ++line) {
    source += fmt::format("p[32 * i] = i;  // copy {}\n", line);
    ptx += fmt::format(".loc 1 {} 0\nst.global.u32 [%rd1], %r;\n", line);
  }
  writeFile(folder / "long.cu", source);
  writeFile(folder / "long.ptx", ptx + "st.global.u32 [%rd1], %r; }");
  Command command = warpcountCommand(
      {"run", "long.ptx", "--grid", "1", "--block", "32", "i32:1024", "--no-predict", "--html", "long.html"});
  command.directory = folder.path();
  command.environment = {"WARPCOUNT_CUDA_HOME=" + folder.path()};  // ptxas would take longer than all the rest.
  REQUIRE(runProgram(command).status == 0);
  checkPage(folder / "long.html", fmt::format("await checkLongListing({})", lines));
}

TEST_CASE("one page shows all four lessons as their files have them") {
  if (Browser::shared() == nullptr) return skip(Need::browser);
  std::vector<report::LessonFile> lessons;
  std::string script;
  for (const std::string title : {"Tiling", "Mean", "Blur", "Architecture"}) {
    const std::string name = static_cast<char>(std::tolower(title[0])) + title.substr(1);
    lessons.push_back({name, readFile(sourcePath("data/" + name + ".json"))});
    script += fmt::format("press('Lesson', '{0}'); check{0}({1}); checkLayout(dark);\n", title, lessons.back().json);
  }
  const TemporaryDirectory folder;
  writeFile(folder / "all.html", report::lessonsPage(lessons));
  checkPage(folder / "all.html", script);
}

TEST_CASE("markup in a name, a path or a source line stays text") {
  if (Browser::shared() == nullptr) return skip(Need::browser);
  const std::string text = "</script><img src=x onerror=window.broken=1><!--<script>{{data}}&amp;";
  const SourceLine place{text, 1};
  const Counts counts{.workgroups = 1, .globalLoadRequests = 1, .globalLoadSectors = 1, .warpInstructions = 1};
  LaunchResult result{.kernel = text, .counts = counts, .lines = {{place, counts}}, .printed = text};
  result.sites = {{.source = place, .counts = counts, .globalSample = {1, 1, 4, true, 0, {}, text}}};
  result.findings = {{.kind = FindingKind::assertion, .cause = cause::FailedAssertion{text, text}, .sites = {{place}}}};
  GpuModel gpu = loadGpuModel();
  gpu.name = text;
  result.fit = fitOf(result, gpu, std::nullopt);
  report::SourceText sources;
  sources.add(text, text + "\xff\xe2\x80\xa8 // not UTF-8\r\n");

  const TemporaryDirectory folder;
  writeFile(folder / "page.html", report::kernelPage(result, sources));
  checkPage(folder / "page.html", fmt::format("checkStaysText('{}')", text));
}

TEST_CASE("a page that cannot be written is refused before the run") {
  const auto complaint = [](std::vector<std::string> arguments) {
    const TemporaryDirectory folder;
    const ProgramOutput output = runWarpcount(std::move(arguments), folder.path());
    return fmt::format("{} {}", output.status, output.err);
  };
  CHECK_THAT(complaint({"lesson", "--html", "absent/page.html"}), mentions("2 ") && mentions("absent/page.html"));
  CHECK_THAT(complaint({"lesson", "--html", "x", "--out", "x"}), mentions("written twice"));
  CHECK_THAT(complaint({"lesson", "--html", "x", "--check"}), mentions("--check writes nothing"));
  CHECK_THAT(complaint({"run", "k.ptx", "--grid", "1", "--block", "1", "--html", "k.ptx"}),
             mentions("holds the kernel"));
  CHECK_THAT(complaint({"run", "k.ptx", "--grid", "1", "--block", "1", "--html", "-"}), mentions("needs a file"));
}

}  // namespace
}  // namespace wc::test
