#include "emulator/exec/program/program.hpp"

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "base/errors.hpp"
#include "emulator/exec/program/layout.hpp"
#include "emulator/exec/program/refusals.hpp"
#include "emulator/exec/program/source_lines.hpp"
#include "emulator/exec/program/spare_lanes.hpp"
#include "emulator/isa/effects.hpp"

namespace wc::exec {
namespace {

SystemCall systemCallFor(const ptx::Function& function) {
  const size_t parameters = function.parameters.size();
  if (function.name == "vprintf" && parameters == 2) return SystemCall::print;
  if (function.name == "__assertfail" && parameters == 5) return SystemCall::assertFail;
  if (function.name == "malloc" && parameters == 1) return SystemCall::allocate;
  if (function.name == "free" && parameters == 1) return SystemCall::free;
  return SystemCall::none;
}

bool usesMbarrier(const isa::Operation& operation) {
  const auto* atomic = std::get_if<isa::Atomic>(&operation.action);
  const auto* transfer = std::get_if<isa::Transfer>(&operation.action);
  return (atomic != nullptr && atomic->kind == isa::AtomicKind::arrive) ||
         (transfer != nullptr && transfer->testsMbarrier);
}

bool usesClusterBarrier(const isa::Operation& operation) {
  const auto* fence = std::get_if<isa::Fence>(&operation.action);
  return fence != nullptr &&
         (fence->kind == isa::Fence::Kind::clusterArrive || fence->kind == isa::Fence::Kind::clusterWait);
}

bool accessesInBulk(const isa::Operation& operation) {
  return std::holds_alternative<isa::BulkCopy>(operation.action) ||
         std::holds_alternative<isa::WarpgroupProduct>(operation.action);
}

bool canSignal(const isa::Operation& operation) {
  const isa::Effects effects = isa::effectsOf(operation);
  if (effects.fences) return effects.scope != isa::Scope::workgroup && effects.scope != isa::Scope::cluster;
  // An mbarrier lies in shared memory, even where its address is generic.
  return !usesMbarrier(operation) && effects.observes && effects.order != isa::Order::weak &&
         effects.mayRead(Space::global);
}

bool takesTicket(const isa::Operation& operation) {
  const auto* atomic = std::get_if<isa::Atomic>(&operation.action);
  return atomic != nullptr && atomic->order == isa::Order::relaxed;
}

bool releasesBeyondWorkgroup(const isa::Operation& operation) {
  const isa::Effects effects = isa::effectsOf(operation);
  return effects.order >= isa::Order::release && effects.scope != isa::Scope::workgroup;
}

bool hasWorkgroupScope(const isa::Operation& operation) {
  const isa::Effects effects = isa::effectsOf(operation);
  if (effects.scope != isa::Scope::workgroup || usesMbarrier(operation)) return false;
  return effects.fences || effects.mayRead(Space::global) || effects.mayWrite(Space::global);
}

class KernelDecoder {
 public:
  KernelDecoder(const ptx::Module& module, uint32_t kernel, const isa::LoweringOptions& options,
                const passes::Dump& dump)
      : module_(module), options_(options), dump_(dump), program_{.module = &module, .kernel = kernel} {}

  Program decode() {
    try {
      decodeWithCallees(program_.kernel);
    } catch (const InputError& error) {
      throw InputError(error.what() + listRefusals(module_, module_.functions[program_.kernel]));
    }
    if (callsThroughPointer_) {
      for (const uint32_t target : isa::functionsWithAddressTaken(module_)) pending_.push_back(target);
      while (!pending_.empty()) decodeOrDefer(takePending());
    }
    layOutParameters();
    layOutSharedMemory();
    findSyncAhead();
    findSharedUse();
    return std::move(program_);
  }

 private:
  uint32_t takePending() {
    const uint32_t index = pending_.back();
    pending_.pop_back();
    return index;
  }

  void decodeWithCallees(uint32_t index) {
    decodeFunction(index);
    while (!pending_.empty()) decodeFunction(takePending());
  }

  void decodeOrDefer(uint32_t index) {
    try {
      decodeFunction(index);
    } catch (const InputError&) {
      program_.functions[index].refusal = std::current_exception();
    }
  }

  void decodeFunction(uint32_t index) {
    const auto [entry, isNew] = program_.functions.try_emplace(index);
    if (!isNew) return;
    DecodedFunction& function = entry->second;
    const ptx::Function& syntax = module_.functions[index];
    function.syntax = &syntax;
    if (!syntax.isDefined) return bindSystemCall(function);

    isa::LoweredFunction lowered = isa::lower(module_, syntax, options_);
    describeInstructions(function, lowered);
    layOutStack(function, lowered);
    if (index == program_.kernel && syntax.requiredThreads)
      program_.loadUsers = findLoadUsers(lowered, *syntax.requiredThreads);

    passes::annotateAddresses(module_, lowered);
    program_.targets.trace(lowered);
    function.isToolkitCall = index != program_.kernel && !function.inToolkit.empty() && function.inToolkit.front();
    passes::Function optimized = passes::runPasses(module_, syntax, lowered, dump_, function.isToolkitCall);
    function.blocks = std::move(optimized.blocks);
    function.invariants = std::move(optimized.invariants);
    function.slots = std::move(optimized.registers);
    keepOperations(function, std::move(lowered.operations));
    noteNeeds(function);
  }

