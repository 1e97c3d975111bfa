// `warpcount exec` as a user meets it, on the programs in programs/.
#include <algorithm>
#include <filesystem>
#include <sstream>

#include <sys/stat.h>
#include <sys/sysinfo.h>

#include "base/files.hpp"
#include "base/split.hpp"
#include "tests/frontends/exec/exec_cases.hpp"

namespace wc::test {
namespace {

/// "fill x1 fillAgain x5"
std::string countedKernels(const std::string& line, const Words& options) {
  std::string text;
  const nlohmann::json result = execJson(line, options);
  for (const auto& kernel : result["kernels"])
    text += kernel["kernel"].get<std::string>() + " x" + kernel["launches"].dump() + ' ';
  return text.substr(0, text.size() - 1);
}

/// The loader knows a symbol's version by this hash too.
std::string versionHashOf(std::string_view name) {
  uint32_t hash = 0;
  for (const char letter : name) {
    hash = (hash << 4) + letter;
    hash = (hash ^ (hash >> 24 & 0xf0)) & 0x0fffffff;
  }
  return {reinterpret_cast<const char*>(&hash), sizeof hash};
}

/// A copy of a program in which one name of the same length stands for another.
std::string patchedProgram(const TemporaryDirectory& folder, const std::string& from, const std::string& to) {
  std::string bytes = readFile(builtProgram("faults"));
  for (size_t at = 0; (at = bytes.find(from, at)) != std::string::npos;) bytes.replace(at, to.size(), to);
  bytes.replace(bytes.find(versionHashOf(from)), sizeof(uint32_t), versionHashOf(to));
  writeFile(folder / to, bytes);
  chmod((folder / to).c_str(), 0700);
  return folder / to;
}

}  // namespace

TEST_CASE("programs print what they printed on a real GPU") {
  if (!canExec()) return;
  std::istringstream transcript(readFile(sourcePath("tests/frontends/exec/recorded.txt")));
  int programs = 0;
  for (std::string row, line, printed; std::getline(transcript, row);) {
    if (row.starts_with("$ ")) {
      line = row.substr(2);
      printed.clear();
    } else if (!row.starts_with("exit ")) {
      printed += row + '\n';
    } else {
      const ProgramOutput ran = runProgram(execLine(line, {"--gpu", "h200"}));
      INFO(line << '\n' << ran.err);
      CHECK(ran.out == printed);
      CHECK(row == "exit 0");
      if (printed.ends_with("PASSED\n")) CHECK(ran.status == 0);
      ++programs;
    }
  }
  CHECK(programs == 28);
}

TEST_CASE("the host's mistakes are findings") {
  if (!canExec()) return;
  checkExecCases({
      {"mistakes host-pointer", {}, 1, {"mistakes.cu:11: error: out-of-bounds", "argument 1 points into host memory"}},
      {"mistakes launch-after-free", {}, 1, {"mistakes.cu:11: error", "points into 'cudaMalloc #1', which was freed"}},
      {"mistakes long-copy",
       {},
       1,
       {"cudaMemcpy writes 256 bytes at offset 0 of 'cudaMalloc #1', which has 128 bytes"}},
      {"mistakes long-node", {}, 1, {"a memcpy node writes 256 bytes at offset 0"}},
      {"mistakes copy-after-free", {}, 1, {"cudaMemcpy reads 4 bytes in 'cudaMalloc #1', which was freed"}},
      {"mistakes double-free", {}, 1, {"error: invalid-free: cudaFree: 'cudaMalloc #1' was freed already"}},
      {"mistakes unchecked-launch", {}, 1, {"error: launch-failure: the launch of fillAgain", "2048", "never checked"}},
      {"mistakes checked-launch", {}, 0, {"warning: launch-failure"}},
      {"mistakes checked-launch", {"--strict"}, 1, {"warning: launch-failure"}},
      {"mistakes device-pointer", {}, 139, {"host code touches 'cudaMalloc #1'", "fill: grid 1", "signal 11"}},
      {"error_codes 2", {}, 1, {"in host memory, where it was told to expect device memory"}},
  });
}

TEST_CASE("a mistaken call is named by its line, or else by its number") {
  if (!canExec()) return;
  checkExecCases({{"mistakes double-free", {}, 1, {"was freed already (in call 2 of that function)"}},
                  {"with_lines double-free", {}, 1, {"mistakes.cu:", R"("double-free") cudaFree(data))"}},
                  {"with_lines unchecked-launch", {}, 1, {R"("unchecked-launch") fillAgain<<<1, 2048>>>)"}},
                  {"with_lines double-free", {"--allow", "invalid-free@mistakes.cu"}, 0, {"1 finding allowed"}}});
}

TEST_CASE("bytes that nothing wrote are reported where they reach the host") {
  if (!canExec()) return;
  const std::string tail = "never written (8 bytes of 128 copied, the first at offset 120)";
  checkExecCases({{"mistakes copy-back 30", {"--strict"}, 1, {"uninitialized: cudaMemcpy", "cudaMalloc #2", tail}},
                  {"mistakes copy-back 32", {"--strict"}, 0, {}},
                  {"mistakes copy-back 30", {"--strict", "--no-checks"}, 0, {"The checks were off"}},
                  {"mistakes copy-on 30", {"--strict"}, 1, {"cudaMalloc #1", tail}},
                  {"mistakes copy-on 32", {"--strict"}, 0, {}},
                  {"mistakes managed filled", {"--strict"}, 0, {}},
                  {"mistakes bytes", {"--strict"}, 0, {}}});
  struct sysinfo system {};
  REQUIRE(sysinfo(&system) == 0);
  const bool isSwapping = system.freeswap != system.totalswap;
  CHECK(execJson("mistakes managed")["kernels"][1]["findings"].size() == (isSwapping ? 0 : 1));
}

TEST_CASE("the option --leaks reports what is held at the end, or at a reset") {
  if (!canExec()) return;
  const std::string leak = "error: leak: 4 allocations of 512 bytes in all";
  checkExecCases({{"mistakes leak", {}, 0, {}},
                  {"mistakes leak", {"--leaks"}, 1, {leak}},
                  {"with_lines leak reset", {"--leaks"}, 1, {leak, "CHECK(cudaMalloc(&data, 32 * sizeof(int)));"}},
                  {"mistakes destructor", {"--leaks"}, 0, {}}});
}

TEST_CASE("a kernel's faults are found whether or not it is counted") {
  if (!canExec()) return;
  checkExecCases({
      {"mistakes race", {}, 1, {"In race:", "shared-race"}},
      {"mistakes take", {}, 1, {"thread 1 reads element 0", "thread 0 atomically updates it"}},
      {"mistakes race", {"--no-checks"}, 0, {}},
      {"mistakes filled 31",
       {"--strict"},
       1,
       {"warning: uninitialized", "cudaMalloc #2", "mistakes.cu:11 thread 31 reads"}},
      {"mistakes filled 32", {"--strict"}, 0, {}},
      {"mistakes half-filled 31", {"--strict", "--kernel", "fillAgain"}, 1, {"uninitialized", "thread 31 reads"}},
      {"mistakes half-filled 32", {"--strict", "--kernel", "fillAgain"}, 0, {}},
      {"mistakes race", {"--kernel", "fill"}, 0, {"2 launches; counted and checked 1 of them"}},
      {"mistakes host-pointer", {"--kernel", "fill"}, 1, {"out-of-bounds: in fillAgain: "}},
      {"mistakes spin", {"--timeout", "0.1"}, 1, {"error: timeout"}},
      {"faults assert", {}, 1, {"the assertion `kind != 'a'` fails"}},
  });
}

TEST_CASE("a program that ends badly still leaves the report of what ran") {
  if (!canExec()) return;
  checkExecCases({
      {"mistakes abort", {}, 134, {"fill: grid 1", "ended by signal 6"}},
      {"mistakes terminate-parent", {}, 143, {"fill: grid 1", "ended by signal 15"}},
      {"mistakes query", {}, 2, {"fill: grid 1", "txq.width"}},
      {"mistakes graphics", {}, 3, {"cudaGraphicsUnregisterResource is not supported"}},
  });
  CHECK(execJson("mistakes abort")["kernels"][0]["counts"]["globalStores"] == 32);
  const nlohmann::json repeated = execJson("mistakes vanish")["kernels"][1];
  CHECK((repeated["launches"] == 7 && repeated["counts"]["globalStores"] == 7 * 32));
}

TEST_CASE("volumes are copied, and a destructor may still launch") {
  if (!canExec()) return;
  checkExecCases({{"mistakes volume", {}, 23, {}}, {"mistakes destructor", {}, 0, {"2 launches of 2 kernels"}}});
}

TEST_CASE("stdin, stdout, arguments and the exit status pass through") {
  if (!canExec()) return;
  const ProgramOutput ran = runProgram(
      warpcountCommand({"exec", builtProgram("mistakes"), "--", "echo", "$HOME a", "", "--", "--json"}), "typed\n");
  CHECK(ran.out == "[$HOME a][][--][--json]typed\n");
  checkExecCase(ran, 42, {"1 launch of 1 kernel", "exited with status 42"});
}

TEST_CASE("each kernel's counts are summed over its launches, and event times are explained once") {
  if (!canExec()) return;
  const TemporaryDirectory folder;
  const ProgramOutput ran = runProgram(execLine("vector_add", {"--json", folder / "j", "--html", folder / "h"}));
  const nlohmann::json result = nlohmann::json::parse(readFile(folder / "j"));
  const nlohmann::json& kernel = result["kernels"].at(0);
  CHECK((result["schema"] == 1 && result["kernels"].size() == 1 && result["findings"].empty()));
  CHECK((kernel["kernel"] == "add" && kernel["launches"] == 3 && kernel["counts"]["globalLoads"] == 3 * 2 * 50000));
  CHECK(kernel["occupancy"]["blocksPerSm"] == 8);
  CHECK_THAT(readFile(folder / "h"), mentions("sum[i] = a[i] + b[i]"));
  CHECK_THAT(ran.err, mentions("emulation times"));
  CHECK(ran.err.find("emulation times") == ran.err.rfind("emulation times"));
}

TEST_CASE("the options --kernel and --launches choose what is counted, and the rest still runs") {
  if (!canExec()) return;
  const std::vector<std::pair<Words, std::string>> cases = {
      {{}, "fill x1 fillAgain x5"},
      {{"--kernel", "fill"}, "fill x1"},
      {{"--kernel", "fill*"}, "fill x1 fillAgain x5"},
      {{"--kernel", "Again"}, "fillAgain x5"},
      {{"--kernel", "_Z9fillAgainPi", "--launches", "3:9"}, "fillAgain x2"},
      {{"--launches", "0:3"}, "fill x1 fillAgain x2"},
  };
  for (const auto& [options, expected] : cases) CHECK(countedKernels("mistakes many 5", options) == expected);
  checkExecCases({{"streams", {"--kernel", "absent"}, 0, {"5 launches, but --kernel and --launches chose none"}},
                  {"streams",
                   {"--kernel", "absent", "--strict"},
                   1,
                   {"warning: incomplete: no kernel that ran matches --kernel 'absent'"}},
                  {"streams", {"--kernel", "total", "--strict"}, 0, {}}});
}

// AddressSanitizer holds freed memory back.
#ifndef EXEC_SANITIZED
TEST_CASE("memory does not grow with the number of launches") {
  if (!canExec()) return;
  const auto peakKilobytes = [](const char* line) { return std::stol(runProgram(execLine(line)).out); };
  CHECK(peakKilobytes("mistakes many 10000") < peakKilobytes("mistakes many 500") + 1024);
  // Thousands of freed allocations are remembered, and their addresses rest, before either is used again.
  std::istringstream few(runProgram(execLine("mistakes churn 5000")).out),
      many(runProgram(execLine("mistakes churn 12000")).out);
  long realOfFew = 0, pagesOfFew = 0, realOfMany = 0, pagesOfMany = 0;
  REQUIRE((few >> realOfFew >> pagesOfFew && many >> realOfMany >> pagesOfMany));
  CHECK((realOfMany < realOfFew + 1024 && pagesOfMany < pagesOfFew + 1024));
}
#endif

TEST_CASE("a program that we cannot serve is told why") {
  if (!canExec()) return;
  checkExecCases({{"no_ptx none", {}, 2, {"no PTX; build it with -arch=compute_80"}},
                  {"lz4 none", {}, 0, {"1 launch of 1 kernel"}},
                  {"absent", {}, 2, {"absent': No such file"}},
                  {"faults", {"extra"}, 2, {"arguments go after --"}},
                  {"faults", {"--launches", "3"}, 2, {"--launches: '3' is not FIRST:COUNT"}},
                  {"faults", {"--json", builtProgram("faults")}, 2, {"would be overwritten"}}});
  const TemporaryDirectory folder;
  const auto execPatched = [&](const char* to) {
    return runWarpcount({"exec", patchedProgram(folder, "libcudart.so.13", to)});
  };
  checkExecCase(execPatched("libcudart.so.11"), 3, {"was built with CUDA 11"});
  checkExecCase(runWarpcount({"exec", patchedProgram(folder, "libcudart.so.13", "libcudart.so.12"), "--", "trap"}), 1,
                {"stops itself with a trap"});
  checkExecCase(execPatched("libunused.so.13"), 2, {"linked statically; build it with -cudart shared"});
}

TEST_CASE("source files are built, as relocatable code if they need it") {
  if (!canExec()) return;
  const std::string folder = sourcePath("tests/frontends/exec/programs");
  const ProgramOutput ran = runWarpcount({"exec", "two_files.cu", "two_files_library.cu"}, folder);
  CHECK(ran.out == "16 calls, last value -1713\nPASSED\n");
  checkExecCase(ran, 0, {"2 launches of 2 kernels", "negateEach"});

  const TemporaryDirectory scratch;
  writeFile(scratch / "driver.cu", "extern \"C\" int cuInit(unsigned);\nint main() { return cuInit(0) + 5; }\n");
  checkExecCase(runWarpcount({"exec", scratch / "driver.cu"}), 5, {"warning: incomplete: no kernel ran"});
  // With no .cu file it has no runtime at all, and only an empty fat binary.
  writeFile(scratch / "plain.cpp", "int main() { return 5; }\n");
  checkExecCase(runWarpcount({"exec", scratch / "plain.cpp"}), 5, {"warning: incomplete: no kernel ran"});
}

TEST_CASE("the stand-in is loaded through a script, despite an rpath, and from an installed copy") {
  if (!canExec()) return;
  checkExecCases({{"with_rpath", {}, 0, {"convolve"}}});
  const std::string twice = "\"$0\" many 1 && \"$0\" many 2";
  checkExecCase(runWarpcount({"exec", "sh", "--", "-c", twice, builtProgram("mistakes")}), 0,
                {"5 launches of 2 kernels"});

  const TemporaryDirectory scratch;
  const std::string bin = scratch / "a b:c/bin", runtime = bin + "/" EXEC_INSTALLED_RUNTIME;
  Command copy = execLine("convolution");
  runProgram({{"mkdir", "-p", bin, runtime}});
  runProgram({{"cp", copy.arguments[0], bin}});
  copy.arguments[0] = bin + "/warpcount";
  checkExecCase(runProgram(copy), 3, {"built only where CUDA Toolkit 13 is"});
  runProgram({{"cp", "-r", std::filesystem::path(EXEC_STAND_IN).parent_path() / ".", runtime}});
  checkExecCase(runProgram(copy), 0, {"convolve"});
}

TEST_CASE("the stand-in exports all of the real library's names, and none of our own") {
  if (!canExec()) return;
  const auto exportsOf = [](const char* library) {
    return '\n' + runProgram({{EXEC_NM, "-D", "--defined-only", "--format=just-symbols", library}}).out;
  };
  const std::string ours = exportsOf(EXEC_STAND_IN), real = exportsOf(EXEC_REAL_RUNTIME);
  CHECK_THAT(real, mentions("cudaMemcpy_ptds"));
  std::string missing;
  for (const std::string_view symbol : splitAt(real, '\n')) {
    const std::string_view name = symbol.substr(0, symbol.find('@'));
    if (!name.empty() && !name.starts_with("lib") && ours.find('\n' + std::string(name) + '\n') == std::string::npos)
      missing += name;
  }
  CHECK(missing.empty());
  CHECK(ours.find("\n_Z") == std::string::npos);
}

}  // namespace wc::test
