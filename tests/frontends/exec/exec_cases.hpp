// Runs the programs of programs/ under `warpcount exec`.
#pragma once

#include <sstream>

#include <nlohmann/json.hpp>

#include "tests/support/catch.hpp"
#include "tests/support/program.hpp"

namespace wc::test {

using Words = std::vector<std::string>;

/// False, with the test named as skipped, in a build without the toolkit.
inline bool canExec() {
  if (std::string_view(EXEC_PROGRAMS).empty()) skip(Need::toolkit);
  return !std::string_view(EXEC_PROGRAMS).empty();
}

inline std::string builtProgram(const std::string& name) { return EXEC_PROGRAMS "/" + name; }

/// `line` is a program's name and its arguments.
inline Command execLine(const std::string& line, Words options = {}) {
  std::istringstream words(line);
  std::string word;
  words >> word;
  options.insert(options.begin(), {"exec", builtProgram(word)});
  options.emplace_back("--");
  while (words >> word) options.push_back(word);
  return warpcountCommand(options);
}

inline nlohmann::json execJson(const std::string& line, Words options = {}) {
  options.insert(options.end(), {"--json", "-"});
  return nlohmann::json::parse(runProgram(execLine(line, options)).out);
}

struct ExecCase {
  std::string line;
  Words options;
  int status;
  Words said;
};

inline void checkExecCase(const ProgramOutput& ran, int status, const Words& said) {
  INFO(ran.err);
  CHECK(ran.status == status);
  for (const std::string& words : said) CHECK_THAT(ran.err, mentions(words));
}

inline void checkExecCases(const std::vector<ExecCase>& cases) {
  for (const ExecCase& each : cases) {
    INFO(each.line);
    checkExecCase(runProgram(execLine(each.line, each.options)), each.status, each.said);
  }
}

}  // namespace wc::test
