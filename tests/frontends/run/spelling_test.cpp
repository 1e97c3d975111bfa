// Input as people type it gives the result of its plain spelling, or names what is ambiguous.
#include <nlohmann/json.hpp>

#include "cuda_backend/toolkit.hpp"
#include "engine/arguments/parameter_names.hpp"
#include "engine/arrays/npz.hpp"
#include "tests/frontends/run/fixtures.hpp"
#include "tests/support/catch.hpp"

namespace wc::test {
namespace {

using TypedWords = std::vector<std::string>;

const std::string scaling = "run kernels.ptx --kernel scale --grid 1 --block 24 ";

/// For text that is ASCII.
std::string inUtf16(const std::string& text, bool bigEndian) {
  std::string saved = bigEndian ? "\xfe\xff" : "\xff\xfe";
  for (const char letter : text) saved += bigEndian ? std::string{0, letter} : std::string{letter, 0};
  return saved;
}

}  // namespace

TEST_CASE("sizes of a launch may be typed in many ways") {
  const RunFolder folder;
  const auto launchOf = [&](const TypedWords& typed) {
    TypedWords words = wordsOf("run kernels.ptx --kernel greet --grid 1 --json -");
    words.insert(words.end(), typed.begin(), typed.end());
    const ProgramOutput output = runProgram(folder.command(words));
    REQUIRE_THAT(output.err, Catch::Matchers::Equals(""));
    return nlohmann::json::parse(output.out).at("launch");
  };
  for (const char* block : {"4x2", "4X2", "4×2", "(4,2)", "4, 2", "[4, 2]", "dim3(4, 2, 1)"}) {
    CHECK(launchOf({"--block", block}).at("block").dump() == "[4,2,1]");
  }
  CHECK(launchOf({"--block", "4,", "2,", "3"}).at("block").dump() == "[4,2,3]");
  for (const char* bytes : {"48K", "48k", "48KB", "48 KiB", "49_152", "0xC000"}) {
    CHECK(launchOf({"--block", "1", "--shared", bytes}).at("dynamicSharedBytes") == 49152);
  }
}

TEST_CASE("numbers, types and shapes may be typed as in C or Python") {
  RunFolder().check({
      {scaling + "a=float32:24:1_000 c=np.float32:2,12 -.5", 0, {"f32:2x12  -500 -500"}},
      {scaling + "a=float:(2,12):1'000 c=F32:1K 1.0f", 0, {"f32:2x12", "f32:1024  1000 1000"}},
      {scaling + "a=fp32:24:2 c=f32:24 -inf", 0, {"-inf -inf"}},
      {scaling + "a=f32:24:2 c=f32:24 −3", 0, {"-6 -6"}},
      {"run kernels.ptx --kernel poke --grid 1 --block 1 uint32_t:3:0 8ull", 0, {"u32:3  0 0 1"}},
      {"occupancy --block 16x16 --registers 32 --shared 48K", 0, {"4 blocks"}},
  });
}

TEST_CASE("an ambiguous number names its cause, in a warning where it has a meaning") {
  const RunFolder folder;
  folder.check({
      {scaling + "a=f32:24:1 c=f32:24 0,5", 2, {"decimal comma write a point, as in 0.5"}},
      {scaling + "a=f32:24:1,024 c=f32:24 1", 2, {"write 1024 without a comma, or 1.024"}},
      {scaling + "a=f32:1,024 c=f32:24 1", 2, {"write 1024 or 1x24"}},
      {scaling + "a=f32:10k c=f32:24 1", 2, {"10e3", "10K"}},
      {scaling + "a=f32:24:1 c=f32:24 1 --timeout 0,5", 2, {"as in 0.5"}},
      {"run kernels.ptx --kernel greet --grid 1.000 --block 1", 2, {"write 1000"}},
      {"run kernels.ptx --kernel greet --grid 1,000 --block 1", 2, {"for one number write 1000"}},
  });
  const auto warningOf = [&](const std::string& words) {
    const ProgramOutput output = folder.run("run kernels.ptx --block 1 " + words);
    CHECK(output.status == 0);
    return output.err;
  };
  CHECK_THAT(warningOf("--kernel bounded --grid 1,024"), mentions("a list of 1 and 24; for one number write 1024"));
  CHECK_THAT(warningOf("--kernel bounded --grid 16,384"), mentions("write 16384"));
  CHECK(warningOf("--kernel bounded --grid 4,256").empty());
  CHECK_THAT(warningOf("--kernel poke --grid 1 u32:2:0 4.000"), mentions("'4.000' is taken as 4;"));
}

TEST_CASE("an array may be a member of an .npz archive") {
  const RunFolder folder;
  folder.check({
      {scaling + "a=npy/two.npz c=f32:24 2 --expect c=npy/two.npz", 0, {"c matches"}},
      {scaling + "npy/two.npz:c c=f32:24 1 --expect c=npy/two.npz:a", 1, {"0 2 4 6", "c does not match"}},
      {scaling + "a=npy/compressed.npz c=f32:24 3", 0, {"0 3 6 9"}},
      {scaling + "x=npy/two.npz c=f32:24 1", 2, {"the archive holds a, c; choose one"}},
      {scaling + "a=npy/two.npz:b c=f32:24 1", 2, {"the archive holds a, c"}},
  });

  const std::string archive = readFile(runDataPath("npy/compressed.npz"));
  const auto outcomeOf = [&](const std::string& contents) -> std::string {
    writeFile(folder / "damaged.npz", contents);
    try {
      return contentsOf(loadArray(folder / "damaged.npz", ""));
    } catch (const InputError&) {
      return "refused";
    }
  };
  const std::string right = contentsOf(loadArray(runDataPath("npy/version1.npy"), ""));
  CHECK(outcomeOf(archive) == right);
  for (size_t at = 0; at < archive.size(); at += 3) {
    std::string damaged = archive;
    damaged[at] = static_cast<char>(~damaged[at]);
    CHECK_THAT(outcomeOf(damaged), Catch::Matchers::Equals("refused") || Catch::Matchers::Equals(right));
    CHECK(outcomeOf(archive.substr(0, at)) == "refused");
  }
}

TEST_CASE("text files may be UTF-16") {
  const RunFolder folder;
  writeFile(folder / "K.PTX", inUtf16(readFile(folder / "kernels.ptx"), true));
  writeFile(folder / "gpu.json", inUtf16(readFile(runDataPath("../../../../counts/gpus/models/t4.json")), false));
  writeFile(folder / "odd.ptx", "\xff\xfe.");
  folder.check({{"run K.PTX --kernel power --grid 1 --block 1 f32:1 3 --gpu gpu.json", 0, {"f32:1  8", "Tesla T4"}},
                {"run odd.ptx --grid 1 --block 1", 2, {"UTF-16 is damaged"}}});
}

TEST_CASE("source may be UTF-16 and end in .CU, and its parameters' names are held against the arguments'") {
  if (!findTool("nvcc")) return skip(Need::toolkit);
  const RunFolder folder;
  writeFile(folder / "step.h", "constexpr int step = 3;\n");
  const std::string source =
      "#include \"step.h\"\r\n__global__ void\r\ncopy(int* to,\r\n const int* from) { to[1] = *from + step; }\r\n";
  writeFile(folder / "R.CU", inUtf16(source, false));
  const ProgramOutput swapped = folder.run("run R.CU --grid 1 --block 1 from=i32:1:5 to=i32:2:0");
  CHECK_THAT(swapped.err, mentions("warning: 'from' is argument 1, but parameter 2 of copy(to, from)"));
  CHECK_THAT(swapped.out, mentions("R.CU:4: error: out-of-bounds") && mentions("{ to[1] = *from + step; }"));

  writeFile(folder / "R.CU", source);
  folder.check({{"run R.CU --grid 1 --block 1 to=i32:2:0 other=i32:1:5 --strict", 0, {"i32:2  0 8"}}});
}

TEST_CASE("parameters' names are read past comments, templates, bounds and defaults") {
  CHECK(declaredNames("__global__ void __launch_bounds__(64, 2) k(const float* __restrict__ a /* b, c */, // d,\n"
                      "  Pair<int, X> p, float (*rows)[N], int n = max(1, 2)) { int z; }",
                      "k") == TypedWords{"a", "p", "rows", "n"});
  CHECK(declaredNames("MAKE_KERNEL(4)", "k").empty());
  CHECK_THAT(RunFolder().run(scaling + "out=f32:24 in=f32:24:1 2").err, mentions("of scale(in, out, factor)"));
}

}  // namespace wc::test
