// The answer sheet of the architecture lesson, and the topics that fill it in.
#pragma once

#include <string>

#include <nlohmann/json.hpp>

#include "counts/gpus/gpu_model.hpp"
#include "kernels/probes.hpp"
#include "lessons/experiment.hpp"

namespace wc::lessons {

struct Answer {
  std::string question;
  std::string text;
  report::Json model;    ///< Figures worked out from what the question gives.
  report::Json counted;  ///< Those that a kernel can show, under the same keys; null if none can.
};

class Exam {
 public:
  explicit Exam(Workshop& workshop);

  const counts::GpuModel& gpu() const { return gpu_; }
  uint32_t seed() const { return workshop_.settings().seed; }

  Observation run(const Experiment& experiment, Launch launch, const engine::RunOptions& options = {});
  Observation run(std::string name, const kernels::Probe& probe, const engine::RunOptions& options = {});

  /// Notes in the workshop if a counted figure is not the model's.
  void write(const std::string& key, const Answer& answer);

  const report::Json& answers() const { return answers_; }
  const Observations& observations() const { return observations_; }

 private:
  Workshop& workshop_;
  counts::GpuModel gpu_;
  report::Json answers_ = report::Json::object();
  Observations observations_;
};

void answerOccupancy(Exam& exam);
void answerCoalescing(Exam& exam);
void answerDivergence(Exam& exam);
void answerBanks(Exam& exam);
void answerTensorCores(Exam& exam);

}  // namespace wc::lessons
