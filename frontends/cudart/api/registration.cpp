// The calls that nvcc's generated code makes: at start-up to register device code, and around each <<<...>>>.
// Their parameters are those of the toolkit's crt/host_runtime.h and crt/device_functions.h.
#include <array>

#include "frontends/cudart/launch.hpp"
#include "frontends/cudart/runtime.hpp"

namespace wc::cudart {
namespace {

FatBinary& binaryBehind(void** handle) { return *reinterpret_cast<FatBinary*>(handle); }

/// A stack, since a launch's arguments are evaluated after its configuration and may launch too. It has no destructor,
/// because the program's own destructors run after a thread's, and may launch.
struct PendingConfigurations {
  std::array<LaunchRequest, 32> requests;
  size_t count = 0;
};

thread_local PendingConfigurations pendingConfigurations;

}  // namespace

extern "C" void** __cudaRegisterFatBinary(void* wrapper) {
  FatBinary* binary = nullptr;
  serve(Needs::nothing, [&](Runtime& runtime) { binary = &runtime.registry.addBinary(wrapper); });
  return reinterpret_cast<void**>(binary);
}

extern "C" void __cudaRegisterFatBinaryEnd(void** /*handle*/) {}

/// The entries stay: the program's destructors may yet launch, and a new registration replaces an old one.
extern "C" void __cudaUnregisterFatBinary(void** /*handle*/) {}

extern "C" void __cudaRegisterFunction(void** handle, const char* hostFunction, char* /*deviceFunction*/,
                                       const char* name, int /*threadLimit*/, uint3* /*thread*/, uint3* /*block*/,
                                       dim3* /*blockSize*/, dim3* /*gridSize*/, int* /*warpSize*/) {
  serve(Needs::nothing,
        [&](Runtime& runtime) { runtime.registry.addKernel(binaryBehind(handle), hostFunction, name); });
}

extern "C" void __cudaRegisterVar(void** handle, char* hostVariable, char* /*deviceAddress*/, const char* name,
                                  int /*isExtern*/, size_t /*bytes*/, int /*isConstant*/, int /*isGlobal*/) {
  serve(Needs::nothing,
        [&](Runtime& runtime) { runtime.registry.addVariable(binaryBehind(handle), hostVariable, name); });
}

extern "C" void __cudaRegisterManagedVar(void** handle, void** hostPointer, char* /*deviceAddress*/, const char* name,
                                         int /*isExtern*/, size_t /*bytes*/, int /*isConstant*/, int /*isGlobal*/) {
  serve(Needs::nothing, [&](Runtime& runtime) {
    binaryBehind(handle).managed.push_back({hostPointer, name});
    runtime.registry.addVariable(binaryBehind(handle), hostPointer, name);
  });
}

/// Host code calls this before it first touches a managed variable.
extern "C" char __cudaInitModule(void** handle) {
  const auto load = [&](Runtime& runtime) { runtime.registry.load(binaryBehind(handle), runtime.context().device); };
  return static_cast<char>(serve(Needs::nothing, load) == cudaSuccess);
}

extern "C" unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t sharedBytes, cudaStream_t stream) {
  auto& [requests, count] = pendingConfigurations;
  if (count == requests.size()) return threadErrors().last = cudaErrorInvalidConfiguration;
  requests[count++] = {.grid = grid, .block = block, .sharedBytes = sharedBytes, .stream = stream};
  return cudaSuccess;
}

extern "C" cudaError_t __cudaPopCallConfiguration(dim3* grid, dim3* block, size_t* sharedBytes, void* stream) {
  auto& [requests, count] = pendingConfigurations;
  if (count == 0) return threadErrors().last = cudaErrorMissingConfiguration;
  const LaunchRequest& request = requests[--count];
  *grid = request.grid;
  *block = request.block;
  *sharedBytes = request.sharedBytes;
  *static_cast<cudaStream_t*>(stream) = request.stream;
  return cudaSuccess;
}

extern "C" cudaError_t __cudaGetKernel(cudaKernel_t* kernel, const void* hostFunction) {
  return cudaGetKernel(kernel, hostFunction);
}

extern "C" cudaError_t __cudaLaunchKernel(cudaKernel_t kernel, dim3 grid, dim3 block, void** arguments,
                                          size_t sharedBytes, cudaStream_t stream) {
  return launchKernel({kernel, grid, block, arguments, sharedBytes, stream});
}

}  // namespace wc::cudart
