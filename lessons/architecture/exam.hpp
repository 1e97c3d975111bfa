// The answer sheet of the architecture lesson, and the topics that fill it in.
#pragma once

#include <string>

#include "counts/gpus/gpu_model.hpp"
#include "kernels/probes.hpp"
#include "lessons/session.hpp"

namespace wc::lessons {

inline constexpr Prose examProse{"architecture"};

struct Answer {
  std::string wording;  ///< Its prose is WORDING.question and WORDING.answer.
  Json given;           ///< What that prose needs beside the model's figures.
  Json model;           ///< Figures worked out from what the question gives.
  Json counted;         ///< Those that a kernel can show, under the same keys; null if none can.
};

struct Exam {
  Session& session;
  counts::GpuModel gpu = counts::loadGpuModel("exam");
  Json answers;
  KernelRuns runs;
  PassCount agreeing;

  KernelRun run(std::string name, const kernels::Probe& probe, const engine::RunOptions& options = {});
  /// A counted figure that is not the model's is a failure.
  void write(const std::string& key, const Answer& answer);
};

void answerOccupancy(Exam& exam);
void answerCoalescing(Exam& exam);
void answerDivergence(Exam& exam);
void answerBanks(Exam& exam);
void answerTensorCores(Exam& exam);

}  // namespace wc::lessons
