// A listed launch as the models see it, beside what GPUs did.
#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "counts/estimate.hpp"
#include "tests/prediction/launches/launches.hpp"

namespace wc::test {

struct Judged {
  std::string name, family;
  Estimate estimate;
  double scale = 1;         ///< The grid's workgroups for each one that was emulated.
  double microseconds = 0;  ///< Measured.
  TableRow counters;        ///< Empty if the GPU gave none.

  double ratio() const { return estimate.prediction.microseconds / microseconds; }
  double counter(const std::string& key) const { return std::stod(counters.at(key)); }
};

/// Emulates each launch of a table ("first") once, and gives them for each of the GPU models ("h100") whose GPU
/// has timed them.
std::map<std::string, std::vector<Judged>> judge(const std::string& table, std::span<const std::string> gpus,
                                                 const std::string& ptxFolder);

}  // namespace wc::test
