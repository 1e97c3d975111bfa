#include "emulator/exec/loaded_module.hpp"

#include <algorithm>
#include <cstring>
#include <new>

#include <fmt/format.h>

#include "base/errors.hpp"
#include "emulator/exec/program/layout.hpp"
#include "emulator/exec/program/program.hpp"

namespace wc::exec {

LoadedModule::LoadedModule(std::shared_ptr<const ptx::Module> module, GlobalMemory& memory)
    : module_(std::move(module)) {
  placements_.reserve(module_->variables.size());
  for (const ptx::Variable& variable : module_->variables) {
    try {
      placements_.push_back(place(variable, memory));
    } catch (const std::bad_alloc&) {
      ptx::refuse(module_->source, variable.position,
                  fmt::format("this machine has no room for the {} bytes of '{}'", variable.bytes, variable.name));
    }
  }
  for (size_t index = 0; index < placements_.size(); ++index) {
    if (const Region* allocation = placements_[index].allocation) {
      initialize(module_->variables[index], GlobalMemory::storageOf(*allocation));
    }
  }
}

LoadedModule::~LoadedModule() = default;

LoadedModule::Placement LoadedModule::place(const ptx::Variable& variable, GlobalMemory& memory) {
  if (variable.space == isa::Space::shared || variable.isExtern) return {};
  // The spare line keeps an overrun out of the next managed variable.
  Region& allocation =
      variable.isManaged
          ? memory.share(sourceNameOf(variable), {managed_.emplace_back(variable.bytes + 64).data(), variable.bytes})
          : memory.allocate(sourceNameOf(variable), variable.bytes);
  allocation.written = true;
  allocation.elementBytes = std::max(1U, ptx::bytesOf(variable.type));
  if (variable.space != isa::Space::constant) return {&allocation, allocation.address};

  constexpr uint64_t maxConstantBytes = 64 << 10;
  const uint64_t offset = alignUp(constantBytes_, variable.alignment);
  constantBytes_ = offset + variable.bytes;
  if (constants_.size() == maxGuardedVariables || constantBytes_ > maxConstantBytes) {
    ptx::refuse(module_->source, variable.position,
                fmt::format("no GPU builds this: a module may have at most {} constant variables, of {} bytes in all",
                            maxGuardedVariables, maxConstantBytes));
  }
  const uint64_t address = guardedAddress(constants_.size(), offset);
  constants_.emplace_back(allocation).address = address;
  return {&allocation, address};
}

void LoadedModule::initialize(const ptx::Variable& variable, std::span<std::byte> storage) const {
  std::copy_n(variable.initial.begin(), std::min(variable.initial.size(), storage.size()), storage.begin());
  for (const ptx::Relocation& relocation : variable.relocations) {
    uint64_t address = relocation.isFunction ? addressOfFunction(relocation.target) : addressOf(relocation.target);
    if (relocation.generic && !relocation.isFunction)
      address += isa::windowOf(module_->variables[relocation.target].space);
    address += relocation.addend;
    if (relocation.byte) address >>= 8 * *relocation.byte;
    const size_t bytes = relocation.byte ? 1 : sizeof address;
    if (relocation.offset + bytes <= storage.size()) std::memcpy(&storage[relocation.offset], &address, bytes);
  }
}

Region* LoadedModule::symbol(std::string_view name) const {
  for (size_t index = 0; index < placements_.size(); ++index) {
    if (module_->variables[index].name == name) return placements_[index].allocation;
  }
  return nullptr;
}

const Program& LoadedModule::program(std::string_view kernel, const isa::LoweringOptions& options,
                                     const passes::Dump& dump) {
  std::unique_ptr<const Program>& program = programs_[{std::string(kernel), options.roundFmaTwice, options.fuse}];
  if (program) return *program;

  const std::vector<ptx::Function>& functions = module_->functions;
  const auto found = std::find_if(functions.begin(), functions.end(), [&](const ptx::Function& function) {
    return function.isKernel && function.isDefined && function.name == kernel;
  });
  if (found == functions.end())
    throw InputError(fmt::format("{} has no kernel named '{}'", module_->source.name, kernel));
  program = std::make_unique<Program>(
      decodeKernel(*module_, static_cast<uint32_t>(found - functions.begin()), options, dump));
  return *program;
}

}  // namespace wc::exec
