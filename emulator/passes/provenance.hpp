// What addresses point into, traced from parameters, variables and stack frames. An address that was loaded from memory
// or passed to a function may be anything.
#pragma once

#include <cstdint>
#include <set>

#include "emulator/isa/operation.hpp"

namespace wc::passes {

/// Fills in Address::dynamicArray, if the function uses several, and Address::local.
void annotateAddresses(const ptx::Module& module, isa::LoweredFunction& function);

/// The allocations that some accesses can reach. It errs only towards more.
struct Targets {
  /// Eight bytes of a kernel parameter, which may or may not hold a pointer.
  struct ParameterWord {
    uint64_t parameter = 0;
    int64_t offset = 0;
    auto operator<=>(const ParameterWord&) const = default;  // NOLINT(modernize-use-nullptr): misreads <=> 0.
  };

  bool anywhere = false;
  std::set<uint64_t> tensorMaps;  ///< Parameters that hold the maps through which it stores.
  std::set<ParameterWord> parameters;
  std::set<uint64_t> variables;  ///< Into Module::variables, of any space.
};

struct AccessTargets {
  Targets ofWrites;
  /// Of the accesses that can race with an atomic: plain ones, volatile stores, and those of workgroup scope.
  Targets ofPlainAccesses;

  /// Takes in one more function, before its registers are packed into slots.
  void trace(const isa::LoweredFunction& function);
};

}  // namespace wc::passes
