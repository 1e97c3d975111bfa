// Which instructions of one function write and read each of its PTX registers, and where its branches go.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "emulator/exec/observer.hpp"
#include "emulator/isa/effects.hpp"
#include "emulator/isa/instruction_class.hpp"

namespace wc::counts {

using ClassKind = isa::InstructionClass::Kind;

/// Instructions are numbered as in the function.
struct DataFlow {
  struct Node {
    const ptx::Instruction* syntax = nullptr;
    isa::InstructionClass what;
    std::vector<uint32_t> reads, writes;
    uint32_t target = ptx::none;  ///< Of a branch.
    uint32_t entries = 0;         ///< How many branches lead here.
    /// Of all its operations together. An address is that of the first.
    isa::Effects effects;
    const isa::Transfer* transfer = nullptr;  ///< Set if it is just one load or store.
    const isa::Fence* copyWait = nullptr;     ///< Set if it waits for cp.async.

    bool isGuarded() const { return syntax->guard != ptx::none; }
    /// The register of an operand, or `none`.
    uint32_t registerAt(size_t operand) const;
    bool hasNumberAt(size_t operand) const;
  };

  struct Uses {
    std::vector<uint32_t> writers, readers;
    uint32_t bytes = 0;
  };

  DataFlow(const ptx::Function& function, std::span<const exec::InstructionInfo> instructions);

  /// The one instruction that writes the register, or `none`.
  uint32_t writerOf(uint32_t reg) const;
  /// Those that read its one result. Empty if another instruction writes that register too.
  std::span<const uint32_t> readersOf(uint32_t instruction) const;

  std::vector<Node> nodes;
  std::vector<Uses> registers;
};

}  // namespace wc::counts
