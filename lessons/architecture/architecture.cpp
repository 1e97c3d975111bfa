#include "lessons/architecture/architecture.hpp"

#include <fmt/format.h>

#include "kernels/sources.hpp"
#include "lessons/architecture/exam.hpp"

namespace wc::lessons {
namespace {

std::string examVerdict(const report::Json& answers) {
  size_t counted = 0, agreeing = 0;
  for (const report::Json& answer : answers) {
    counted += answer.at("agrees").is_null() ? 0 : 1;
    agreeing += answer.at("agrees") == true ? 1 : 0;
  }
  return fmt::format("A kernel can show {} of the {} answers, and in {} of those it counts what the model says.",
                     counted, answers.size(), agreeing);
}

report::Json composeArchitecture(Workshop& workshop) {
  constexpr double launches = 17;
  workshop.plan(launches);
  Exam exam(workshop);
  for (const auto topic : {answerOccupancy, answerCoalescing, answerDivergence, answerBanks, answerTensorCores}) {
    topic(exam);
  }

  report::Json file =
      openingOf("probes",
                "Five exam topics on GPU architecture. In each of `answers`, `model` is worked out from the "
                "question, and `counted` has those of its figures that a kernel can show.");
  const kernels::KernelSource tensor = kernels::builtInSource("tensor_product");
  file["tensorSourceSha256"] = tensor.sha256;
  file["tensorSourceFile"] = tensor.path;
  file["gpuModel"] = exam.gpu().name;
  file["answers"] = exam.answers();
  file["verdict"] = examVerdict(exam.answers());
  file["counts"] = {{"about", "The launches behind `counted`. Each output is held against the exact result."},
                    {"rows", rowsOf(exam.observations(), &Observation::countsRow)}};
  file["device"] = deviceBlock(workshop.gpu(), exam.observations(), {}, {});
  return file;
}

}  // namespace

Lesson architectureLesson() { return {.name = "architecture", .compose = composeArchitecture}; }

}  // namespace wc::lessons
