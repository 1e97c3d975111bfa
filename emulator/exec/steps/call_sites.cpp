#include "emulator/exec/steps/call_sites.hpp"

#include <utility>

namespace wc::exec {
namespace {

constexpr uint32_t bankCount = 64, sitesPerBank = 8;

using StepIterator = const std::unique_ptr<Step>*;

/// Returns whether there are more steps.
template <size_t site, size_t end>
[[gnu::always_inline]] inline bool runSites(Context& context, StepIterator& next, StepIterator last) {
  (*next)->announceAndRun(context);
  keepApart<site>();
  if (++next == last) return false;
  if constexpr (site + 1 < end) return runSites<site + 1, end>(context, next, last);
  return true;
}

/// Finds the bank by halving, since a CPU guesses plain branches from their history.
template <size_t first, size_t count>
[[gnu::always_inline]] inline bool runBank(uint32_t bank, Context& context, StepIterator& next, StepIterator last) {
  if constexpr (count == 1) {
    return runSites<first * sitesPerBank, (first + 1) * sitesPerBank>(context, next, last);
  } else {
    if (bank < first + count / 2) return runBank<first, count / 2>(bank, context, next, last);
    return runBank<first + count / 2, count / 2>(bank, context, next, last);
  }
}

}  // namespace

StepList::StepList(Context& context, std::vector<std::unique_ptr<Step>> steps)
    : steps_(std::move(steps)), firstBank_(context.nextBank % bankCount) {
  context.nextBank += (steps_.size() + sitesPerBank - 1) / sitesPerBank;
}

[[gnu::noinline]] void StepList::run(Context& context) const {
  StepIterator next = steps_.data(), last = next + steps_.size();
  for (uint32_t bank = firstBank_; runBank<0, bankCount>(bank, context, next, last);) bank = (bank + 1) % bankCount;
}

void StepList::flush(Context& context) const {
  for (const std::unique_ptr<Step>& step : steps_) step->flush(context);
}

}  // namespace wc::exec
