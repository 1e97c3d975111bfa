#include "lessons/architecture/exam.hpp"

#include <utility>

#include <fmt/format.h>

namespace wc::lessons {

Exam::Exam(Workshop& workshop) : workshop_(workshop), gpu_(counts::loadGpuModel("exam")) {}

Observation Exam::run(const Experiment& experiment, Launch launch, const engine::RunOptions& options) {
  return observations_.emplace_back(observe(workshop_, experiment, std::move(launch), options));
}

Observation Exam::run(std::string name, const kernels::Probe& probe, const engine::RunOptions& options) {
  const auto check = [&](const Launch& launch) { return probe.check(launch.buffer("out").as<float>()); };
  return run({.name = std::move(name), .ptx = kernels::Probe::ptx(), .check = check}, probe.launch, options);
}

void Exam::write(const std::string& key, const Answer& answer) {
  report::Json agrees;
  if (!answer.counted.is_null()) {
    report::Json merged = answer.model;
    merged.update(answer.counted);
    agrees = merged == answer.model;
    workshop_.expect(agrees == true, fmt::format("in answer {} the model gives {} and the kernel counts {}", key,
                                                 answer.model.dump(), answer.counted.dump()));
  }
  answers_[key] = {{"question", answer.question},
                   {"answer", answer.text},
                   {"model", answer.model},
                   {"counted", answer.counted},
                   {"agrees", agrees}};
}

}  // namespace wc::lessons
