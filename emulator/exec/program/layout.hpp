// Where variables, parameters and functions lie, as a kernel sees them.
#pragma once

#include <cstdint>
#include <string>

#include "emulator/exec/region.hpp"
#include "emulator/ptx/module.hpp"

namespace wc::exec {

constexpr uint64_t alignUp(uint64_t value, uint64_t alignment) {
  return (value + alignment - 1) / alignment * alignment;
}

/// The address of the `index`th shared or constant variable, which a GPU would put at `offset`. The gap is as large
/// as a GPU's whole shared memory, so no overrun reaches a neighbour, and it keeps banks and alignment as they are.
constexpr uint64_t guardedAddress(uint64_t index, uint64_t offset) { return (index + 1) * 256 * 1024 + offset; }

/// More would not fit in a 32-bit address with their gaps.
inline constexpr size_t maxGuardedVariables = 16000;

/// A function pointer is a token that no memory answers to.
constexpr uint64_t addressOfFunction(uint32_t function) { return (uint64_t{function} + 1) * 16; }

inline constexpr uint64_t firstParameterAddress = 256;

/// A thread's limit on a GPU too.
inline constexpr uint64_t maxStackBytes = 512 * 1024;

/// The variable as its source names it: `tile` for `_ZZ6kernelPfE4tile`.
std::string sourceNameOf(const ptx::Variable& variable);

}  // namespace wc::exec
