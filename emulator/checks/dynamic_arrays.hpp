// All `extern __shared__` arrays of a kernel start at one address. Naming that memory by several types is an idiom, so
// it is a finding only if bytes that were stored through one name are overwritten through another and then read through
// the first.
#pragma once

#include <vector>

#include "emulator/exec/observer.hpp"

namespace wc::checks {

class DynamicArrays {
 public:
  void clear() { bytes_.clear(); }
  /// For an access that is known to go through such an array.
  void check(const exec::LaunchView& launch, const exec::Access& access, FindingSet& findings);

 private:
  struct Byte {
    uint8_t writers = 0;  ///< A bit for each of `arrays_`.
    uint8_t lastWriter = 0;
  };

  std::vector<uint32_t> arrays_;  ///< Into Module::variables.
  std::vector<Byte> bytes_;
};

}  // namespace wc::checks
