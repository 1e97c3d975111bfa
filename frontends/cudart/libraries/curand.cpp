// cuRAND's host interface. The library has a generator for the CPU beside each one for the GPU, with the same sequence,
// and that does the work. Its results go to device memory in the order of the generator's stream.
#include <cstring>
#include <memory>

#include "frontends/cudart/libraries/real_library.hpp"
#include "frontends/cudart/runtime.hpp"

namespace wc::cudart {
namespace {

/// The numbers of curand.h.
enum : int { generated = 0, noGenerator = 101, generatorFailed = 201, earlierFailure = 202 };

const RealLibrary& realCurand() {
  static const RealLibrary library("libcurand.so.10");
  return library;
}

/// The generators that the program takes for the GPU's, and their streams. Needs the runtime's lock.
std::map<void*, cudaStream_t>& deviceGenerators() {
  static std::map<void*, cudaStream_t> generators;
  return generators;
}

/// A generator's state moves on at the call, as on a GPU, so the numbers are made at once.
template <class T, class... Parameters>
int generate(const char* call, void* generator, T* results, size_t count, Parameters... parameters) {
  std::optional<cudaStream_t> stream;
  serve(Needs::nothing, [&](Runtime&) {
    if (deviceGenerators().contains(generator)) stream = deviceGenerators()[generator];
  });
  if (!stream) return realCurand().call(call, generator, results, count, parameters...);
  int status = generated;
  const auto submit = [&](Runtime& runtime) {
    engine::Allocations& allocations = runtime.device.allocations();
    const engine::Extent target{addressOf(results), std::min(count, SIZE_MAX / sizeof(T)) * sizeof(T), true, true};
    const exec::Region* region = allocations.regionAt(target.address);
    // The routine would refuse it too, but only once all the numbers are made.
    if (count != 0 && (region == nullptr || !region->holds(target.address, target.bytes))) {
      allocations.countCall(call);
      allocations.reach(call, target);
    }
    const auto numbers = std::make_shared<std::vector<T>>(count + 1);
    status = realCurand().call(call, generator, numbers->data(), count, parameters...);
    if (status != generated || count == 0) return;
    runtime.device.submit(
        handleOf(*stream),
        engine::command::Routine{call, [=](engine::Operands& operands) {
                                   std::memcpy(operands.write({addressOf(results), 0, 0, true}, {count * sizeof(T)}),
                                               numbers->data(), count * sizeof(T));
                                 }});
  };
  const cudaError_t submitted = onBehalfOf(call, [&] { return serve(Needs::device, *stream, submit); });
  return submitted == cudaSuccess ? status : submitted >= cudaErrorIllegalAddress ? earlierFailure : generatorFailed;
}

}  // namespace

PASS_ON(realCurand, curandCreateGeneratorHost)
PASS_ON(realCurand, curandGenerateSeeds)
PASS_ON(realCurand, curandGetDirectionVectors32)
PASS_ON(realCurand, curandGetDirectionVectors64)
PASS_ON(realCurand, curandGetProperty)
PASS_ON(realCurand, curandGetScrambleConstants32)
PASS_ON(realCurand, curandGetScrambleConstants64)
PASS_ON(realCurand, curandGetVersion)
PASS_ON(realCurand, curandSetGeneratorOffset)
PASS_ON(realCurand, curandSetGeneratorOrdering)
PASS_ON(realCurand, curandSetPseudoRandomGeneratorSeed)
PASS_ON(realCurand, curandSetQuasiRandomGeneratorDimensions)

extern "C" {

int curandCreateGenerator(void** generator, int kind) {
  const int status = realCurand().call("curandCreateGeneratorHost", generator, kind);
  if (status == generated) serve(Needs::nothing, [&](Runtime&) { deviceGenerators()[*generator] = nullptr; });
  return status;
}

int curandDestroyGenerator(void* generator) {
  serve(Needs::nothing, [&](Runtime&) { deviceGenerators().erase(generator); });
  return realCurand().call(__func__, generator);
}

int curandSetStream(void* generator, cudaStream_t stream) {
  serve(Needs::nothing, [&](Runtime&) {
    if (deviceGenerators().contains(generator)) deviceGenerators()[generator] = stream;
  });
  return generator != nullptr ? generated : noGenerator;
}

int curandGenerate(void* generator, unsigned* results, size_t count) {
  return generate(__func__, generator, results, count);
}

int curandGenerateLongLong(void* generator, unsigned long long* results, size_t count) {
  return generate(__func__, generator, results, count);
}

int curandGenerateUniform(void* generator, float* results, size_t count) {
  return generate(__func__, generator, results, count);
}

int curandGenerateUniformDouble(void* generator, double* results, size_t count) {
  return generate(__func__, generator, results, count);
}

int curandGenerateNormal(void* generator, float* results, size_t count, float mean, float deviation) {
  return generate(__func__, generator, results, count, mean, deviation);
}

int curandGenerateNormalDouble(void* generator, double* results, size_t count, double mean, double deviation) {
  return generate(__func__, generator, results, count, mean, deviation);
}

int curandGenerateLogNormal(void* generator, float* results, size_t count, float mean, float deviation) {
  return generate(__func__, generator, results, count, mean, deviation);
}

int curandGenerateLogNormalDouble(void* generator, double* results, size_t count, double mean, double deviation) {
  return generate(__func__, generator, results, count, mean, deviation);
}

int curandGeneratePoisson(void* generator, unsigned* results, size_t count, double lambda) {
  return generate(__func__, generator, results, count, lambda);
}

}  // extern "C"

}  // namespace wc::cudart
