#include "tests/promises/release/release.hpp"

#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include "base/split.hpp"
#include "tests/cuda_backend/stand_in.hpp"
#include "tests/support/program.hpp"

namespace wc::test {
namespace {

void addKeys(const nlohmann::ordered_json& value, const std::string& path, std::set<std::string>& keys) {
  if (!path.empty()) keys.insert({path, value.is_null() ? path : path + ": " + value.type_name()});
  if (!value.is_structured()) return;
  for (const auto& item : value.items()) {
    addKeys(item.value(), value.is_array() ? path + "[]" : path + (path.empty() ? "" : ".") + item.key(), keys);
  }
}

}  // namespace

std::vector<std::string> releases() {
  std::vector<std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator(sourcePath("tests/promises"))) {
    if (isFile(entry.path() / "commands.json")) names.push_back(entry.path().filename());
  }
  std::sort(names.begin(), names.end());
  return names;
}

std::string releasePath(const std::string& release, const std::string& file) {
  return sourcePath("tests/promises/" + release + "/" + file);
}

nlohmann::ordered_json releaseJson(const std::string& release, const std::string& file) {
  return nlohmann::ordered_json::parse(readFile(releasePath(release, file)));
}

bool needsToolkit(std::string_view machine) { return machine == "counters" || machine == "nvcc"; }

bool hasToolkit() {
#if defined(PROMISES_HAVE_RUNTIME) && defined(STAND_IN_HAS_CUPTI)
  return true;
#else
  return false;
#endif
}

ReleaseCopy::ReleaseCopy(const std::string& release) {
  std::filesystem::copy(releasePath(release, ""), path(), std::filesystem::copy_options::recursive);
}

ProgramOutput ReleaseCopy::run(std::string_view line, std::string_view machine) const {
  const std::vector<std::string_view> words = splitAt(line, ' ');
  Command command = warpcountCommand({words.begin(), words.end()});
  if (const char* program = std::getenv("WARPCOUNT_PROMISES_PROGRAM")) command.arguments.front() = program;
  command.directory = path();
  command.environment = standInEnvironment(machine == "bare" ? "cuInit=100" : "");
  if (!needsToolkit(machine)) command.environment.emplace_back("WARPCOUNT_LIBCUPTI=/nowhere");
  if (machine != "nvcc") command.environment.emplace_back("WARPCOUNT_CUDA_HOME=/nowhere");
  return runProgram(command);
}

CommandOutcome runPromised(const std::string& release, const nlohmann::ordered_json& command) {
  const ReleaseCopy folder(release);
  CommandOutcome outcome{folder.run(command.at("line").get<std::string>(), command.value("machine", "bare"))};
  for (const std::string& file : command.value("writes", std::vector<std::string>())) {
    if (!isFile(folder / file)) outcome.unwritten.push_back(file);
  }
  if (const std::string file = command.value("json", ""); !file.empty()) {
    const std::string text = file == "-" ? outcome.output.out : readFile(folder / file);
    addKeys(nlohmann::ordered_json::parse(text, nullptr, /*allow_exceptions=*/false), "", outcome.keys);
  }
  return outcome;
}

}  // namespace wc::test
