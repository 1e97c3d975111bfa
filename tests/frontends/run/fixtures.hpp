// A folder in which tests run the program as a user would. It starts out with the files of data/.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/files.hpp"
#include "base/process.hpp"
#include "emulator/launch/buffer.hpp"

namespace wc::test {

std::string runDataPath(std::string_view name);

/// The words between single spaces.
std::vector<std::string> wordsOf(std::string_view line);

/// "f32:3 = 0 1 2"
std::string contentsOf(const Buffer& buffer);

/// A command line, and the status and text that it must end with.
struct RunCase {
  std::string line;
  int status;
  std::vector<std::string> mentioned;  ///< On stdout for a status below 2, and otherwise on stderr.
};

class RunFolder : public TemporaryDirectory {
 public:
  RunFolder();

  Command command(std::vector<std::string> words) const;
  ProgramOutput run(std::string_view line) const { return runProgram(command(wordsOf(line))); }
  void check(const std::vector<RunCase>& cases) const;

  std::vector<std::string> environment;
};

}  // namespace wc::test
