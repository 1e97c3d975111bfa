// A folder in which tests run the program as a user would. It starts out with the lesson's tiling.ptx.
#pragma once

#include <string>
#include <vector>

#include <nlohmann/json.hpp>

#include "base/files.hpp"
#include "base/split.hpp"
#include "cuda_backend/toolkit.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/program.hpp"

namespace wc::test {

/// The lesson's products, at the sizes that --let gives to n and T.
inline const std::string productWords =
    " tiling.ptx --grid {ceil(n/T)},{ceil(n/T)} --block {T},{T} a=f32:{n}x{n}:1 b=f32:{n}x{n}:1 c=f32:{n}x{n} {n} ";

class FormsFolder : public TemporaryDirectory {
 public:
  FormsFolder() { copyIn("kernels/ptx/tiling.ptx"); }

  void copyIn(const std::string& file) const {
    writeFile(*this / file.substr(file.rfind('/') + 1), readFile(sourcePath(file)));
  }
  /// So that many commands need nvcc only once.
  void compileIn(const std::string& file, const std::string& ptx) const {
    writeFile(*this / ptx, cuda::compileToPtx(sourcePath(file)).ptx.text);
  }

  /// Runs the words between spaces, and then `last` as they are. Gives stdout and stderr together.
  std::string run(int status, const std::string& line, const std::vector<std::string>& last = {}) const {
    std::vector<std::string> words;
    for (const std::string_view word : splitAt(line, ' ')) {
      if (!word.empty()) words.emplace_back(word);
    }
    words.insert(words.end(), last.begin(), last.end());
    const ProgramOutput output = runWarpcount(words, path());
    CAPTURE(line, last, output.out, output.err);
    CHECK(output.status == status);
    return output.out + output.err;
  }

  nlohmann::ordered_json json(const std::string& file) const {
    return nlohmann::ordered_json::parse(readFile(*this / file));
  }
};

}  // namespace wc::test
