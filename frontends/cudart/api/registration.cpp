// The calls that nvcc's generated code makes: at start-up to register device code, and around each <<<...>>>.
// Their parameters are those of the toolkit's crt/host_runtime.h and crt/device_functions.h.
#include <array>

#include "frontends/cudart/images.hpp"
#include "frontends/cudart/runtime.hpp"

namespace wc::cudart {
namespace {

FatBinary& binaryBehind(void** handle) { return *reinterpret_cast<FatBinary*>(handle); }

/// A stack, since a launch's arguments are evaluated after its configuration and may launch too. It has no destructor,
/// because the program's own destructors run after a thread's, and may launch.
struct PendingConfigurations {
  std::array<cudaLaunchConfig_t, 32> stack;
  size_t count = 0;
};

thread_local PendingConfigurations pendingConfigurations;

}  // namespace

engine::Kernel& Registry::function(const void* hostFunction) {
  require(functions.contains(hostFunction), cudaErrorInvalidDeviceFunction);
  return *functions[hostFunction];
}

exec::Region& Registry::variable(const void* hostVariable) {
  const auto found = variables.find(hostVariable);
  exec::Region* region = found != variables.end() ? found->second.module->loaded().symbol(found->second.name) : nullptr;
  require(region != nullptr, cudaErrorInvalidSymbol);
  return *region;
}

void Registry::publish(FatBinary& binary) {
  binary.isPublished = true;
  for (const auto& [hostPointer, name] : binary.managed) {
    const exec::Region* region = binary.module.loaded().symbol(name);
    if (region == nullptr) continue;
    *hostPointer = reinterpret_cast<void*>(region->address);
    variables[*hostPointer] = {&binary.module, name};
  }
}

extern "C" void** __cudaRegisterFatBinary(void* wrapper) {
  FatBinary* binary = nullptr;
  serve(Needs::nothing, [&](Runtime& runtime) {
    engine::Module& module = runtime.device.addModule([wrapper] { return ptxOfFatBinary(wrapper); });
    binary = &runtime.registry.binaries.emplace_back(FatBinary{module});
  });
  return reinterpret_cast<void**>(binary);
}

/// The front for CUDA 12 calls this as it is loaded.
extern "C" void __cudaServeVersion(int version) {
  serve(Needs::nothing, [&](Runtime& runtime) { runtime.version = version; });
}

extern "C" void __cudaRegisterFatBinaryEnd(void** /*handle*/) {}

/// The entries stay: the program's destructors may yet launch, and a new registration replaces an old one.
extern "C" void __cudaUnregisterFatBinary(void** /*handle*/) {}

extern "C" void __cudaRegisterFunction(void** handle, const char* hostFunction, char* /*deviceFunction*/,
                                       const char* name, int /*threadLimit*/, uint3* /*thread*/, uint3* /*block*/,
                                       dim3* /*blockSize*/, dim3* /*gridSize*/, int* /*warpSize*/) {
  serve(Needs::nothing, [&](Runtime& runtime) {
    runtime.registry.functions[hostFunction] = &runtime.device.addKernel(binaryBehind(handle).module, name);
  });
}

extern "C" void __cudaRegisterVar(void** handle, char* hostVariable, char* /*deviceAddress*/, const char* name,
                                  int /*isExtern*/, size_t /*bytes*/, int /*isConstant*/, int /*isGlobal*/) {
  serve(Needs::nothing, [&](Runtime& runtime) {
    runtime.registry.variables[hostVariable] = {&binaryBehind(handle).module, name};
  });
}

extern "C" void __cudaRegisterManagedVar(void** handle, void** hostPointer, char* /*deviceAddress*/, const char* name,
                                         int /*isExtern*/, size_t /*bytes*/, int /*isConstant*/, int /*isGlobal*/) {
  serve(Needs::nothing, [&](Runtime& runtime) {
    binaryBehind(handle).managed.push_back({hostPointer, name});
    runtime.registry.variables[hostPointer] = {&binaryBehind(handle).module, name};
  });
}

/// Host code calls this before it first touches a managed variable.
extern "C" char __cudaInitModule(void** handle) {
  const auto publish = [&](Runtime& runtime) { runtime.registry.publish(binaryBehind(handle)); };
  return static_cast<char>(serve(Needs::nothing, publish) == cudaSuccess);
}

extern "C" unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t sharedBytes, cudaStream_t stream) {
  auto& [stack, count] = pendingConfigurations;
  if (count == stack.size()) return failWith(cudaErrorInvalidConfiguration);
  stack[count++] = {grid, block, sharedBytes, stream};
  return cudaSuccess;
}

extern "C" cudaError_t __cudaPopCallConfiguration(dim3* grid, dim3* block, size_t* sharedBytes, void* stream) {
  auto& [stack, count] = pendingConfigurations;
  if (count == 0) return failWith(cudaErrorMissingConfiguration);
  const cudaLaunchConfig_t& config = stack[--count];
  *grid = config.gridDim;
  *block = config.blockDim;
  *sharedBytes = config.dynamicSmemBytes;
  *static_cast<cudaStream_t*>(stream) = config.stream;
  return cudaSuccess;
}

extern "C" cudaError_t __cudaGetKernel(cudaKernel_t* kernel, const void* hostFunction) {
  return cudaGetKernel(kernel, hostFunction);
}

extern "C" cudaError_t __cudaLaunchKernel(cudaKernel_t kernel, dim3 grid, dim3 block, void** arguments,
                                          size_t sharedBytes, cudaStream_t stream) {
  return cudaLaunchKernel(kernel, grid, block, arguments, sharedBytes, stream);
}

}  // namespace wc::cudart
