// An interpreter calls through one pointer after another from the same place, and many CPUs, above all in virtual
// machines, guess only that such a call goes where it went last time. A wrong guess costs more than most steps do. So
// steps are called from many copies of the same code, each of which meets the same step again and again.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "emulator/exec/steps/step.hpp"

namespace wc::exec {

/// Keeps the compiler from merging the copies of some code.
template <size_t copy>
[[gnu::always_inline]] inline void keepApart() {
  asm volatile("" : : "i"(copy));
}

/// Steps that run one after the other.
class StepList {
 public:
  StepList() = default;
  /// Takes the next of the worker's call sites.
  StepList(Context& context, std::vector<std::unique_ptr<Step>> steps);

  bool empty() const { return steps_.empty(); }
  /// For a list that is not empty.
  void run(Context& context) const;
  void flush(Context& context) const;

 private:
  std::vector<std::unique_ptr<Step>> steps_;
  uint32_t firstBank_ = 0;
};

}  // namespace wc::exec
