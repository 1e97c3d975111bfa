// A release's folder, and its commands as a user would run them today.
#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include <nlohmann/json.hpp>

#include "base/files.hpp"
#include "base/process.hpp"

namespace wc::test {

/// "0.1.0" and all since.
std::vector<std::string> releases();

std::string releasePath(const std::string& release, const std::string& file);
nlohmann::ordered_json releaseJson(const std::string& release, const std::string& file);

/// Whether a machine has something that only the CUDA toolkit gives. "bare" has nothing and "gpu" a stand-in GPU;
/// "counters" adds CUPTI to that, and "nvcc" the compiler.
bool needsToolkit(std::string_view machine);
bool hasToolkit();

/// A scratch copy of a release's folder.
class ReleaseCopy : public TemporaryDirectory {
 public:
  explicit ReleaseCopy(const std::string& release);

  /// Runs `warpcount LINE` in it.
  ProgramOutput run(std::string_view line, std::string_view machine = "bare") const;
};

struct CommandOutcome {
  ProgramOutput output;
  /// "lines[].counts.fma: number" for each value in its JSON, and "lines[].counts.fma" too. A null gives only the
  /// second, since a later release may know the value.
  std::set<std::string> keys;
  std::vector<std::string> unwritten;  ///< Files that it should have left.
};

/// Runs an entry of commands.json in a fresh copy.
CommandOutcome runPromised(const std::string& release, const nlohmann::ordered_json& command);

}  // namespace wc::test
