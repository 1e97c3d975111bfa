// Nothing is lost or left behind, limits hold before the work, and no escape sequence reaches the terminal.
#include <chrono>
#include <csignal>
#include <filesystem>
#include <thread>

#include <fcntl.h>
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/terminal.hpp"
#include "base/text.hpp"
#include "tests/frontends/run/fixtures.hpp"
#include "tests/support/catch.hpp"

namespace wc::test {
namespace {

constexpr bool canRunPrograms = WARPCOUNT_HAS_RUNTIME;
const std::string greeting = "run kernels.ptx --kernel greet --grid 1 --block 1 ";

void writeScript(const std::string& path, const std::string& body) {
  writeFile(path, "#!/bin/sh\n" + body);
  std::filesystem::permissions(path, std::filesystem::perms::owner_all);
}

bool isRunning(int process) {
  const std::string state = runProgram({{"cat", fmt::format("/proc/{}/stat", process)}}).out;
  return !state.empty() && state.find(") Z ") == std::string::npos;
}

/// nvcc, ptxas and ./slow are one script, which makes a temporary file, starts a child, and waits for it.
void checkSignalLeavesNothing(const std::string& line, int signal) {
  CAPTURE(line, signal);
  RunFolder folder;
  for (const char* name : {"bin", "tmp"}) std::filesystem::create_directory(folder / name);
  const std::string wait = "sleep 600 &\necho $! > child.part\nmv child.part child\nwait\n";
  writeScript(folder / "bin/nvcc", "touch \"$TMPDIR/tmpxft\"\n" + wait);
  for (const char* name : {"bin/ptxas", "slow"}) writeScript(folder / name, wait);
  writeFile(folder / "k.cu", "// Never compiled.\n");
  folder.environment = {"WARPCOUNT_CUDA_HOME=" + folder.path(), "TMPDIR=" + folder / "tmp"};

  Process process(folder.command(wordsOf(line)));
  while (!isFile(folder / "child") && !process.hasEnded()) std::this_thread::sleep_for(std::chrono::milliseconds(5));
  const int child = static_cast<int>(leadingNumber(readFile(folder / "child")));
  REQUIRE(isRunning(child));
  kill(process.id(), signal);
  CHECK(process.wait().status == 128 + signal);
  CHECK_FALSE(isRunning(child));
  CHECK(std::filesystem::is_empty(folder / "tmp"));
}

}  // namespace

TEST_CASE("no report is written over source, a program, an array or a file that an option reads") {
  const RunFolder folder;
  const std::pair<const char*, std::string> files[] = {{"helper.cu", "// mine\n"},
                                                       {"OLD.H", "// mine\n"},
                                                       {"a.out", "\177ELF"},
                                                       {"a.npy", readFile(runDataPath("npy/scalar.npy"))},
                                                       {"all.npz", readFile(runDataPath("npy/two.npz"))},
                                                       {"allowed.txt", "shared-race\n"}};
  for (const auto& [name, contents] : files) writeFile(folder / name, contents);
  std::filesystem::create_symlink("helper.cu", folder / "link.html");
  folder.check({
      {"exec --html helper.cu main.cu", 2, {"'helper.cu' holds source code, and would be overwritten"}},
      {"exec --json a.out main.cu", 2, {"'a.out' holds a program"}},
      {greeting + "--json OLD.H", 2, {"holds source code"}},
      {greeting + "--html link.html", 2, {"holds source code"}},
      {greeting + "--json a.npy", 2, {"holds an array"}},
      {greeting + "--save weights=all.npz", 2, {"holds an archive"}},
      {greeting + "--allow-file allowed.txt --json allowed.txt", 2, {"would be overwritten"}},
      {"occupancy --block 32 --registers 32 --json helper.cu", 2, {"holds source code"}},
      {"lesson --out helper.cu", 2, {"holds source code"}},
      {"lesson --html helper.cu", 2, {"holds source code"}},
  });
  for (const auto& [name, contents] : files) CHECK(readFile(folder / name) == contents);
  for (int round = 0; round < 2; ++round) folder.check({{greeting + "--json out.json --save weights=a.npy", 0, {}}});
}

TEST_CASE("a signal during nvcc or ptxas leaves no process and no folder") {
  for (const int signal : {SIGTERM, SIGUSR1}) checkSignalLeavesNothing("run k.cu --grid 1 --block 1", signal);
  checkSignalLeavesNothing(greeting + "--no-checks", SIGTERM);
}

TEST_CASE("a signal during exec leaves no process and no folder") {
  if (!canRunPrograms) return skip(Need::toolkit);
  checkSignalLeavesNothing("exec k.cu", SIGTERM);
  for (const int signal : {SIGTERM, SIGUSR1}) checkSignalLeavesNothing("exec ./slow", signal);
}

TEST_CASE("a .ptx run needs no temporary space") {
  RunFolder folder;
  const auto occupancy = [&] { return nlohmann::json::parse(folder.run(greeting + "--json -").out).at("occupancy"); };
  const nlohmann::json usual = occupancy();
  folder.environment = {"TMPDIR=" + folder / "absent"};
  CHECK(occupancy() == usual);
}

TEST_CASE("a report that cannot be printed is an error") {
  const Descriptor full(open("/dev/full", O_WRONLY | O_CLOEXEC));
  const RunFolder folder;
  Process process(folder.command(wordsOf("occupancy --block 32 --registers 8")), {{full.get(), 1}, {full.get(), 2}});
  CHECK(process.wait().status == 2);
}

TEST_CASE("every reader refuses a huge file from its size, and deep JSON") {
  const RunFolder folder;
  for (const char* name : {"huge.ptx", "huge.cu", "huge.json", "huge.npy"}) {
    writeFile(folder / name, "");
    std::filesystem::resize_file(folder / name, 20'000'000'000);  // All of it is a hole.
  }
  const std::string deep = "{\"schema\":" + std::string(100000, '[') + std::string(100000, ']') + '}';
  std::filesystem::create_directories(folder / "data/recordings");
  for (const char* name : {"deep.json", "data/recordings/mean.json"}) writeFile(folder / name, deep);
  const std::string tooLarge = "too large, with 20,000,000,000 bytes", tooDeep = "nested too deeply";
  folder.check({
      {"run huge.ptx --grid 1 --block 1", 2, {tooLarge}},
      {"run huge.cu --grid 1 --block 1", 2, {tooLarge}},
      {greeting + "--gpu huge.json", 2, {tooLarge}},
      {greeting + "--allow-file huge.json", 2, {tooLarge}},
      {greeting + "--set weights=huge.npy", 2, {"not a .npy file"}},
      {"lesson --check --out huge.json", 2, {tooLarge}},
      {greeting + "--gpu deep.json", 2, {tooDeep}},
      {"lesson --check --out deep.json", 2, {tooDeep}},
      {"lesson mean --device off", 2, {tooDeep}},
  });
}

TEST_CASE("control characters in a name, a path or a source line are spelt out") {
  CHECK(printable("a\033[2J\r\n\t\r\x7f") == "a\\u001b[2J\n\t\\u000d\\u007f");
  CHECK(printable("\xc2\x9b \x9b Größe ě 行") == "\\u009b \\u009b Größe ě 行");

  const RunFolder folder;
  const std::string escape = "\033]0;x\007\xc2\x9b", start = ".version 8.0 .target sm_80\n";
  writeFile(folder / (escape + ".ptx"), start + ".entry k() { trap; } // " + escape);
  writeFile(folder / "bad.ptx", start + ".entry k() { add.u32 } // " + escape);
  writeFile(folder / "named.ptx", start + ".file 1 \"" + escape + "\"\n.entry k() { .loc 1 1 1\ntrap; }");
  for (const std::string& words : {escape + ".ptx", std::string("bad.ptx"), std::string("named.ptx"),
                                   "kernels.ptx --kernel " + escape, "kernels.ptx --" + escape}) {
    const ProgramOutput output = folder.run("run " + words + " --grid 1 --block 1");
    const std::string shown = output.out + output.err;
    CHECK_THAT(shown, mentions("]0;x"));
    CHECK(shown.find_first_of("\033\007\x9b") == std::string::npos);
  }
}

}  // namespace wc::test
