// Lines of the user's files, for reports to quote. Each file is read once, when it is first needed.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "emulator/launch/finding.hpp"

namespace wc::report {

class SourceText {
 public:
  /// For text that is no file, such as the PTX that nvcc made.
  void add(const std::string& file, std::string_view text);

  /// Without its indentation, and safe to print on a terminal. Empty if the file or the line is gone.
  std::string lineAt(const SourceLine& place, size_t longest = 160);

  /// As they are in the file. None if it is gone.
  const std::vector<std::string>& linesOf(const std::string& file);

 private:
  std::map<std::string, std::vector<std::string>> files_;
};

/// Relative to the working directory if the file lies under it.
std::string pathText(std::string_view file);
/// "kernel.cu:12", likewise.
std::string placeText(const SourceLine& place);

}  // namespace wc::report
