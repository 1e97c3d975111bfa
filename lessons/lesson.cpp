#include "lessons/lesson.hpp"

#include <algorithm>
#include <functional>
#include <utility>

#include <fmt/format.h>

#include "base/errors.hpp"
#include "base/files.hpp"
#include "base/input.hpp"
#include "base/text.hpp"
#include "kernels/built_in.hpp"
#include "lessons/differences.hpp"
#include "lessons/session.hpp"

namespace wc::lessons {
namespace {

constexpr size_t differencesShown = 20;

/// The request's settings, with what it leaves open taken from `defaults`.
Settings settle(const Lesson& lesson, const Request& request, const Settings& defaults) {
  Settings settings = request.settings;
  settings.seed = request.seed.value_or(defaults.seed);
  std::vector<uint32_t>& sizes = settings.sizes;
  if (sizes.empty()) sizes = defaults.sizes;
  if (sizes.empty() || lesson.defaultSizes.empty()) sizes = lesson.defaultSizes;
  std::ranges::sort(sizes);
  sizes.erase(std::unique(sizes.begin(), sizes.end()), sizes.end());
  for (const uint32_t size : sizes) {
    if (size >= 1 && size <= lesson.largestSize) continue;
    throw InputError(
        fmt::format("the {} lesson takes sizes from 1 to {}, not {}", lesson.name, lesson.largestSize, size));
  }
  return settings;
}

Json compose(const Lesson& lesson, Session& session) {
  const Settings& settings = session.settings();
  const Prose prose{lesson.name};
  const kernels::KernelSource source = kernels::builtInSource(lesson.kernelFile);
  Json file = {{"schema", lessonSchema},
               {"lesson", lesson.name},
               {"settings", {{"sizes", settings.sizes}, {"seed", settings.seed}}},
               {"about", prose("about", {{"subject", prose("subject")}})},
               {"sourceSha256", source.sha256},
               {"sourceFile", source.path}};
  file.update(lesson.compose(session));
  file["seconds"] = session.seconds();
  return withFigures(std::move(file));
}

Json readLesson(const Lesson& lesson, const std::string& path) {
  Json file;
  try {
    file = Json::parse(readJsonText(path));
  } catch (const Json::exception& error) {
    const std::string_view said = error.what();
    throw InputError(fmt::format("{} is not JSON: {}", path, said.substr(said.find(' ') + 1)));
  }
  if (!file.is_object() || file.value("lesson", Json()) != Json(lesson.name)) {
    throw InputError(fmt::format("{} does not hold the {} lesson", path, lesson.name));
  }
  if (const Json schema = file.value("schema", Json()); schema != lessonSchema) {
    throw InputError(fmt::format("{} has schema {}; this program writes {}", path, schema.dump(), lessonSchema));
  }
  return file;
}

Settings settingsIn(const Json& file, const std::string& path) {
  try {
    return {file.at("settings").at("sizes").get<std::vector<uint32_t>>(),
            file.at("settings").at("seed").get<uint32_t>()};
  } catch (const Json::exception&) {
    throw InputError(fmt::format("{} has no valid settings.sizes and settings.seed", path));
  }
}

Json fingerprintIn(const Json& file) {
  const Json::json_pointer place("/device/fingerprint");
  return file.contains(place) ? file[place] : Json();
}

}  // namespace

const std::vector<Lesson>& allLessons() {
  static const std::vector<Lesson> lessons = {tilingLesson(), meanLesson(), blurLesson(), architectureLesson()};
  return lessons;
}

Outcome writeLesson(const Lesson& lesson, const Request& request) {
  Settings settings = settle(lesson, request, {});
  checkWritable(request.path);
  Session session(lesson.name, std::move(settings));
  std::string text = lessonText(compose(lesson, session));
  writeFile(request.path, text);

  Outcome outcome{{fmt::format("Wrote {} in {:.1f} s.", request.path, session.seconds()), session.gpu().provenance()},
                  session.gpu().notes(),
                  session.failures(),
                  std::move(text)};
  if (session.gpu().gpu() != nullptr) {
    outcome.summary.emplace_back(session.gpu().measuring() ? "They were measured just now." : "They are a recording.");
  }
  if (!outcome.failures.empty()) return outcome;  // A run that went wrong is no recording to show others.
  if (const auto kept = session.gpu().keepRecording()) outcome.summary.push_back("The recording is in " + *kept + ".");
  return outcome;
}

Outcome checkLesson(const Lesson& lesson, const Request& request) {
  const Json stored = readLesson(lesson, request.path);
  Settings settings = settle(lesson, request, settingsIn(stored, request.path));
  // No two measurements agree, but a recording can be held against the file that was made from it.
  if (settings.gpu == GpuUse::automatic) settings.gpu = GpuUse::off;
  Session session(lesson.name, std::move(settings));
  const Json fresh = compose(lesson, session);

  std::vector<std::string> ignored = lesson.timedPaths;
  ignored.insert(ignored.end(), {"seconds", "device.source"});
  Outcome outcome{{}, session.gpu().notes(), session.failures()};
  if (fingerprintIn(stored) != fingerprintIn(fresh)) {
    ignored.emplace_back("device");
    ignored.insert(ignored.end(), lesson.gpuPaths.begin(), lesson.gpuPaths.end());
    outcome.notes.push_back(request.path + " was made from other measurements, so its GPU figures were not checked");
  }
  std::vector<Difference> found = differences(stored, fresh, ignored);
  const auto passOver = [&](const char* what, const std::function<bool(const Difference&)>& applies) {
    const auto first = std::ranges::find_if(found, applies);
    if (first == found.end()) return;
    const std::string example = first->path, places = counted(std::erase_if(found, applies), "place");
    outcome.notes.push_back(fmt::format("{} {} in {}, such as {}", request.path, what, places, example));
  };
  passOver("lacks a key of a later release",
           [&](const Difference& one) { return one.isLaterKey(std::string(lesson.name)); });
  passOver("is worded otherwise", &Difference::isRewording);
  for (size_t index = 0; index < std::min(found.size(), differencesShown); ++index) {
    outcome.failures.push_back(fmt::format("{}: {}", request.path, found[index].text()));
  }
  outcome.summary.push_back(
      found.empty() ? fmt::format("{} agrees with a fresh run.", request.path)
                    : fmt::format("{} differs from a fresh run in {}.", request.path, counted(found.size(), "place")));
  return outcome;
}

}  // namespace wc::lessons
