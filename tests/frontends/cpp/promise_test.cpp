// Holds the public header, the shared library and their page to each other.
#include <sstream>

#include "base/files.hpp"
#include "counts/counts.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/program.hpp"

namespace wc::test {

TEST_CASE("the public counts are the inner ones, in their order") {
  const std::string header = readFile(sourcePath("frontends/cpp/include/warpcount/warpcount.hpp"));
  const Counts counts;
  const uint64_t* previous = nullptr;
  size_t at = header.find("struct Counts {");
  for (const Metric& metric : metrics()) {
    INFO(metric.key);
    at = header.find("uint64_t " + std::string(metric.key) + " = 0;", at);
    REQUIRE(at != std::string::npos);
    CHECK((previous == nullptr || previous < &(counts.*metric.member)));
    previous = &(counts.*metric.member);
  }
}

TEST_CASE("the library exports nothing from outside its namespace") {
  std::istringstream names(
      runProgram({{LIBRARY_NM, "-D", "--defined-only", "--demangle", "--format=just-symbols", LIBRARY_FILE}}).out);
  size_t count = 0;
  for (std::string name; std::getline(names, name); ++count) {
    INFO(name);
    CHECK((name.find("warpcount::") != std::string::npos && name.find("wc::") == std::string::npos));
  }
  CHECK(count > 10);
}

TEST_CASE("the library's page shows the example project as it is") {
  const std::string page = readFile(sourcePath("docs/library.md"));
  for (const std::string file : {"CMakeLists.txt", "tile.hpp", "product.cu", "product_test.cpp"}) {
    INFO(file);
    CHECK(page.find('\n' + readFile(sourcePath("tests/consumer/" + file)) + "```\n") != std::string::npos);
  }
}

}  // namespace wc::test
