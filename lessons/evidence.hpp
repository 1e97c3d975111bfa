// A launch's counts as up to three witnesses give them: the emulator, the closed form, and a GPU's counters.
#pragma once

#include <optional>
#include <string>

#include "counts/closed_forms.hpp"
#include "counts/counts.hpp"
#include "cuda_backend/measurement.hpp"
#include "report/result_json.hpp"

namespace wc::lessons {

struct Evidence {
  std::optional<counts::Counts> emulated;
  std::optional<counts::ClosedForm> closedForm;
  const cuda::Measurement* measurement = nullptr;

  /// Each is empty if one of its two witnesses is.
  std::optional<bool> matchesClosedForm() const;
  std::optional<bool> matchesCounters() const;

  std::optional<double> medianMs() const;
  /// Why the normal build's counters differ from those of -O0; empty if they do not.
  std::string whyBuildsDiffer() const;

  /// The `counts` of a row: under each key that a witness can speak to, what each of them says.
  report::Json countsJson() const;
};

}  // namespace wc::lessons
