// `warpcount run`, from its command line to its files and exit status.
#include <chrono>
#include <csignal>
#include <thread>

#include <fcntl.h>
#include <fmt/format.h>

#include "base/files.hpp"
#include "engine/arrays/npy.hpp"
#include "tests/frontends/run/fixtures.hpp"
#include "tests/support/catch.hpp"

namespace wc::test {
namespace {

const std::string runScale = "run kernels.ptx --kernel scale --grid 2 --block 12 ";
const std::string runDouble = runScale + "a=f32:24:iota c=f32:24 2 ";
const std::string runOneThread = "run kernels.ptx --grid 1 --block 1 --kernel ";

/// Linux shows which signals a process has handlers for. While it checks its outputs it has one for SIGTERM too.
bool catchesInterrupt(int process) {
  const std::string status = readFile(fmt::format("/proc/{}/status", process));
  const std::string key = "SigCgt:";
  const uint64_t caught = std::stoull(status.substr(status.find(key) + key.size()), nullptr, 16);
  return (caught >> (SIGINT - 1) & 1) != 0 && (caught >> (SIGTERM - 1) & 1) == 0;
}

}  // namespace

TEST_CASE("run shows a kernel's counts and outputs, and keeps them in files") {
  const RunFolder folder;
  folder.check({{runScale + "a=f32:24:iota c=f32:2x12 -0.5 --save c=é.npy --json out.json",
                 0,
                 {"scale: grid 2, block 12", "globalLoads", "f32:2x12  -0 -0.5 -1 -1.5"}},
                {runDouble + "--workgroups 1:1 --require globalStores==12", 0, {"partial: 1 of 2 workgroups"}},
                {runDouble + "--schedule random:7 --threads 2 --reference-path", 0, {"schedule random:7", "0 2 4 6"}},
                {runOneThread + "greet", 0, {"hi\n\ngreet: grid 1"}}});
  CHECK(loadNpy(folder / "é.npy").as<float>()[23] == -11.5F);
  CHECK_THAT(readFile(folder / "out.json"), mentions("\"globalLoads\": 24,"));
  CHECK(folder.run(runScale + "f32:24:random f32:24 1 --seed 2 --save arg2=seeded.npy").status == 0);
  CHECK(folder.run(runScale + "f32:24:random f32:24 1 --seed 2 --expect arg1=seeded.npy").status == 0);
  CHECK(folder.run(runScale + "f32:24:random f32:24 1 --expect arg1=seeded.npy").status == 1);
}

TEST_CASE("with --json - stdout holds nothing but the JSON") {
  const ProgramOutput output = RunFolder().run(runOneThread + "greet --json - --require workgroups>1");
  CHECK((output.out.starts_with("{\n  \"schema\": 1,") && output.out.ends_with("\n}\n")));
  CHECK_THAT(output.out, mentions(R"("printed": "hi\n")"));
  CHECK_THAT(output.err, mentions("FAILED  workgroups>1"));
  CHECK(output.status == 1);
}

TEST_CASE("expectations and requirements decide the exit status") {
  const std::string nearly = runScale + "a=f32:24:iota c=f32:2x3x4 1.001 --expect c=npy/version1.npy";
  RunFolder().check({{runScale + "npy/big_endian.npy c=f32:24 1 --expect c=npy/fortran.npy",
                      0,
                      {"c matches npy/fortran.npy exactly"}},
                     {nearly, 1, {"23 of 24 elements differ, first c[0][0][1] = 1.001 against 1"}},
                     {nearly + " --rtol 2e-3", 0, {"within rtol 0.002 and atol 0"}},
                     {nearly + " --atol 0.01", 1, {"FAILED"}},
                     {runDouble + "--require globalLoads<=24 --require fma=0", 0, {"ok  globalLoads<=24"}},
                     {runDouble + "--require globalLoads<=23", 1, {"FAILED  globalLoads<=23: the count is 24"}}});
}

TEST_CASE("variables are set and read by their source names") {
  const RunFolder folder;
  folder.check({{runOneThread + "weigh --set weights=u32:2:iota --save counter=counter.npy", 0, {"ns::counter"}},
                {runOneThread + "weigh --set weights=u32:2:7 --set ns::counter=100", 0, {"u32:1  107"}},
                {runOneThread + "weigh --set weights=i32:2:-12 --expect counter=npy/scalar.npy", 0, {"i32:1  -7"}},
                {runOneThread + "weigh --set weights=f64:2:1", 2, {"'weights' has 8 bytes, but f64:2 has 16"}},
                {runOneThread + "weigh --set weight=1",
                 2,
                 {"no __device__ or __constant__ variable named 'weight'", "weights"}}});
  CHECK(contentsOf(loadNpy(folder / "counter.npy")) == "u32:1 = 6");
}

TEST_CASE("a float64 file for a float pointer is converted, with a warning") {
  const RunFolder folder;
  const std::string line = runScale + "a=npy/float64.npy c=f32:24 1 --expect c=npy/version1.npy";
  const ProgramOutput output = folder.run(line);
  CHECK(output.status == 0);
  CHECK_THAT(output.err, mentions("warning: 'npy/float64.npy' holds f64, but the parameter is a float const*"));
  CHECK(folder.run(line + " --strict").status == 1);
  folder.check({{runOneThread + "poke a=npy/float64.npy 4 --strict", 0, {"f64:2x3x4"}}});  // It has no mangled name.
}

TEST_CASE("bad usage and input get their cause and exit status 2") {
  const RunFolder folder;
  writeFile(folder / "bad.ptx", ".version 8.0\n.target sm_80\n.entry k() {\n  ret\n}\n");
  writeFile(folder / "deep.ptx", ".version 8.0 .target sm_80 .entry k() " + std::string(100000, '{'));
  const std::string greet = "run kernels.ptx --kernel greet ";
  folder.check({
      {runScale + "a=f32:24", 2, {"scale(float const*, float*, float) takes 3 arguments, but 1 was given"}},
      {runScale + "a=f32:24 2 c=f32:24", 2, {"argument 2 (2)", "scale(float const*, float*, float)"}},
      {runScale + "a=f32:24 a=f32:24 2", 2, {"also named 'a'"}},
      {"run kernels.ptx --grid 1 --block 1", 2, {"choose one with --kernel", "scale(float const*", "greet"}},
      {greet + "--grid 1 --block 33,32", 2, {"1024 threads per block"}},
      {greet + "--grid 1,65536 --block 1", 2, {"from 1 to 65535"}},
      {greet + "--grid 0 --block 1", 2, {"grid's x is 0"}},
      {greet + "--grid 1 --block 1 --shared 232449", 2, {"232448 bytes"}},
      {greet + "--grid 4y4 --block 1", 2, {"--grid: '4y4' is not X, X,Y or X,Y,Z"}},
      {greet + "--grid 1", 2, {"--block"}},
      {"run kernels.ptx --kernel bounded --grid 1 --block 65", 2, {"64"}},
      {runOneThread + "textured 0", 2, {"kernels.ptx:61:3:", "txq"}},
      {"run bad.ptx --grid 1 --block 1", 2, {"bad.ptx:5:1: expected an operand, but found '}'\n}\n^"}},
      {"run deep.ptx --grid 1 --block 1", 2, {"at most 128 deep"}},
      {"run absent.cu --grid 1 --block 1", 2, {"absent.cu"}},
      {"run npy --grid 1 --block 1", 2, {"npy"}},
      {runDouble + "--workgroups 1:2", 2, {"goes past the grid"}},
      {runDouble + "--schedule random", 2, {"random:SEED"}},
      {runDouble + "--timeout 0", 2, {"--timeout"}},
      {runDouble + "--rtol nan", 2, {"--rtol"}},
      {runDouble + "--require loads<1", 2, {"no count is named 'loads'"}},
      {runDouble + "--save b=b.npy", 2, {"--save: no buffer is named 'b'; the launch has a, c"}},
      {runDouble + "--save c.npy", 2, {"NAME=FILE.npy"}},
      {runDouble + "--save a=same --json same", 2, {"written twice"}},
      {runDouble + "--expect c=npy/boolean.npy", 2, {"'c' is f32:24, but 'npy/boolean.npy' holds u8:3"}},
      {runDouble + "--json ./kernels.ptx", 2, {"would be overwritten"}},
      {runOneThread + "spin --json absent/out.json", 2, {"absent/out.json"}},
  });
}

TEST_CASE("a stray access is a finding, and leaves the old file whole") {
  const RunFolder folder;
  writeFile(folder / "old.npy", "old");
  const std::string poke = runOneThread + "poke --save a=old.npy a=u32:4 ";
  folder.check({{poke + "16", 1, {"kernels.ptx:36: error: out-of-bounds", "st.global.u32 [%rd0], 1;"}},
                {poke + "-4", 1, {"out-of-bounds"}},
                {poke + "0x400000000000", 1, {"out-of-bounds"}},
                {poke + "2", 1, {"misaligned"}},
                {runOneThread + "poke a=npy/empty.npy 0", 1, {"out-of-bounds"}},
                {runOneThread + "poke null 0", 1, {"out-of-bounds"}}});
  CHECK(readFile(folder / "old.npy") == "old");
}

TEST_CASE("the option --dump-ir prints each pass to stderr, and leaves stdout to the result") {
  const ProgramOutput dumped = RunFolder().run(runOneThread + "poke a=u32:4 0 --dump-ir --json -");
  CHECK(dumped.status == 0);
  CHECK_THAT(dumped.err, mentions("; poke after lowering") && mentions("; poke after assign-slots") &&
                             mentions("store.global.4 [%d"));
  CHECK(dumped.out.starts_with("{"));
}

TEST_CASE("the option --timeout stops a runaway kernel and says where it was") {
  RunFolder().check(
      {{runOneThread + "spin --timeout 0.05", 1, {"kernels.ptx:52: error: timeout", "was stopped"}},
       {"run kernels.ptx --kernel bounded --grid 2147483647,65535 --block 1 --timeout 0.05", 1, {"timeout"}}});
}

TEST_CASE("Ctrl-C stops a runaway kernel, says where it was, and writes no file") {
  const RunFolder folder;
  const Descriptor report(open((folder / "report").c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600));
  Process process(folder.command(wordsOf(runOneThread + "spin --json out.json")), {{report.get(), 1}});
  const auto pause = [] { std::this_thread::sleep_for(std::chrono::milliseconds(10)); };
  for (int tries = 0; tries < 3000 && !catchesInterrupt(process.id()); ++tries) pause();
  kill(process.id(), SIGINT);
  CHECK(process.wait().signal == SIGINT);
  CHECK_THAT(readFile(folder / "report"), mentions("The kernel was stopped"));
  CHECK_FALSE(isFile(folder / "out.json"));
}

}  // namespace wc::test
