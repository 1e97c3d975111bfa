// How often each register is read and written, and which are written once for all their readers.
#pragma once

#include <cstdint>
#include <vector>

#include "emulator/passes/ir.hpp"

namespace wc::passes {

/// How many operands name each register as a source.
std::vector<uint32_t> countReads(const Function& function);

/// The registers that never hold anything but one value when they are read: those that nothing writes, and those whose
/// only write lies on every path to every read. The blocks must have been laid out.
std::vector<bool> findSingleValued(const Function& function);

}  // namespace wc::passes
