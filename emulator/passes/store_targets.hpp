// Which allocations a kernel's stores and atomics can reach, traced from its parameters and the module's variables.
// The answer errs only towards more: an address that was loaded from memory or passed to a function may be anything.
#pragma once

#include <cstdint>
#include <set>

#include "emulator/isa/operation.hpp"

namespace wc::passes {

struct StoreTargets {
  /// Eight bytes of a kernel parameter, which may or may not hold a pointer.
  struct ParameterWord {
    uint64_t parameter = 0;
    int64_t offset = 0;
    auto operator<=>(const ParameterWord&) const = default;  // NOLINT(modernize-use-nullptr): misreads <=> 0.
  };

  bool anywhere = false;
  std::set<ParameterWord> parameters;
  std::set<uint64_t> variables;  ///< Into Module::variables, of any space.

  /// Takes in one more function, before its registers are packed into slots.
  void trace(const isa::LoweredFunction& function);
};

}  // namespace wc::passes
