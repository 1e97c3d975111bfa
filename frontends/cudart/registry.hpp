// The host addresses that stand for a program's kernels and variables, as nvcc's start-up code registers them.
#pragma once

#include <deque>
#include <map>
#include <string>
#include <vector>

#include "engine/device/kernel.hpp"

namespace wc::cudart {

struct FatBinary {
  struct ManagedVariable {
    void** hostPointer;  ///< The host's code reaches the variable through this.
    std::string name;
  };

  engine::Module& module;
  std::vector<ManagedVariable> managed;
  bool isPublished = false;  ///< The host has asked for the addresses of its managed variables.
};

struct Registry {
  struct Function {
    engine::Kernel* kernel = nullptr;
    int preferredCarveout = -1;
  };
  struct Variable {
    engine::Module* module = nullptr;
    std::string name;
  };

  std::deque<FatBinary> binaries;
  std::map<const void*, Function> functions;  ///< A cudaKernel_t is the same address.
  std::map<const void*, Variable> variables;

  /// These two fail if the address is not registered.
  Function& function(const void* hostFunction);
  exec::Region& variable(const void* hostVariable);

  /// Points the host at the binary's managed variables.
  void publish(FatBinary& binary);
};

}  // namespace wc::cudart
