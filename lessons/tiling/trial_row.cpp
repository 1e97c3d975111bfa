#include "lessons/tiling/trial_row.hpp"

#include <fmt/format.h>

#include "lessons/figures.hpp"
#include "lessons/score.hpp"

namespace wc::lessons {

report::Json checkerJson(const Trial& trial) {
  return {{"ok", flag(trial.passed())},
          {"mismatches", figure(trial.checked("mismatches"))},
          {"rowsChecked", figure(trial.checked("rowsChecked"))}};
}

report::Json evidenceJson(const Trial& trial) {
  const std::string why = trial.evidence.whyBuildsDiffer();
  report::Json json = checkerJson(trial);
  json.update({{"sameBitsAsEmulator", flag(trial.sameBits)},
               {"matchesClosedForm", flag(trial.evidence.matchesClosedForm())},
               {"matchesCounters", flag(trial.evidence.matchesCounters())},
               {"whyBuildsDiffer", why.empty() ? report::Json() : report::Json(why)},
               {"counts", trial.evidence.countsJson()}});
  return json;
}

std::string agreementVerdict(const std::vector<const Trial*>& trials) {
  Score bits, counters;
  std::string missing;
  for (const Trial* trial : trials) {
    bits.add(trial->sameBits);
    counters.add(trial->evidence.matchesCounters());
    if (trial->onGpu() && missing.empty()) missing = trial->evidence.measurement->countersMissing;
  }
  const std::string verdict =
      fmt::format("{} of {} results that can be compared have the emulator's bits. ", bits.held, bits.asked);
  if (counters.asked == 0) return verdict + fmt::format("No counters were read: {}.", missing);
  return verdict + fmt::format("In {} of {} launches every counter of the -O0 build equals the emulator's count.",
                               counters.held, counters.asked);
}

}  // namespace wc::lessons
