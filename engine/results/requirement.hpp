// A condition on a count, as --require takes it: "globalLoads<=4096".
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "counts/counts.hpp"

namespace wc::engine {

struct Requirement {
  const counts::Metric* metric = nullptr;
  std::string_view relation;  ///< One of < <= == != >= >
  uint64_t bound = 0;

  /// Throws InputError.
  static Requirement parse(std::string_view text);

  uint64_t actual(const counts::Counts& counts) const { return counts.*metric->member; }
  bool isMetBy(const counts::Counts& counts) const;
  std::string text() const;
};

}  // namespace wc::engine
