// What real projects need of `warpcount exec`: the order of streams, the libraries beside the runtime, and their own
// builds.
#include "base/files.hpp"
#include "tests/frontends/exec/exec_cases.hpp"

namespace wc::test {
namespace {

/// For a program that checks its own results.
ProgramOutput checkPasses(const std::string& line, const Words& options = {"--strict", "--gpu", "h200"}) {
  ProgramOutput ran = runProgram(execLine(line, options));
  INFO(line << '\n' << ran.err);
  CHECK(ran.out == "PASSED\n");
  CHECK(ran.status == 0);
  return ran;
}

void checkSucceeds(const ProgramOutput& ran) {
  INFO(ran.out << ran.err);
  REQUIRE(ran.status == 0);
}

#ifndef EXEC_SANITIZED
Words configuring(const TemporaryDirectory& build, const Words& settings) {
  Words words = {EXEC_CMAKE, "-S",         sourcePath("tests/frontends/exec/project"),
                 "-B",       build.path(), std::string("-DCMAKE_CUDA_COMPILER=") + EXEC_NVCC};
  words.insert(words.end(), settings.begin(), settings.end());
  return words;
}

void compileWith(Words command) {
  command.insert(command.begin(), {"compile", "--"});
  checkSucceeds(runWarpcount(command));
}

void checkOnlyRacyTestFails(const ProgramOutput& ctest) {
  INFO(ctest.err);
  CHECK_THAT(ctest.out, mentions("1 tests failed out of 2") && mentions("2 - racy (Failed)"));
}
#endif

}  // namespace

TEST_CASE("each missing wait is a stream race, and its twin is silent") {
  if (!canExec()) return;
  const std::vector<std::pair<std::string, Words>> races = {
      {"kernels",
       {"stream_races.cu:9: error: stream-race: consume on stream 2 reads 'cudaMalloc #1'",
        "produce on stream 1 writes", "had not been recorded"}},
      {"overwrite",
       {"cudaMemcpyAsync on stream 2 writes 'cudaMalloc #1' (at offset 12)", "cudaStreamWaitEvent on stream 2"}},
      {"default", {"consume on stream 3 reads", "cudaMemset on the default stream writes"}},
      {"interleaved", {"fillAlternate on stream 2 writes"}},
      {"atomics", {"produce on stream 2 writes", "count on stream 1 writes"}},
      {"free", {"cudaFreeAsync on stream 2 frees 'cudaMallocAsync #5'"}},
      {"refill", {"the host writes 'cudaHostAlloc #3'", "cudaStreamSynchronize on stream 1"}},
      {"managed", {"the host touches 'cudaMallocManaged #4' (at offset 20)", "produce on the default stream writes"}},
      {"graph", {"consume in a graph on stream 1 reads", "make one node depend on the other"}}};
  for (const auto& [name, said] : races) {
    checkExecCases({{"stream_races " + name, {}, 1, said}});
    checkPasses("stream_races " + name + " fixed");
  }
  checkPasses("stream_races kernels", {"--no-checks"});
  checkPasses("stream_races refill", {"--allow", "stream-race"});
}

TEST_CASE("a kernel may wait for the host or for another stream, but not for ever") {
  if (!canExec()) return;
  checkPasses("stream_races talk");
  checkPasses("stream_races signal");
  checkExecCases({{"stream_races signal never", {}, 1, {"error: deadlock", "(in launch 0)"}}});
}

TEST_CASE("graphs, pools and launches from the device work") {
  if (!canExec()) return;
  checkPasses("graphs");
  CHECK_THAT(checkPasses("device_launches").err, mentions("57 launches of 5 kernels"));
}

TEST_CASE("textures filter as a GPU's do, and their mistakes are findings") {
  if (!canExec()) return;
  checkPasses("textures");
  checkExecCases({{"textures outside", {}, 1, {"error: out-of-bounds", "cudaMalloc3DArray"}},
                  {"mistakes texture", {}, 1, {"In sample:", "error: out-of-bounds"}}});
}

TEST_CASE("the runtime's corners are a GPU's") {
  if (!canExec()) return;
  checkPasses("edges", {"--gpu", "h200"});
  checkExecCases({{"edges deep", {}, 1, {"the stack overflows", "1024 bytes"}}});
}

TEST_CASE("a launch under run is held to the registers that its build gives it, and may sync its grid") {
  if (!canExec()) return;
  Words line = {"run",       sourcePath("tests/frontends/exec/programs/edges.cu"),
                "--kernel",  "wide",
                "--grid",    "1",
                "--block",   "1024",
                "f32:100:0", "0"};
  const ProgramOutput refused = runWarpcount(line);
  CHECK(refused.status == 1);
  CHECK_THAT(refused.out, mentions("error: launch-failure") && mentions("not 1024"));
  line.emplace_back("--nvcc-flag=-maxrregcount=64");
  checkSucceeds(runWarpcount(line));

  const TemporaryDirectory folder;
  writeFile(folder / "grid.cu",
            "#include <cooperative_groups.h>\n__global__ void swap(int* x) {\n  x[blockIdx.x] = 1 + blockIdx.x;\n  "
            "cooperative_groups::this_grid().sync();\n  x[2 + blockIdx.x] = x[1 - blockIdx.x];\n}\n");
  const ProgramOutput synced = runWarpcount({"run", folder / "grid.cu", "--grid", "2", "--block", "1", "x=i32:4:0"});
  checkSucceeds(synced);
  CHECK_THAT(synced.out, mentions("1 2 2 1"));
}

TEST_CASE("the driver's interface shares the runtime's device") {
  if (!canExec()) return;
  checkPasses("driver");
  checkExecCases({{"driver long-copy", {}, 1, {"cuMemcpyHtoD writes 8 bytes at offset 0 of 'cuMemAlloc #1'"}}});
}

TEST_CASE("memory is mapped where a program wants it, and shared with other processes") {
  if (!canExec()) return;
  checkPasses("mapped");
  checkExecCases({{"mapped no-access", {}, 1, {"error: out-of-bounds", "cuMemMap #1"}},
                  {"mapped unmapped", {}, 1, {"error: out-of-bounds", "which was freed"}},
                  {"mapped free", {}, 1, {"invalid-free: cudaFree: 'cuMemMap #2' must go to cuMemUnmap"}}});
}

TEST_CASE("the stand-ins for cuBLAS and cuRAND compute on the host, in order and within bounds") {
  if (!canExec()) return;
  if (isFile(builtProgram("random")))
    CHECK_THAT(checkPasses("random", {}).err, mentions("not counted: curandGenerate."));
  if (!isFile(builtProgram("blas"))) return;
  CHECK_THAT(checkPasses("blas", {}).err, mentions("were not counted: cublasSdot, cublasSnrm2"));
  checkExecCases({{"blas bounds", {}, 1, {"cublasSgemm reads 24 bytes at offset 0 of 'cudaMalloc #1', which has 16"}},
                  {"blas race", {}, 1, {"stream-race: cublasSscal on the default stream reads"}},
                  {"blas complex", {}, 3, {"cublasCsscal_v2 is not supported"}}});
}

// AddressSanitizer's library would be loaded into the compilers too.
#ifndef EXEC_SANITIZED
TEST_CASE("an unchanged project is built for exec, and only its racy test fails") {
  if (!canExec()) return;
  const TemporaryDirectory build;
  compileWith(configuring(build, {"-DCMAKE_CUDA_ARCHITECTURES=90-real"}));
  compileWith({EXEC_CMAKE, "--build", build.path()});
  const ProgramOutput ran = runWarpcount({"exec", "--", EXEC_CTEST, "--test-dir", build.path()});
  checkOnlyRacyTestFails(ran);
  CHECK_THAT(ran.err, mentions("suite.cu:") && mentions("(in launch 0) (in the process `suite racy`)"));

  const std::string source = sourcePath("tests/frontends/exec/project/suite.cu");
  compileWith({EXEC_NVCC, "-arch=native", source, "-o", build / "native"});
  checkExecCase(runWarpcount({"exec", "--", build / "native", "racy"}), 1, {"error: shared-race"});
  checkSucceeds(runProgram({{EXEC_NVCC, source, "-o", build / "static"}}));
  checkExecCase(runWarpcount({"exec", "--strict", "--", "env", build / "static"}), 1,
                {"warning: incomplete: static has the CUDA runtime linked statically"});
}

TEST_CASE("one line of CMake makes exec the launcher of each test") {
  if (!canExec()) return;
  const TemporaryDirectory build;
  checkSucceeds(runProgram(
      {configuring(build, {"-DCHECKED_BY=" + sourcePath("cmake"), "-DPROGRAM=" + warpcountCommand({}).arguments[0]})}));
  checkSucceeds(runProgram({{EXEC_CMAKE, "--build", build.path()}}));
  checkOnlyRacyTestFails(runProgram({{EXEC_CTEST, "--test-dir", build.path()}}));
}
#endif

}  // namespace wc::test
