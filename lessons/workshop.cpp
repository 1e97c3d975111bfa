#include "lessons/workshop.hpp"

#include <utility>

#include <fmt/format.h>

#include "base/errors.hpp"
#include "report/finding_wording.hpp"

namespace wc::lessons {

Workshop::Workshop(std::string_view lesson, Settings chosen) : settings_(std::move(chosen)), gpu_(lesson, settings_) {}

void Workshop::step(std::string activity, double work) {
  finishedWork_ += std::exchange(stepWork_, work);
  activity_ = std::move(activity);
  report(0);
}

void Workshop::report(double fractionOfStep) const {
  if (settings_.progress) settings_.progress(activity_, (finishedWork_ + fractionOfStep * stepWork_) / plannedWork_);
}

engine::LaunchResult Workshop::emulate(const Ptx& ptx, Launch& launch, engine::RunOptions options) {
  std::shared_ptr<const ptx::Module>& module = modules_[ptx.name];
  if (module == nullptr) module = std::make_shared<const ptx::Module>(ptx::parse(ptx));

  options.checks = false;
  if (options.emulation.threads == 0) options.emulation.threads = settings_.threads;
  options.emulation.progress = [this](uint64_t done, uint64_t count) {
    report(static_cast<double>(done) / static_cast<double>(count));
  };
  engine::LaunchResult result = engine::runLaunch(module, launch, options);
  if (hasError(result.findings)) {
    throw Error(
        fmt::format("the lesson's kernel {} faulted: {}", result.kernel, report::messageOf(result.findings.front())));
  }
  return result;
}

void Workshop::expect(bool holds, const std::string& otherwise) {
  if (!holds) failures_.push_back(otherwise);
}

}  // namespace wc::lessons