  void bindSystemCall(DecodedFunction& function) {
    function.systemCall = systemCallFor(*function.syntax);
    if (function.systemCall == SystemCall::none) {
      ptx::refuse(module_.source, function.syntax->position,
                  fmt::format("the kernel calls '{}', which is not defined in this PTX and which the emulator does "
                              "not supply",
                              function.syntax->name));
    }
    // The heap's addresses depend on who asks first.
    if (function.systemCall == SystemCall::allocate || function.systemCall == SystemCall::free) {
      program_.signals = program_.listens = program_.usesHeap = true;
      program_.onlyTakesTickets = false;
    }
  }

  void describeInstructions(DecodedFunction& function, const isa::LoweredFunction& lowered) {
    function.firstInstruction = static_cast<uint32_t>(program_.instructions.size());
    std::vector<Attribution> attributions = attributeInstructions(module_, *function.syntax);
    for (size_t index = 0; index < attributions.size(); ++index) {
      Attribution& attribution = attributions[index];
      const auto [line, isNew] = lineNumbers_.try_emplace(attribution.source, program_.lines.size());
      if (isNew) program_.lines.push_back({attribution.source, isToolkitHeader(attribution.source.file)});
      program_.instructions.push_back({&function.syntax->instructions[index],
                                       lowered.work[index],
                                       {},
                                       std::move(attribution.source),
                                       line->second});
      function.inToolkit.push_back(attributions[index].inToolkit);
      function.hasToolkitCode |= attributions[index].inToolkit;
    }
  }

  void keepOperations(DecodedFunction& function, std::vector<isa::Operation> operations) {
    function.lowered = std::move(operations);
    for (const isa::Operation& operation : function.lowered) {
      if (operation.instruction >= function.inToolkit.size()) continue;
      auto& own = program_.instructions[function.firstInstruction + operation.instruction].operations;
      own = {own.empty() ? &operation : own.data(), &operation + 1};
    }
  }

  void layOutStack(DecodedFunction& function, const isa::LoweredFunction& lowered) const {
    for (const isa::Local& local : lowered.locals) {
      const uint64_t offset = alignUp(function.stackBytes, local.alignment);
      if (local.bytes > maxStackBytes || offset + local.bytes > maxStackBytes) {
        ptx::refuse(module_.source, function.syntax->position,
                    fmt::format("this function needs more than the {} bytes of local memory that a thread may have",
                                maxStackBytes));
      }
      function.locals.push_back({static_cast<uint32_t>(offset), static_cast<uint32_t>(local.bytes)});
      if (!local.isParameter) function.variables.push_back(function.locals.back());
      function.stackBytes = static_cast<uint32_t>(offset + local.bytes);
      function.stackAlignment = std::max(function.stackAlignment, local.alignment);
    }
    function.parameters = lowered.parameters;
    function.results = lowered.results;
  }

  void noteNeeds(const DecodedFunction& function) {
    for (const isa::RegisterInfo& slot : function.slots) {
      if (slot.origin != isa::RegisterInfo::Origin::moduleAddress) continue;
      const ptx::Variable& variable = module_.variables[slot.value];
      if (variable.space == isa::Space::shared) {
        program_.sharedAddresses[slot.value] = 0;
      } else if (variable.isExtern) {
        ptx::refuse(module_.source, variable.position,
                    fmt::format("the kernel uses '{}', which is not defined in this PTX", variable.name));
      }
    }
    for (const passes::BasicBlock& block : function.blocks) {
      for (const isa::Operation& operation : block.body) {
        program_.signals |= canSignal(operation);
        program_.listens |= canSignal(operation) && !isa::effectsOf(operation).fences;
        program_.usesWorkgroupScope |= hasWorkgroupScope(operation);
        program_.hasBulkAccesses |= accessesInBulk(operation);
        program_.needsClusterState |=
            accessesInBulk(operation) || usesMbarrier(operation) || usesClusterBarrier(operation);
        program_.onlyTakesTickets &= !canSignal(operation) || takesTicket(operation);
      }
      program_.releases |= std::any_of(block.body.begin(), block.body.end(), releasesBeyondWorkgroup);
      if (const auto* call = block.exitAs<isa::Call>()) {
        callsThroughPointer_ |= call->function == isa::none;
        if (call->function != isa::none) pending_.push_back(call->function);
      }
    }
  }

