// The program's device code, as nvcc's start-up code registers it: fat binaries, and the host addresses that stand
// for their kernels and variables. A fat binary is read only when something in it is first needed.
#pragma once

#include <cstdint>
#include <list>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "cuda_backend/toolkit.hpp"
#include "emulator/exec/device.hpp"
#include "frontends/cudart/cuda_api.hpp"

namespace wc::cudart {

struct FatBinary {
  struct ManagedVariable {
    void** hostPointer;  ///< The host's code reaches the variable through this.
    std::string name;
  };

  const void* wrapper = nullptr;
  std::vector<ManagedVariable> managed;
  std::shared_ptr<const ptx::Module> syntax;
  std::vector<Ptx> linkedFiles;  ///< If `syntax` joins several.
  exec::LoadedModule* loaded = nullptr;

  /// The text that holds the kernel, as ptxas can take it.
  const Ptx& fileOf(const std::string& entry) const;
};

struct Kernel {
  FatBinary* binary = nullptr;
  std::string entry;
  std::optional<uint32_t> dynamicSharedLimit;  ///< Set once the program has opted in.
  int preferredCarveout = -1;
  bool askedPtxas = false;
  std::optional<cuda::KernelResources> resources;
  std::optional<bool> matchesPattern;
};

class Registry {
 public:
  FatBinary& addBinary(const void* wrapper) { return binaries_.emplace_back(FatBinary{wrapper}); }
  void addKernel(FatBinary& binary, const void* hostFunction, std::string entry);
  void addVariable(FatBinary& binary, const void* hostVariable, std::string name);

  /// Takes a kernel's host function, or the same address as a cudaKernel_t. Null for anything else.
  Kernel* findKernel(const void* hostFunction);
  const std::map<const void*, Kernel>& kernels() const { return kernels_; }

  /// These three throw InputError if the device code cannot be read.
  exec::LoadedModule& load(FatBinary& binary, exec::Device& device);
  /// Fails with cudaErrorInvalidSymbol.
  exec::Region& variable(const void* hostVariable, exec::Device& device);
  /// For a new device, on which variables start afresh.
  void moveTo(exec::Device& device);

 private:
  struct Variable {
    FatBinary* binary;
    std::string name;
  };

  std::list<FatBinary> binaries_;
  std::map<const void*, Kernel> kernels_;
  std::map<const void*, Variable> variables_;
};

}  // namespace wc::cudart
