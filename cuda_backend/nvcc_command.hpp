// Builds a command line for nvcc, and runs it.
//
// We start nvcc without a shell, but nvcc starts its own tools through one, with paths and -D values in double quotes.
// A `$` or a backquote in them would be expanded there, and nvcc itself splits values at commas. So such text never
// goes on the command line: it reaches the preprocessor through files that we write, or through CPATH.
#pragma once

#include <string>
#include <vector>

#include "base/files.hpp"
#include "base/process.hpp"
#include "cuda_backend/toolkit.hpp"

namespace wc::cuda {

class NvccCommand {
 public:
  /// Throws MissingError if there is no nvcc.
  explicit NvccCommand(const CompileOptions& options);

  /// Adds words of our own, as they are.
  void add(const std::vector<std::string>& words);
  /// Throws InputError if the file cannot be read.
  void addInput(const std::string& path);

  /// Runs nvcc and gives its output file's contents and its warnings. Throws InputError with nvcc's words if it fails.
  struct Built {
    std::string contents, warnings;
  };
  Built run();

 private:
  void addIncludeDirectories(const std::vector<std::string>& directories);
  void addDefinitions(const std::vector<std::string>& definitions);

  Command command_;
  TemporaryDirectory scratch_;
  std::vector<std::string> inputs_;
};

}  // namespace wc::cuda
