#include <cstdlib>
#include <sstream>

#include <fmt/format.h>

#include "base/files.hpp"
#include "tests/bench/bench.hpp"

namespace wc::bench {

void benchPython(const Request& request) {
  fmt::print("\nTriton kernels under exec, with checks, on one core: milliseconds of CPU time for a launch\n");
  const char* chosen = std::getenv("WARPCOUNT_PYTHON");
  const std::string python = chosen != nullptr ? chosen : findProgram("python3").value_or("");
  if (python.empty() || !isFile(WARPCOUNT_PROGRAM) || runProgram({{python, "-c", "import torch, triton"}}).status != 0)
    return fmt::print("skipped: this needs the program, and torch and triton in python3 or in WARPCOUNT_PYTHON\n");

  std::vector<std::string> rows = {"elementwise", "softmax", "product", "attention", "launch"};
  std::erase_if(rows, [&](const std::string& row) { return !request.wants(row); });
  const auto secondsUnder = [&](std::vector<std::string> words, const std::string& interprets) {
    words.insert(words.end(), {python, WARPCOUNT_BENCH_DIR "/peers/triton_kernels.py"});
    words.insert(words.end(), rows.begin(), rows.end());
    return std::istringstream(outputOf({words, {"TRITON_INTERPRET=" + interprets, "OMP_NUM_THREADS=1"}}));
  };
  const auto emulated = [&](const std::string& gpu) {
    return secondsUnder({WARPCOUNT_PROGRAM, "exec", "--threads", "1", "--gpu", gpu, "--"}, "0");
  };
  std::istringstream h100 = emulated("h100"), a100 = emulated("a100");
  std::istringstream interpreter = request.peers ? secondsUnder({}, "1") : std::istringstream();

  fmt::print("{:<14}{:>12}{:>9}{:>9}{:>9}{:>9}\n", "", "interpreter", "h100", "ratio", "a100", "ratio");
  for (const std::string& row : rows) {
    double theirs = 0, onH100 = 0, onA100 = 0;
    interpreter >> theirs;
    h100 >> onH100;
    a100 >> onA100;
    fmt::print("{:<14}{:>12.2f}{:>9.2f}{:>9.1f}{:>9.2f}{:>9.1f}\n", row, 1e3 * theirs, 1e3 * onH100, theirs / onH100,
               1e3 * onA100, theirs / onA100);
  }
}

}  // namespace wc::bench
