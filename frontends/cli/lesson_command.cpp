// `warpcount lesson`: writes a lesson's file, or checks it.
#include <array>
#include <cstdio>
#include <memory>
#include <optional>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/errors.hpp"
#include "base/files.hpp"
#include "base/progress.hpp"
#include "frontends/cli/command.hpp"
#include "frontends/cli/common_options.hpp"
#include "lessons/lesson.hpp"
#include "report/page.hpp"

namespace wc::cli {
namespace {

constexpr const char* dataFolder = "data";
constexpr const char* recordingFolder = "data/recordings";

struct LessonChoices {
  std::span<const lessons::Lesson> chosen = std::span(lessons::allLessons()).first(1);

  std::optional<std::string> out, html;
  bool check = false;
  lessons::Request request;
};

std::vector<std::string_view> lessonNames() {
  std::vector<std::string_view> names;
  for (const lessons::Lesson& lesson : lessons::allLessons()) names.push_back(lesson.name);
  names.emplace_back("all");
  return names;
}

void chooseLessons(LessonChoices& choices, const std::string& name) {
  const std::span<const lessons::Lesson> known = lessons::allLessons();
  const size_t index = parseChoice(name, lessonNames());
  choices.chosen = index == known.size() ? known : known.subspan(index, 1);
}

std::string pathOfLesson(const LessonChoices& choices, std::string_view name) {
  if (!choices.out) return fmt::format("{}{}.json", isDirectory(dataFolder) ? "data/" : "", name);
  if (choices.chosen.size() == 1) return *choices.out;
  if (!isDirectory(*choices.out)) {
    throw InputError(fmt::format("--out: 'all' writes a file for each lesson, and '{}' is no folder", *choices.out));
  }
  return fmt::format("{}/{}.json", *choices.out, name);
}

void checkPage(const LessonChoices& choices) {
  if (choices.check) throw InputError("--html: --check writes nothing, so it writes no page");
  for (const lessons::Lesson& lesson : choices.chosen) {
    if (!isSameFile(*choices.html, pathOfLesson(choices, lesson.name))) continue;
    throw InputError(fmt::format("'{}' would be written twice", *choices.html));
  }
  checkOutputs({*choices.html});
}

int runLessons(const LessonChoices& choices) {
  if (choices.html) checkPage(choices);
  int status = fine;
  std::vector<report::LessonFile> written;
  written.reserve(choices.chosen.size());
  for (const lessons::Lesson& lesson : choices.chosen) {
    ProgressLine progress;
    lessons::Request request = choices.request;
    request.path = pathOfLesson(choices, lesson.name);
    if (!choices.check) checkOutputs({request.path});
    if (isDirectory(recordingFolder)) request.settings.recordingFolder = recordingFolder;
    request.settings.progress = [&](std::string_view activity, double fraction) { progress.show(activity, fraction); };

    lessons::Outcome outcome = choices.check ? checkLesson(lesson, request) : writeLesson(lesson, request);
    progress.clear();
    if (!choices.check && !choices.out && !isDirectory(dataFolder)) {
      outcome.summary.emplace_back("There is no data/ folder here, so the file is in the current folder.");
    }
    for (const std::string& note : outcome.notes) fmt::print(stderr, "note: {}\n", note);
    for (const std::string& failure : outcome.failures) fmt::print(stderr, "warpcount: {}\n", failure);
    // The lesson itself may have gone to stdout.
    fmt::print(request.path == "/dev/stdout" ? stderr : stdout, "{}\n", fmt::join(outcome.summary, " "));
    if (!outcome.failures.empty()) status = failed;
    written.push_back({std::string(lesson.name), std::move(outcome.text)});
  }
  if (choices.html) writeFile(*choices.html, report::lessonsPage(written));
  return status;
}

}  // namespace

Command lessonCommand() {
  const auto choices = std::make_shared<LessonChoices>();
  const auto takeName = [choices](const std::string& name) { chooseLessons(*choices, name); };
  const auto takeOut = [choices](const std::string& path) {
    if (path.empty()) throw InputError("the path is empty");
    choices->out = path == "-" ? "/dev/stdout" : path;
  };
  const auto takeSizes = [choices](const std::string& list) {
    const lessons::Lesson& lesson = choices->chosen.front();
    if (lesson.defaultSizes.empty()) throw InputError(fmt::format("the {} lesson has no sizes to choose", lesson.name));
    const std::vector<uint64_t> sizes = parseWholeList(list, 1, lesson.largestSize);
    choices->request.settings.sizes.assign(sizes.begin(), sizes.end());
  };

  const auto takeDevice = [choices](const std::string& use) {
    constexpr std::array<std::string_view, 3> uses = {"auto", "off", "require"};
    choices->request.settings.gpu = static_cast<lessons::GpuUse>(parseChoice(use, uses));
  };

  return {
      .name = "lesson",
      .summary = "Run a lesson's kernels and write what they did as JSON",
      .examples = {"warpcount lesson", "warpcount lesson tiling --sizes 64,100 --out small.json",
                   "warpcount lesson --check"},
      .options = {{"NAME", "", fmt::format("One of {} (default: tiling)", fmt::join(lessonNames(), ", ")), takeName},
                  {"--out", "FILE", "Where to write; for `all`, a folder (default: data/NAME.json)", takeOut},
                  htmlOption(choices->html),
                  {"--sizes", "N,N...", "The sizes to run, in place of the lesson's own", takeSizes},
                  seedOption(choices->request.seed),
                  {"--device", "USE", "auto: measure on a GPU if there is one; off: show the recording; require",
                   takeDevice},
                  threadsOption(choices->request.settings.threads),
                  {"--check", "", "Write nothing, and fail if the file differs from a fresh run",
                   sets(choices->check)}},
      .run = [choices] { return runLessons(*choices); }};
}

}  // namespace wc::cli
