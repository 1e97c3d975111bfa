// Lesson files, from the repository and from runs of the program.
#pragma once

#include <string>
#include <vector>

#include <nlohmann/json.hpp>

#include "base/files.hpp"
#include "report/result_json.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/program.hpp"

namespace wc::test {

inline Json jsonFile(const std::string& path) { return Json::parse(readFile(path)); }

/// Runs `warpcount lesson NAME ARGUMENTS...` outside the checkout and without a GPU, and reads what it wrote.
inline Json freshLesson(const std::string& name, std::vector<std::string> arguments) {
  const TemporaryDirectory folder;
  arguments.insert(arguments.begin(), {"lesson", name, "--device", "off"});
  const ProgramOutput run = runWarpcount(arguments, folder.path());
  if (run.status != 0) FAIL(run.err);
  return jsonFile(folder / (name + ".json"));
}

/// The rows of one size.
inline Json rowsAt(const Json& rows, uint32_t n) {
  Json chosen = Json::array();
  for (const Json& row : rows) {
    if (row.at("n") == n) chosen.push_back(row);
  }
  return chosen;
}

}  // namespace wc::test
