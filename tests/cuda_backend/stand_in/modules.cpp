// The stand-in driver's modules and launches, which go to the emulator.
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <list>
#include <memory>

#include "base/errors.hpp"
#include "emulator/exec/device.hpp"
#include "tests/cuda_backend/stand_in/behaviour.hpp"
#include "tests/cuda_backend/stand_in/machine.hpp"

struct CUfunc_st {
  CUmod_st* module;
  const wc::ptx::Function* kernel;
  unsigned dynamicSharedLimit = 48 * 1024;
};

struct CUmod_st {
  std::shared_ptr<const wc::ptx::Module> parsed;
  bool optimized = true;
  std::map<std::string, wc::cuda::cu::Address> variables;
  std::list<CUfunc_st> functions;
};

namespace wc::test {
namespace {

constexpr int illegalAddress = 700;

void placeStandInVariables(CUmod_st& module) {
  for (const ptx::Variable& variable : module.parsed->variables) {
    if (variable.space == ptx::Space::shared || variable.bytes == 0 || !variable.relocations.empty()) continue;
    Bytes contents(variable.bytes);
    std::copy(variable.initial.begin(), variable.initial.end(), contents.begin());
    module.variables[variable.name] = standInMachine().allocate(std::move(contents));
  }
}

Buffer bufferAt(const std::string& name, cu::Address address) {
  const Bytes& bytes = standInMachine().allocations.at(address);
  return {.name = name, .shape = {bytes.size()}, .bytes = bytes};
}

void emulateOnStandIn(const CUfunc_st& function, const Geometry& geometry, void** values) {
  StandInMachine& machine = standInMachine();
  Launch launch{.kernel = function.kernel->name, .geometry = geometry};
  std::map<std::string, cu::Address> addresses = function.module->variables;
  for (const auto& [name, address] : addresses) launch.symbols.push_back(bufferAt(name, address));
  for (const uint32_t index : function.kernel->parameters) {
    const ptx::Variable& parameter = function.kernel->variables[index];
    const auto* value = static_cast<const std::byte*>(*values++);
    cu::Address address = 0;
    if (parameter.bytes == sizeof address) std::memcpy(&address, value, sizeof address);
    if (machine.allocations.contains(address)) {
      launch.arguments.emplace_back(bufferAt(parameter.name, address));
      addresses[parameter.name] = address;
    } else {
      launch.arguments.emplace_back(Scalar{{value, value + parameter.bytes}});
    }
  }

  const Emulation emulation = emulate(function.module->parsed, launch);
  if (hasError(emulation.findings)) machine.fault = illegalAddress;
  std::fputs(emulation.printed.c_str(), stdout);
  for (const auto& [name, address] : addresses) {
    Bytes &result = launch.buffer(name).bytes, &kept = machine.allocations.at(address);
    if (std::getenv("STAND_IN_CORRUPT") != nullptr && result != kept) result.back() ^= std::byte{0x40};
    std::copy(result.begin(), result.end(), kept.begin());
  }
}

}  // namespace

STAND_IN_EXPORT int cuModuleLoadDataEx(cu::Module* loaded, const void* image, unsigned count, int* options,
                                       void** values) {
  STAND_IN_MAY_FAIL(int);
  std::map<int, void*> given;
  for (unsigned index = 0; index < count; ++index) given[options[index]] = values[index];
  auto module = std::make_unique<CUmod_st>();
  module->optimized = !given.contains(cu::jitOptimizationLevel) || given[cu::jitOptimizationLevel] != nullptr;
  try {
    module->parsed = std::make_shared<ptx::Module>(ptx::parse({"input", static_cast<const char*>(image)}));
    if (static_cast<int>(module->parsed->target) > standInArchitecture())
      throw InputError("the PTX is for a later GPU");
  } catch (const InputError& error) {
    std::snprintf(static_cast<char*>(given.at(cu::jitErrorLog)),
                  reinterpret_cast<size_t>(given.at(cu::jitErrorLogBytes)), "%s", error.what());
    return cu::invalidPtx;
  }
  placeStandInVariables(*module);
  ++standInMachine().liveHandles;
  *loaded = module.release();
  return cu::success;
}

STAND_IN_EXPORT int cuModuleUnload(cu::Module module) {
  for (const auto& [name, address] : module->variables) standInMachine().allocations.erase(address);
  delete module;
  return closeHandle();
}

STAND_IN_EXPORT int cuModuleGetFunction(cu::Function* found, cu::Module module, const char* name) {
  STAND_IN_MAY_FAIL(int);
  for (const ptx::Function& function : module->parsed->functions) {
    if (!function.isKernel || function.name != name) continue;
    *found = &module->functions.emplace_back(CUfunc_st{module, &function});
    return cu::success;
  }
  return cu::notFound;
}

STAND_IN_EXPORT int cuModuleGetGlobal_v2(cu::Address* address, size_t* bytes, cu::Module module, const char* name) {
  STAND_IN_MAY_FAIL(int);
  if (!module->variables.contains(name)) return cu::notFound;
  *address = module->variables[name];
  *bytes = standInMachine().allocations.at(*address).size();
  return cu::success;
}

STAND_IN_EXPORT int cuFuncGetAttribute(int* value, int attribute, cu::Function function) {
  *value =
      static_cast<int>(attribute == cu::maxThreadsPerBlock ? Limits().threadsPerBlock : function->dynamicSharedLimit);
  return injectedFailure(__func__);
}

STAND_IN_EXPORT int cuFuncSetAttribute(cu::Function function, int attribute, int value) {
  STAND_IN_MAY_FAIL(int);
  const auto bytes = static_cast<unsigned>(value);
  if (attribute != cu::maxDynamicSharedBytes || bytes > Limits().sharedBytesPerBlock) return cu::invalidValue;
  function->dynamicSharedLimit = bytes;
  return cu::success;
}

STAND_IN_EXPORT int cuFuncGetParamInfo(cu::Function function, size_t index, size_t* offset, size_t* bytes) {
  STAND_IN_MAY_FAIL(int);
  if (index >= function->kernel->parameters.size()) return cu::invalidValue;
  *offset = 0;
  *bytes = function->kernel->variables[function->kernel->parameters[index]].bytes;
  return cu::success;
}

STAND_IN_EXPORT int cuLaunchKernel(cu::Function function, unsigned gridX, unsigned gridY, unsigned gridZ,
                                   unsigned blockX, unsigned blockY, unsigned blockZ, unsigned shared,
                                   cu::Stream /*stream*/, void** values, void** /*extra*/) {
  STAND_IN_MAY_FAIL(int);
  if (shared > function->dynamicSharedLimit) return cu::invalidValue;
  StandInMachine& machine = standInMachine();
  ++machine.launches;
  machine.lastLaunchWasOptimized = function->module->optimized;
  try {
    if (machine.queueWork()) {
      emulateOnStandIn(*function, {{gridX, gridY, gridZ}, {blockX, blockY, blockZ}, shared}, values);
    }
  } catch (const InputError&) {
    return cu::invalidValue;
  }
  return cu::success;
}

/// No grid is small enough, unless a test chooses another status.
STAND_IN_EXPORT int cuLaunchCooperativeKernel(cu::Function, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,
                                              unsigned, cu::Stream, void**) {
  STAND_IN_MAY_FAIL(int);
  return cu::cooperativeLaunchTooLarge;
}

}  // namespace wc::test
