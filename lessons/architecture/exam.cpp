// The architecture lesson: five exam topics, each answered by a model and, where one can show it, by a kernel.
#include "lessons/architecture/exam.hpp"

#include <utility>

#include "kernels/built_in.hpp"
#include "lessons/kernel_run.hpp"
#include "lessons/lesson.hpp"

namespace wc::lessons {
namespace {

Json composeArchitecture(Session& session) {
  constexpr double launches = 17;
  session.plan(launches);
  Exam exam{session};
  for (const auto topic : {answerOccupancy, answerCoalescing, answerDivergence, answerBanks, answerTensorCores}) {
    topic(exam);
  }

  const kernels::KernelSource tensor = kernels::builtInSource("tensor_product");
  const Json marks = {
      {"answers", exam.answers.size()}, {"counted", exam.agreeing.total}, {"agreeing", exam.agreeing.passed}};
  return {{"tensorSourceSha256", tensor.sha256},
          {"tensorSourceFile", tensor.path},
          {"gpuModel", exam.gpu.name},
          {"answers", exam.answers},
          {"verdict", examProse("verdict", marks)},
          {"counts", {{"about", examProse("counts.about")}, {"rows", listOf(exam.runs, launchRow)}}},
          {"device", deviceSummary(session.gpu(), exam.runs, {}, {})}};
}

}  // namespace

KernelRun Exam::run(std::string name, const kernels::Probe& probe, const engine::RunOptions& options) {
  const auto check = [&](const Launch& done) { return probe.check(done.buffer("out").as<float>()); };
  return runs.emplace_back(session.run({std::move(name), kernels::Probe::ptx(), probe.launch, check}, options));
}

void Exam::write(const std::string& key, const Answer& answer) {
  const Json model = withFigures(answer.model), counted = withFigures(answer.counted);
  const std::optional<bool> agrees = counted.is_null() ? std::nullopt : std::optional(merged(model, counted) == model);
  agreeing.add(agrees);
  session.expect(agrees != false, "failure.answer",
                 {{"key", key}, {"model", model.dump()}, {"counted", counted.dump()}});

  const Json values = merged(answer.given, answer.model);
  answers[key] = {{"question", examProse(answer.wording + ".question", values)},
                  {"answer", examProse(answer.wording + ".answer", values)},
                  {"model", model},
                  {"counted", counted},
                  {"agrees", orNull(agrees)}};
}

Lesson architectureLesson() { return {.name = "architecture", .kernelFile = "probes", .compose = composeArchitecture}; }

}  // namespace wc::lessons