  void findSyncAhead() {
    using passes::SyncAhead;
    SyncAhead anywhere = SyncAhead::none;
    bool calls = false;
    for (const auto& [index, function] : program_.functions) {
      calls |= index != program_.kernel && !function.blocks.empty();
      for (const isa::Operation& operation : function.lowered) anywhere = std::max(anywhere, passes::syncOf(operation));
    }
    if (anywhere == SyncAhead::none) return;
    const DecodedFunction& kernel = program_.functions[program_.kernel];
    const std::vector<SyncAhead> ahead = passes::findSyncAhead(kernel.blocks, kernel.inToolkit.size());
    // Lanes that meet in their warp may have another of them pass that on, so any step ahead counts as the kernel's
    // finest. Where toolkit code answers to another line, as under -G, nothing is known of that line.
    const bool isUnknown = calls || (kernel.hasToolkitCode && !kernel.inToolkit.front());
    for (size_t index = 0; index < program_.instructions.size(); ++index) {
      if (isUnknown || ahead[index] != SyncAhead::none)
        program_.lines[program_.instructions[index].line].syncAhead = anywhere;
    }
  }

  void findSharedUse() {
    const DecodedFunction& kernel = program_.functions[program_.kernel];
    const std::vector<passes::SharedUse> uses = passes::findSharedUse(kernel.blocks, kernel.inToolkit.size());
    for (size_t index = 0; index < uses.size(); ++index) program_.instructions[index].sharedUseAfter = uses[index];
  }

  void layOutParameters() {
    constexpr uint64_t maxParameterBytes = 32764;
    const ptx::Function& kernel = module_.functions[program_.kernel];
    for (const uint32_t index : kernel.parameters) {
      const ptx::Variable& parameter = kernel.variables[index];
      const uint64_t offset = alignUp(program_.parameterBytes, parameter.alignment);
      if (parameter.bytes > maxParameterBytes || offset + parameter.bytes > maxParameterBytes) {
        ptx::refuse(module_.source, parameter.position,
                    fmt::format("a kernel's parameters may take at most {} bytes", maxParameterBytes));
      }
      program_.parameterOffsets.push_back(static_cast<uint32_t>(offset));
      program_.parameterBytes = static_cast<uint32_t>(offset + parameter.bytes);
    }
  }

  void layOutSharedMemory() {
    if (program_.sharedAddresses.size() > maxGuardedVariables) {
      throw InputError(fmt::format("a kernel may use at most {} shared variables", maxGuardedVariables));
    }
    constexpr std::string_view zeroedByDriver = "reserved shared memory";
    const auto place = [&](const ptx::Variable& variable, uint64_t bytes) {
      const uint64_t offset = alignUp(program_.staticSharedBytes, variable.alignment);
      program_.sharedVariables.push_back({.name = sourceNameOf(variable),
                                          .address = guardedAddress(program_.sharedVariables.size(), offset),
                                          .bytes = bytes,
                                          .storage = offset,
                                          .elementBytes = std::max(1U, ptx::bytesOf(variable.type)),
                                          .written = variable.name == zeroedByDriver});
      return program_.sharedVariables.back().address;
    };
    // All extern arrays start at the same place, after the static ones.
    ptx::Variable dynamic{.alignment = 16};
    for (auto& [index, address] : program_.sharedAddresses) {
      const ptx::Variable& variable = module_.variables[index];
      if (variable.isExtern) {
        if (dynamic.name.empty()) dynamic.name = variable.name;
        dynamic.alignment = std::max(dynamic.alignment, variable.alignment);
      } else {
        address = place(variable, variable.bytes);
        program_.staticSharedBytes = program_.sharedVariables.back().storage + variable.bytes;
      }
    }
    constexpr uint64_t mostStaticBytes = 48 << 10;
    if (program_.staticSharedBytes > mostStaticBytes) {
      ptx::refuse(module_.source, module_.functions[program_.kernel].position,
                  fmt::format("no GPU builds this kernel: it has {} bytes of static shared memory, and the limit is "
                              "{}; use dynamic shared memory for more",
                              program_.staticSharedBytes, mostStaticBytes));
    }
    if (dynamic.name.empty()) dynamic.name = "dynamic shared memory";
    const uint64_t dynamicAddress = place(dynamic, 0);
    for (auto& [index, address] : program_.sharedAddresses) {
      if (module_.variables[index].isExtern) address = dynamicAddress;
    }
  }

  const ptx::Module& module_;
  isa::LoweringOptions options_;
  const passes::Dump& dump_;
  Program program_;
  std::map<SourceLine, uint32_t> lineNumbers_;
  std::vector<uint32_t> pending_;
  bool callsThroughPointer_ = false;
};

}  // namespace

Program decodeKernel(const ptx::Module& module, uint32_t kernel, const isa::LoweringOptions& options,
                     const passes::Dump& dump) {
  return KernelDecoder(module, kernel, options, dump).decode();
}

}  // namespace wc::exec
