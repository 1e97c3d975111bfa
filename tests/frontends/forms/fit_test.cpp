#include <fmt/format.h>

#include "engine/forms/form_finder.hpp"
#include "engine/forms/let.hpp"
#include "kernels/random.hpp"
#include "tests/frontends/forms/folder.hpp"

namespace wc::test {
namespace {

using PaperForms = std::map<std::string, nlohmann::ordered_json>;

std::string checkForms(const FormsFolder& folder, const std::string& words, const PaperForms& onPaper) {
  std::string text = folder.run(0, "fit --json fit.json " + words);
  const auto forms = folder.json("fit.json").at("forms");
  for (const auto& [count, form] : onPaper) {
    CAPTURE(words, count);
    CHECK(forms.at(count) == form);
  }
  return text;
}

std::vector<Bindings> gridOf(const std::vector<std::string>& words) {
  std::vector<Let> lets;
  lets.reserve(words.size());
  for (const std::string& word : words) lets.push_back(Let::parse(word));
  return combinationsOf(lets);
}

std::vector<uint64_t> valuesAt(const std::vector<Bindings>& sizes, const std::string& form) {
  const Expression expression(form);
  std::vector<uint64_t> values;
  values.reserve(sizes.size());
  for (const Bindings& size : sizes) {
    const Rational value = expression.evaluate(size);
    REQUIRE(value.isWhole());
    values.push_back(value.numerator());
  }
  return values;
}

TEST_CASE("fit gives the lesson's closed forms, ragged sizes included") {
  const FormsFolder folder;
  checkForms(folder, productWords + "--kernel naive --let T=8 --let n=5,12,16,23,30",
             {{"globalLoads", "2*n^3"},
              {"globalStores", "n^2"},
              {"fma", "n^3"},
              {"workgroups", "ceil(n/8)^2"},
              {"barriers", "0"}});
  checkForms(folder, productWords + "--kernel tiled16 --let T=16 --let n=16..64:16", {{"globalLoads", "n^3/8"}});
  checkForms(folder, productWords + "--kernel tiled{T} --let n=16..48:16 --let T=8,16",
             {{"globalLoads", "2*n^3/T"}, {"sharedLoads", "2*n^3"}, {"barriers", "2*n^3/T^3"}});
  const std::string text = checkForms(folder, productWords + "--kernel tiled{T} --let n=7,16,20,35,41 --let T=8,16",
                                      {{"globalLoads", "2*n^2*ceil(n/T)"},
                                       {"globalStores", "n^2"},
                                       {"sharedLoads", "2*T^3*ceil(n/T)^3"},
                                       {"sharedStores", "2*T^2*ceil(n/T)^3"},
                                       {"barriers", "2*ceil(n/T)^3"},
                                       {"fma", "T^3*ceil(n/T)^3"}});
  CHECK_THAT(text,
             mentions("Found from (n,T) = (7,8), (7,16), (16,8)") && mentions("also held at (n,T) = (41,8), (41,16)."));
}

TEST_CASE("fit says when it needs more sizes, and when a kernel did not finish") {
  const FormsFolder folder;
  const std::string naive = productWords + "--kernel naive --let T=8 ";
  CHECK_THAT(checkForms(folder, naive + "--let n=8,16", {{"fma", nullptr}, {"mma", nullptr}}),
             mentions("needs more sizes"));
  checkForms(folder, naive + "--let n=8,16,24", {{"fma", "n^3"}, {"threadInstructions", nullptr}});
  CHECK(folder.json("fit.json")["unfitted"]["threadInstructions"] == "needs-more-sizes");
  CHECK_THAT(folder.run(2, "fit tiling.ptx --grid 1 --block 1"), mentions("fit needs sizes"));
  CHECK_THAT(folder.run(1, "fit tiling.ptx --kernel naive --let n=1..4 --grid 1 --block 4,4 f32:4:1 f32:4:1 f32:4 {n}"),
             mentions("out-of-bounds") && mentions("did not finish with n = 3"));
}

TEST_CASE("fit gives the forms of a reduction, a scan and a stencil, and none where data decides") {
  if (!findTool("nvcc")) return skip(Need::toolkit);
  const FormsFolder folder;
  folder.compileIn("tests/frontends/forms/kernels.cu", "kernels.ptx");
  // A block makes B - 1 sums of two loads in log2(B) steps, and one more load and one more barrier.
  checkForms(
      folder,
      "kernels.ptx --kernel reduce --let n=100,256,333,700,1000 --let B=16..128:x2 --grid {ceil(n/B)} --block {B} "
      "--shared {4*B} f32:{n}:1 f32:{n} {n}",
      {{"globalLoads", "n"},
       {"globalStores", "ceil(n/B)"},
       {"flops", "B*ceil(n/B) - ceil(n/B)"},
       {"sharedLoads", "2*B*ceil(n/B) - ceil(n/B)"},
       {"barriers", "ceil(n/B)*log2(B) + ceil(n/B)"}});
  // Step k has n - 2^k sums.
  checkForms(folder,
             "kernels.ptx --kernel scan --let n=8..512:x2 --grid 1 --block {n} --shared {4*n} f32:{n}:1 f32:{n}",
             {{"flops", "n*log2(n) - n + 1"}, {"sharedStores", "n*log2(n)"}, {"barriers", "2*log2(n)"}});
  // Each of n/32 blocks reads 2r more than its own, but for the two ends of the array.
  checkForms(folder,
             "kernels.ptx --kernel stencil --let n=64..192:32 --let r=1..4 --grid {n/32} --block 32 --shared {128+8*r} "
             "f32:{n}:1 f32:{n} {n} {r}",
             {{"globalLoads", "n*r/16 + n - 2*r"}, {"sharedStores", "n*r/16 + n"}, {"sharedLoads", "2*n*r + n"}});
  CHECK_THAT(
      checkForms(folder,
                 "kernels.ptx --kernel keepPositive --let n=256..2048:256 --grid {n/64} --block 64 f32:{n}:random "
                 "f32:{n} {n}",
                 {{"globalLoads", "n"}, {"globalStores", nullptr}, {"threadInstructions", nullptr}}),
      mentions("other random data gives other counts: globalStores"));
}

TEST_CASE("what fit prints can be required, and fails when the loads double") {
  if (!findTool("nvcc")) return skip(Need::toolkit);
  const FormsFolder folder;
  folder.compileIn("tests/frontends/forms/kernels.cu", "kernels.ptx");
  const std::string copy = " kernels.ptx --kernel copy --grid {ceil(n/64)} --block 64 f32:{n}:1 f32:{n} {n} ";
  const std::string printed = folder.run(0, "fit" + copy + "1 --let n=50,64,100,150,200,333,420,500");
  std::vector<std::string> pasted;
  for (const std::string_view line : splitAt(printed, '\n')) {
    if (line.find(" == ") != std::string_view::npos) pasted.insert(pasted.end(), {"--require", std::string(line)});
  }
  CHECK_THAT(printed, mentions("== ceil(n/8)\n"));
  folder.run(0, "run" + copy + "1 --let n=777", pasted);
  CHECK_THAT(folder.run(1, "run" + copy + "2 --let n=777", pasted),
             mentions("FAILED  globalLoads==n: globalLoads is 1554 and n is 777"));
}

TEST_CASE("lets reach the compiler") {
  if (!findTool("nvcc")) return skip(Need::toolkit);
  const FormsFolder folder;
  folder.copyIn("docs/examples/product.cu");
  folder.run(0,
             "run product.cu --let TILE=4,8 -D TILE --grid 1 --block {TILE},{TILE} f32:64:1 f32:64:1 f32:64 {TILE} "
             "--require fma==TILE^3");
}

TEST_CASE("seeded random forms are found again, and hold at other sizes") {
  struct Family {
    std::vector<std::string> sizes, otherSizes, terms;
  };
  const Family families[] = {
      {{"n=3,10,17,32,45,64,77,100,131,160,209,256"},
       {"n=300..330"},
       {"1", "n", "n^2", "n^3", "n*(n+1)/2", "ceil(n/32)", "n*ceil(n/32)"}},
      {{"n=4..8192:x2"}, {"n=2^14,2^20"}, {"1", "n/4", "n^2/16", "log2(n)", "n*log2(n)/2", "n*log2(n)^2"}},
      {{"n=9,16,23,40,57,64,90", "T=2,4,8,16"},
       {"n=200..210", "T=32,64"},
       {"n", "n^2", "T", "ceil(n/T)", "n*ceil(n/T)", "T*ceil(n/T)^2", "log2(T)"}},
      {{"n=48..288:48", "T=2,3,4,6"}, {"n=960", "T=8,12"}, {"1", "n", "n/T", "n^2/T", "n^3/T^2", "n*T"}}};
  Mulberry32 random(19);
  for (const Family& family : families) {
    const std::vector<Bindings> sizes = gridOf(family.sizes), otherSizes = gridOf(family.otherSizes);
    const FormFinder finder(sizes);
    for (int trial = 0; trial < 12; ++trial) {
      std::string form = "0";
      for (int term = 0; term <= trial % 3; ++term) {
        const uint32_t coefficient = 1 + random.next() % 50;
        form += fmt::format(" + {}*{}", coefficient, family.terms[random.next() % family.terms.size()]);
      }
      const std::optional<std::string> found = finder.find(valuesAt(sizes, form));
      CAPTURE(form, found.value_or("none"));
      REQUIRE(found);
      CHECK(valuesAt(otherSizes, *found) == valuesAt(otherSizes, form));
    }
  }
}

TEST_CASE("a ragged block is put down to what the launch rounds, though a logarithm fits these sizes too") {
  const std::vector<Bindings> sizes = gridOf({"n=5,12,20,31,33,40,47,50,64,70,77"});
  const std::string form = "n*ceil(n/32) - n*floor(n/32)";
  CHECK(FormFinder(sizes, {.roundings = {"ceil(n/32)"}}).find(valuesAt(sizes, form)).value_or("none") == form);
}

TEST_CASE("no form is given for noise, for a size that departs, or on the word of two values") {
  const std::vector<Bindings> sizes = gridOf({"n=32..256:32"});
  const FormFinder finder(sizes);
  Mulberry32 random(7);
  for (int trial = 0; trial < 5; ++trial) {
    std::vector<uint64_t> values = valuesAt(sizes, "n/2");
    for (uint64_t& value : values) value += random.next() % 16;
    CHECK(finder.find(values).value_or("none") == "none");
  }
  for (const size_t odd : {0, 2, 4, 7}) {
    std::vector<uint64_t> values = valuesAt(sizes, "n^2");
    ++values[odd];
    CHECK(finder.find(values).value_or("none") == "none");
  }
  CHECK(finder.isHeldOut(7));
  CHECK_FALSE(finder.isHeldOut(2));

  const std::vector<Bindings> twoTiles = gridOf({"n=1..8", "T=3,5"});
  CHECK(FormFinder(twoTiles).find(valuesAt(twoTiles, "n*T + 1000*n")).value_or("none").find('+') == std::string::npos);
}

}  // namespace
}  // namespace wc::test
