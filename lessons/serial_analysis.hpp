// An analysis that watches a few workgroups on one worker, and so can be its own observer.
#pragma once

#include "engine/run.hpp"

namespace wc::lessons {

class SerialAnalysis : public exec::Analysis, protected exec::Observer {
 public:
  explicit SerialAnalysis(exec::Interests interests) : interests_(interests) {}

  /// `options`, changed so that only those workgroups run, and this analysis watches them.
  engine::RunOptions watching(exec::WorkgroupRange workgroups, engine::RunOptions options = {}) {
    options.emulation.workgroups = workgroups;
    options.emulation.threads = 1;
    options.analyses = {this};
    return options;
  }

 private:
  exec::Interests interests() const final { return interests_; }
  exec::Observer& addObserver() final { return *this; }

  exec::Interests interests_;
};

}  // namespace wc::lessons
