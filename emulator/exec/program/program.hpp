// A kernel and every function that it may call, decoded once. Launches and workers share it and never change it.
#pragma once

#include <any>
#include <cstdint>
#include <exception>
#include <map>
#include <vector>

#include "emulator/exec/observer.hpp"
#include "emulator/passes/pipeline.hpp"
#include "emulator/passes/provenance.hpp"
#include "emulator/passes/slots.hpp"

namespace wc::exec {

/// The functions that a GPU's driver supplies.
enum class SystemCall : uint8_t { none, print, assertFail, allocate, free };

struct DecodedFunction {
  const ptx::Function* syntax = nullptr;
  SystemCall systemCall = SystemCall::none;
  /// Set if the function cannot run, but only a call through a pointer might reach it.
  std::exception_ptr refusal;

  std::vector<isa::Operation> lowered;  ///< What InstructionInfo points into.
  std::vector<passes::BasicBlock> blocks;
  std::vector<isa::Operation> invariants;
  std::vector<isa::RegisterInfo> slots;
  uint32_t firstInstruction = 0;  ///< Into Program::instructions.
  std::vector<bool> inToolkit;    ///< For each instruction: see Attribution.
  bool isToolkitCall = false;     ///< See passes::Function.
  bool hasToolkitCode = false;

  using StackVariable = FunctionEntry::Range;
  std::vector<StackVariable> locals;
  std::vector<StackVariable> variables;       ///< Those of `locals` that start undefined.
  std::vector<uint32_t> parameters, results;  ///< Into `locals`.
  uint32_t stackBytes = 0, stackAlignment = 16;
};

struct Program {
  const ptx::Module* module = nullptr;
  uint32_t kernel = 0;
  std::map<uint32_t, DecodedFunction> functions;  ///< By their index in the module.
  std::vector<InstructionInfo> instructions;
  std::vector<LineInfo> lines;

  std::vector<uint32_t> parameterOffsets;
  uint32_t parameterBytes = 0;

  /// Ascending. The last is dynamic shared memory, which has no size until a launch gives it one.
  std::vector<Region> sharedVariables;
  std::map<uint64_t, uint64_t> sharedAddresses;  ///< By the variable's index in the module.
  uint64_t staticSharedBytes = 0;

  /// A workgroup may wait for another, or learn something that depends on their order.
  bool signals = false;
  bool listens = false;             ///< It can learn that. One that only fences can tell the host, but no workgroup.
  bool onlyTakesTickets = true;     ///< It learns that from relaxed atomics alone.
  bool releases = false;            ///< See LaunchView.
  bool usesWorkgroupScope = false;  ///< In a fence, or in an access that may be to global memory.
  bool usesHeap = false;
  bool hasBulkAccesses = false;
  bool needsClusterState = false;  ///< It has an mbarrier or a cluster's barrier.
  passes::AccessTargets targets;
  std::map<uint32_t, LaneMask> loadUsers;  ///< See spare_lanes.hpp. Only a kernel that fixes its block has any.

  /// What an analysis has worked out from the code alone, kept for the next launch. Only beginLaunch may set it.
  mutable std::any analysed;
};

/// Throws InputError if the kernel needs anything that we lack.
Program decodeKernel(const ptx::Module& module, uint32_t kernel, const isa::LoweringOptions& options,
                     const passes::Dump& dump = {});

}  // namespace wc::exec
