// A lesson is a JSON file that the program writes from what its kernels did. A new one costs a function that composes
// it, a file of prose and a place in allLessons; the command, the recordings and --check then serve it as they do the
// others.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "report/result_json.hpp"

namespace wc::lessons {

enum class GpuUse : uint8_t {
  automatic,  ///< Measure if there is a GPU, and otherwise show the recording.
  off,        ///< Never touch a GPU. The recording is still shown.
  require,
};

/// What a user may choose about a run of a lesson.
struct Settings {
  std::vector<uint32_t> sizes;  ///< Ascending.
  uint32_t seed = 1;
  uint32_t threads = 0;  ///< 0 for every core.
  GpuUse gpu = GpuUse::automatic;
  std::string recordingFolder;  ///< Where recordings are read and kept. If empty, the embedded ones are read.
  std::function<void(std::string_view activity, double fraction)> progress;
};

class Session;

/// The version of the files' format. Keys are added under the same version, and none is ever renamed.
inline constexpr int lessonSchema = 1;

struct Lesson {
  std::string_view name;
  std::string_view kernelFile;  ///< For builtInSource.
  /// The keys between `sourceFile` and `seconds`.
  report::Json (*compose)(Session& session) = nullptr;
  std::vector<uint32_t> defaultSizes;
  uint32_t largestSize = 0;
  /// Patterns for fnmatch over paths without their indices, such as "speed.runs.ms*". The first are wall times, which
  /// no run repeats. The second follow from a GPU, as does all of `device`.
  std::vector<std::string> timedPaths, gpuPaths;
};

Lesson tilingLesson();
Lesson meanLesson();
Lesson blurLesson();
Lesson architectureLesson();
const std::vector<Lesson>& allLessons();

struct Request {
  Settings settings;             ///< Its seed is not read, and its sizes may be empty.
  std::optional<uint32_t> seed;  ///< What is not given is the lesson's default, or under a check the file's.
  std::string path;
};

struct Outcome {
  std::vector<std::string> summary;   ///< What was done, in sentences.
  std::vector<std::string> notes;     ///< What was missing.
  std::vector<std::string> failures;  ///< What did not hold.
  std::string text;                   ///< Of the file, if one was written.
};

/// Runs the lesson and replaces the file. Bad settings and paths are refused before the run starts.
Outcome writeLesson(const Lesson& lesson, const Request& request);

/// Holds the file against a fresh run, and writes nothing.
Outcome checkLesson(const Lesson& lesson, const Request& request);

}  // namespace wc::lessons
