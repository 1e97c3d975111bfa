#include "engine/forms/let.hpp"
#include "engine/forms/requirement.hpp"
#include "tests/frontends/forms/folder.hpp"

namespace wc::test {
namespace {

std::string valueOf(const std::string& text) { return Expression(text).evaluate({{"n", 100}, {"T", 16}}).text(); }

std::string sizesOf(const std::vector<std::string>& words) {
  std::vector<Let> lets;
  lets.reserve(words.size());
  for (const std::string& word : words) lets.push_back(Let::parse(word));
  std::string text;
  for (const Bindings& size : combinationsOf(lets))
    text += fillPlaceholders(lets.size() > 1 ? "{n}/{T} " : "{n} ", size);
  return text;
}

TEST_CASE("expressions are worked out exactly") {
  const std::pair<const char*, const char*> cases[] = {{"1+2*3-4/8", "6.5"},
                                                       {"10-3-2", "5"},
                                                       {"2^3^2", "512"},
                                                       {"-2^2", "-4"},
                                                       {"2^-2", "0.25"},
                                                       {"n/3", "100/3"},
                                                       {"n/3*3", "100"},
                                                       {"0.1+0.2", "0.3"},
                                                       {"ceil(n/T) * T", "112"},
                                                       {"floor(-n/T)", "-7"},
                                                       {"ceil(-n/T)", "-6"},
                                                       {"log2(T) + log2(1/8)", "1"},
                                                       {"ceil(log2(2^60+1))", "61"},
                                                       {"floor(log2(2^60-1))", "59"},
                                                       {"floor(1000*log2(n))", "6643"},
                                                       {"min(n,T,20) + max(1,100)", "116"},
                                                       {"max(2/3, 3/5, -1)", "2/3"},
                                                       {"1,048,576/1e3/0x10", "65.536"},
                                                       {"2^64+1-2^64", "1"},
                                                       {"1^(10^30)", "1"}};
  for (const auto& [text, value] : cases) {
    CAPTURE(text);
    CHECK(valueOf(text) == value);
  }
  CHECK(Rational::nearest(2.0 / 3) == Rational(2, 3));
  CHECK(Rational::nearest(-0.1) == Rational(-1, 10));
}

TEST_CASE("a bad expression gets a caret under its fault") {
  struct Case {
    std::string text, cause;
    size_t column;
  };
  const Case cases[] = {{"n+*2", "expected a number, a name or '('", 2},
                        {"ceil(n/T", "expected ')'", 8},
                        {"n)", "this bracket closes none", 1},
                        {"2n", "'2n' is not a number", 0},
                        {"n T", "expected one of + - * / ^", 2},
                        {"1+sqrt(n)", "no function is named 'sqrt'", 2},
                        {"min(n)", "another argument for min", 5},
                        {"n+m", "names 'm'", 2},
                        {"n/(T-16)", "division by zero", 1},
                        {"0^-1", "division by zero", 1},
                        {"2^127", "overflow", 1},
                        {"n^n^n", "overflow", 3},
                        {"-2^126-2^126", "overflow", 6},
                        {"1e99", "overflow", 0},
                        {"n^0.5", "an exponent must be whole", 1},
                        {"log2(n-n)", "log2 needs a number above 0", 0}};
  for (const Case& each : cases) {
    CHECK_THROWS_WITH(valueOf(each.text), mentions(each.cause) && mentions("\n  " + each.text + "\n  " +
                                                                           std::string(each.column, ' ') + '^'));
  }
  for (const char opening : {'(', '-'}) {
    CHECK_THROWS_WITH(valueOf(std::string(100'000, opening) + '1'), mentions("nested more than 128 deep"));
  }
  std::string longSum = "0";
  for (int term = 0; term < 20'000; ++term) longSum += "+1";
  CHECK(valueOf(longSum) == "20000");
}

TEST_CASE("a requirement holds on the right side of its bound") {
  const auto holds = [](const std::string& text, uint64_t count) {
    return Requirement::parse(text).judge({{"counts", {{"fma", count}}}}, {}).value().ok;
  };
  std::string table;
  for (const std::string relation : {"<", "<=", "==", "=", "!=", ">=", ">"}) {
    for (const uint64_t count : {999, 1000, 1001}) table += holds("fma " + relation + " 1,000", count) ? 'y' : 'n';
    table += ' ';
  }
  CHECK(table == "ynn yyn nyn nyn yny nyy nny ");
  for (const std::string bound : {"1 000", "1e3", "0x3e8", "1000u", "+1000"}) CHECK(holds("fma==" + bound, 1000));
  CHECK(holds("fma/3>18446744073709551614/3", UINT64_MAX));
  for (const char* bad :
       {"fma", "fma<=", "fma=>1", "1<fma<3", "fma!1", "fma<1 @", "fma<1 @a.cu:x", "fma<1 @a.cu:3-2"}) {
    CHECK_THROWS_WITH(Requirement::parse(bad), mentions("\n  " + std::string(bad) + '\n'));
  }
}

TEST_CASE("lets give lists, ranges and values that follow from earlier ones") {
  CHECK(sizesOf({"n=64,2^7,max(1,2),64"}) == "64 128 2 ");
  CHECK(sizesOf({"n=1..3,10..30:10,64..300:x2"}) == "1 2 3 10 20 30 64 128 256 ");
  CHECK(sizesOf({"T=8,16", "n=T,2*T+1"}) == "8/8 17/8 16/16 33/16 ");
  CHECK_THROWS_WITH(sizesOf({"n=1..10^9"}), mentions("more than 4,096 runs"));
  CHECK_THROWS_WITH(sizesOf({"n=1..9:0"}), mentions("cannot rise"));
  CHECK_THROWS_WITH(sizesOf({"n=1", "n=2"}), mentions("named twice"));
  CHECK_THROWS_WITH(sizesOf({"fma=1"}), mentions("the name of a count"));
  CHECK_THROWS_WITH(sizesOf({"n"}), mentions("is not NAME=VALUE"));

  const Bindings size = {{"n", 100}};
  CHECK(fillPlaceholders("{i32:{n},f32:{1.0/n}} {m} {0}", size) == "{i32:100,f32:0.01} {m} {0}");
  CHECK_THROWS_WITH(fillPlaceholders("{n/16}", size), mentions("with n = 100 this is 6.25; round it"));
}

TEST_CASE("run holds each size to a requirement, and shows both sides of a failure") {
  const FormsFolder folder;
  const std::string tiled = "run" + productWords + "--kernel tiled{T} --let T=8 ";
  CHECK(folder.run(0, tiled + "--let n=16,20 --quiet --json all.json --require globalLoads==2*n^2*ceil(n/T)").empty());
  const auto runs = folder.json("all.json").at("runs");
  CHECK(runs.size() == 2);
  CHECK(runs[1]["let"]["n"] == 20);
  CHECK(runs[1]["requirements"][0]["bound"] == 2400);

  CHECK(folder.run(1, tiled + "--let n=16,20 --quiet --json {n}.json --require globalLoads<=2*n^3/T") ==
        "== T = 8, n = 20\n"
        "  FAILED  globalLoads<=2*n^3/T: globalLoads is 2400 and 2*n^3/T is 2000, where n = 20, T = 8\n");
  CHECK(folder.json("16.json")["counts"]["globalLoads"] == 1024);

  folder.run(0, tiled + "--let n=16 --require launch.grid.0==n/T --require occupancy.threads==T^2");
  CHECK_THAT(folder.run(2, tiled + "--let n=16 --require loads<n"), mentions("no count is named 'loads'"));
  CHECK_THAT(folder.run(2, tiled + "--let n=16 --require occupancy.regs<n"), mentions("in place of 'regs' it has gpu"));
  CHECK_THAT(folder.run(2, tiled + "--let n=16 --json kept.json --require fma/mma<1"), mentions("division by zero"));
  CHECK(isFile(folder / "kept.json"));
  CHECK_THAT(folder.run(2, tiled + "--let n=16,24 --html page.html"), mentions("several sizes would write"));
}

TEST_CASE("a requirement can be held to a kernel, a buffer or lines") {
  const FormsFolder folder;
  const std::string naive = "run" + productWords + "--kernel naive --let T=8 --let n=16 --require ";
  for (const char* met : {"globalLoads==n^3@a", "globalLoads==2*n^3@[ab]", "globalStores==0@naive@b", "fma==n^3@nai*",
                          "fma==n^3@tiling.cu:11", "globalStores==0@tiling.cu:1-11"}) {
    folder.run(0, naive + met);
  }
  CHECK_THAT(folder.run(1, naive + "globalStores==0@c"), mentions("FAILED  globalStores==0 @c: the count is 256"));
  for (const char* nowhere : {"fma==0@tiled", "fma==0@tiling.cu:2", "fma==0@other.cu:11"}) {
    CHECK_THAT(folder.run(2, naive + nowhere), mentions("could not be judged"));
  }
  CHECK_THAT(folder.run(2, naive + "fma==0@a"), mentions("has no 'fma'"));
}

TEST_CASE("exec holds each kernel to requirements and to a baseline") {
#ifndef FORMS_HAVE_RUNTIME
  skip(Need::toolkit);
#else
  const FormsFolder folder;
  cuda::compileProgram({sourcePath("tests/frontends/forms/kernels.cu")}, folder / "program");
  const std::string exec = "exec ./program --quiet ";
  CHECK(folder
            .run(0, exec + "--let n=64,96 --require bankConflicts==0 --require globalLoads==2*n@copy --json base.json "
                           "-- {n} 1")
            .empty());
  // One instruction reads the first buffer in one launch, and the second in the next.
  folder.run(0, exec + "--require", {"globalLoads == 3*64 @copy @cudaMalloc #1", "--", "64", "3"});
  CHECK_THAT(folder.run(1, exec + "--require barriers==0 -- 64 1"),
             mentions("In reduce:\n  FAILED  barriers==0: the count is 12") && !mentions("copy"));

  folder.run(0, exec + "--let n=96 --baseline base.json -- {n} 1");
  CHECK_THAT(folder.run(1, exec + "--let n=64,96 --baseline base.json -- {n} 2"),
             mentions("it is 288, up from 192 in base.json; kernels.cu:54 adds 96") && !mentions("reduce"));
  folder.run(0, exec + "--kernel copy --json copy.json -- 64 1");
  CHECK_THAT(folder.run(1, exec + "--baseline copy.json -- 64 1"), mentions("In reduce:\n  FAILED  launches<=0"));
#endif
}

TEST_CASE("findings go to SARIF with their lines, and quiet prints only them") {
  const FormsFolder folder;
  const std::string stale = "run" + productWords + "--kernel stale8 --let T=8 --let n=16,24 --quiet --sarif out.sarif ";
  CHECK_THAT(folder.run(1, stale + "--json out.json"), mentions("error: shared-race") && !mentions("globalLoads"));
  const auto sarif = folder.json("out.sarif"), finding = folder.json("out.json")["runs"][0]["findings"][0];
  CHECK(sarif["version"] == "2.1.0");
  const auto& results = sarif["runs"][0]["results"];
  CHECK(results[0]["ruleId"] == finding["kind"]);
  CHECK(results[0]["level"] == "error");
  CHECK(results[0]["message"]["text"] == finding["message"]);
  CHECK(results[0]["locations"][0]["physicalLocation"]["region"]["startLine"] == finding["sites"][0]["line"]);
  CHECK(results[0]["relatedLocations"][0]["physicalLocation"]["region"]["startLine"] == finding["sites"][1]["line"]);
  CHECK(std::count(results.begin(), results.end(), results[0]) == 1);

  CHECK(folder.run(0, stale + "--allow shared-race --allow uninitialized").empty());
  CHECK(folder.json("out.sarif")["runs"][0]["results"][0]["suppressions"][0]["kind"] == "external");

  writeFile(folder / "a b.ptx", readFile(sourcePath("tests/promises/0.1.0/kernels.ptx")));
  folder.run(1, "run --kernel clash --grid 1 --block 32 --sarif out.sarif", {"a b.ptx", "f32:1024:1"});
  CHECK(folder.json(
            "out.sarif")["runs"][0]["results"][0]["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] ==
        "a%20b.ptx");
}

}  // namespace
}  // namespace wc::test
