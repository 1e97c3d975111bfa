// A module on a Device: its variables in memory, and its kernels as far as they have been decoded.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "emulator/exec/global_memory.hpp"
#include "emulator/isa/operation.hpp"
#include "emulator/passes/pipeline.hpp"

namespace wc::exec {

struct Program;

class LoadedModule {
 public:
  LoadedModule(std::shared_ptr<const ptx::Module> module, GlobalMemory& memory);
  ~LoadedModule();

  const ptx::Module& syntax() const { return *module_; }

  /// The global allocation behind a __device__, __constant__ or __managed__ variable, by its PTX name, or null.
  /// A managed variable's address is also good on the host.
  Region* symbol(std::string_view name) const;

  /// Decodes on first use. Throws InputError if there is no such kernel or it needs anything that we lack.
  const Program& program(std::string_view kernel, const isa::LoweringOptions& options = {},
                         const passes::Dump& dump = {});

  /// Within the variable's own space. Shared variables are placed by each Program.
  uint64_t addressOf(uint64_t variable) const { return placements_[variable].address; }
  /// The constant space, ascending.
  std::span<const Region> constants() const { return constants_; }

 private:
  struct Placement {
    Region* allocation = nullptr;
    uint64_t address = 0;
  };

  Placement place(const ptx::Variable& variable, GlobalMemory& memory);
  void initialize(const ptx::Variable& variable, std::span<std::byte> storage) const;

  std::shared_ptr<const ptx::Module> module_;
  std::vector<Placement> placements_;
  std::vector<Region> constants_;
  uint64_t constantBytes_ = 0;
  std::vector<Bytes> managed_;
  std::map<std::tuple<std::string, bool, bool>, std::unique_ptr<const Program>> programs_;
};

}  // namespace wc::exec
