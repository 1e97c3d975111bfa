// Source and PTX files as people really save them.
#include <sys/stat.h>

#include "cuda_backend/toolkit.hpp"
#include "tests/frontends/run/fixtures.hpp"
#include "tests/support/catch.hpp"

namespace wc::test {
namespace {

/// With a byte-order mark, a comment that is not ASCII, and CRLF.
std::string savedOnWindows(const std::string& text) {
  std::string saved = "\xef\xbb\xbf// Größe, 行列\r\n";
  for (const char c : text) saved += c == '\n' ? "\r\n" : std::string(1, c);
  return saved;
}

}  // namespace

TEST_CASE("PTX runs when it is clang's, saved on Windows, under an awkward path, or piped in") {
  const RunFolder folder;
  const std::string ptx = savedOnWindows(readFile(runDataPath("from_clang.ptx")));
  writeFile(folder / "mon noyau é.ptx", ptx);
  for (const char* path : {"mon noyau é.ptx", "/dev/stdin"}) {
    const ProgramOutput output =
        runProgram(folder.command({"run", path, "--grid", "1", "--block", "4", "v=i32:4:iota"}), ptx);
    CHECK_THAT(output.out + output.err, mentions("i32:4  9 4 1 0\n"));
  }
}

TEST_CASE("a whole program's source runs, with its headers and macros") {
  if (!findTool("nvcc")) return skip(Need::toolkit);
  const RunFolder folder;
  REQUIRE(mkdir((folder / "mes en-têtes").c_str(), 0700) == 0);
  writeFile(folder / "mes en-têtes/step.h", "constexpr int step = 3;\n");
  writeFile(folder / "mon devoir é.cu", savedOnWindows(R"(#include "step.h"
namespace ns { template <int N> __global__ void fill(int* __restrict__ out) {
  out[threadIdx.x] = N + START + step * threadIdx.x;
} }
int main() { ns::fill<10><<<1, 4>>>(nullptr); ns::fill<20><<<1, 4>>>(nullptr); }
)"));
  const auto runWith = [&](const char* buffer, const char* flag) {
    const ProgramOutput output =
        runProgram(folder.command({"run", "mon devoir é.cu", "--kernel", "ns::fill<20>", "--grid", "1", "--block", "4",
                                   "-I", "mes en-têtes", "-DSTART=100", "--nvcc-flag", flag, buffer}));
    return output.out + output.err;
  };
  CHECK_THAT(runWith("out=i32:4", "-G"), mentions("120 123 126 129"));
  const std::string faulty = runWith("out=i32:3", "-std=c++17");
  CHECK_THAT(faulty, mentions("mon devoir é.cu:4: error: out-of-bounds"));
  CHECK_THAT(faulty, mentions("thread (3,0,0)  out[threadIdx.x] = N + START + step * threadIdx.x;\n"));

  writeFile(folder / "typo.cu", "__global__ void k() { undeclared(); }\n");
  folder.check({{"run typo.cu --grid 1 --block 1", 2, {"typo.cu(1)", "undeclared"}}});
}

TEST_CASE("source without nvcc gets exit status 3 and a way to get it") {
  RunFolder folder;
  folder.environment = {"WARPCOUNT_CUDA_HOME=" + folder.path()};
  writeFile(folder / "k.cu", "__global__ void k() {}\n");
  folder.check({{"run k.cu --grid 1 --block 1", 3, {"nvcc was not found", "install"}}});
}

}  // namespace wc::test
