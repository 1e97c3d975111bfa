// The device as a Python script has it: with the script's names for kernels and memory, and a clock of predicted time.
#pragma once

#include <map>
#include <set>

#include "frontends/cudart/runtime.hpp"
#include "frontends/python/native/calls.hpp"

namespace wc::python {

/// The line of the script that this thread is at, and what it calls there.
struct Caller {
  SourceLine source;
  std::string call;
};

Caller& callerOfThread();

/// Its members need the runtime's lock.
class Script final : public cudart::Guest {
 public:
  explicit Script(cudart::Runtime& runtime) : runtime_(runtime) {}

  /// Does the work with the runtime locked.
  static int serve(cudart::Needs needs, const std::function<void(Script&, cudart::Runtime&)>& work);

  void loaded(engine::Kernel& kernel) override;
  void willLaunch(const engine::command::Launch& launch) override;
  void willRun(const engine::Command& command) override;
  bool hears(engine::Notice& notice) override;
  std::vector<FindingSite> caller() const override;
  std::chrono::steady_clock::time_point now() const override;
  std::string located(const char* source) const override;

  /// For the next kernel of that entry that is loaded.
  void expect(const Json& description) { expected_[description.at("entry")] = description; }
  void speak(engine::Dialect dialect);
  /// Moves the clock on, for work that is not emulated: the time of a launch, and that of the slower of two roofs.
  void spend(double bytes, double flops, double peakGflops);
  /// The findings and refusals since it was last called.
  Json takeNews();

  double microseconds = 0;  ///< The clock.
  int recorders = 0;
  std::vector<engine::LaunchResult> recorded;
  void (*locate)(const char* source, char* directive, size_t room) = nullptr;

 private:
  struct Parameter {
    std::string name;  ///< Empty for one that holds no pointer.
    uint32_t elementBytes = 1;
  };

  const std::vector<Parameter>& parametersOf(const engine::Kernel& kernel);
  void nameArguments(const engine::command::Launch& launch);
  void launched(engine::LaunchResult& result);
  void mistaken(Finding& finding);
  void tell(std::vector<Finding> findings, engine::Dialect dialect);
  void tell(Json news);

  cudart::Runtime& runtime_;
  std::map<std::string, Json> expected_;
  std::map<const engine::Kernel*, std::vector<Parameter>> parameters_;
  engine::Dialect dialect_ = engine::Dialect::cuda;
  Json news_ = Json::array();
  bool predictedAll_ = true;
  std::set<bool> toldOfTimes_;
};

}  // namespace wc::python
