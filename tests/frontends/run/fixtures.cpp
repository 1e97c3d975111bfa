#include "tests/frontends/run/fixtures.hpp"

#include <utility>

#include <unistd.h>

#include "base/text.hpp"
#include "engine/arrays/elements.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/program.hpp"

namespace wc::test {

std::string runDataPath(std::string_view name) { return sourcePath("tests/frontends/run/data/" + std::string(name)); }

std::vector<std::string> wordsOf(std::string_view line) {
  if (line.empty()) return {};
  const std::vector<std::string_view> words = splitAt(line, ' ');
  return {words.begin(), words.end()};
}

std::string contentsOf(const Buffer& buffer) {
  std::string text = layoutOf(buffer) + " =";
  for (size_t i = 0; i < buffer.elementCount(); ++i) text += " " + formatElement(buffer.type, elementOf(buffer, i));
  return text;
}

RunFolder::RunFolder() {
  writeFile(*this / "kernels.ptx", readFile(runDataPath("kernels.ptx")));
  REQUIRE(symlink(runDataPath("npy").c_str(), (*this / "npy").c_str()) == 0);
}

Command RunFolder::command(std::vector<std::string> words) const {
  Command started = warpcountCommand(std::move(words));
  started.directory = path();
  started.environment.insert(started.environment.end(), environment.begin(), environment.end());
  return started;
}

void RunFolder::check(const std::vector<RunCase>& cases) const {
  for (const RunCase& each : cases) {
    const ProgramOutput output = run(each.line);
    CAPTURE(each.line, output.out, output.err);
    CHECK(output.status == each.status);
    for (const std::string& text : each.mentioned)
      CHECK_THAT(each.status < 2 ? output.out : output.err, mentions(text));
  }
}

}  // namespace wc::test
