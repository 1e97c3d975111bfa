#include "cuda_backend/gpu_module.hpp"

#include <array>
#include <cstdint>

#include <fmt/format.h>

#include "base/errors.hpp"

namespace wc::cuda {

GpuModule::GpuModule(const Driver& driver, const Ptx& ptx, Build build)
    : driver_(driver), ptx_(ptx), build_(build), outline_(PtxOutline::of(ptx.text)) {
  compile();
  owner_ = Cleanup([this] { driver_.unloadModule.quietly(module_); });
  readVariables();
}

void GpuModule::compile() {
  std::string log(size_t{1} << 14, '\0');
  // An option's value travels in the pointer itself. The last option counts only for the unoptimized build.
  std::array options = {cu::jitErrorLog, cu::jitErrorLogBytes, cu::jitOptimizationLevel};
  std::array<void*, 3> values = {log.data(), reinterpret_cast<void*>(uintptr_t{log.size() - 1}), nullptr};
  const unsigned count = build_ == Build::unoptimized ? 3 : 2;
  const int status =
      driver_.loadModule.attempt(&module_, ptxAsAscii(ptx_.text).c_str(), count, options.data(), values.data());
  if (status != cu::success) explainRefusal(status, log.substr(0, log.find('\0')));
  driver_.loadModule.check(status);
}

/// Throws, unless the status has nothing to do with the PTX.
void GpuModule::explainRefusal(int status, std::string log) const {
  const GpuInfo& gpu = driver_.info();
  if (status == cu::unsupportedPtxVersion) {
    throw MissingError(fmt::format(
        "NVIDIA's driver {} is too old for {}, which is PTX {}; update the driver, or compile with an older toolkit",
        gpu.driver, ptx_.name, outline_.version));
  }
  if (status == cu::jitCompilerNotFound) {
    throw MissingError("NVIDIA's driver lacks its PTX compiler (libnvidia-ptxjitcompiler.so); reinstall the driver");
  }
  if (status != cu::invalidPtx && status != cu::noBinaryForGpu && status != cu::invalidImage) return;
  if (outline_.architecture > gpu.architecture) {
    throw MissingError(fmt::format("{} is too old for {}, which needs sm_{}; compile it with -arch=compute_{}",
                                   gpu.name, ptx_.name, outline_.architecture, gpu.architecture));
  }
  log.erase(log.find_last_not_of('\n') + 1);
  throw InputError(
      fmt::format("NVIDIA's driver refused {}: {}", ptx_.name, log.empty() ? driver_.describe(status) : log));
}

void GpuModule::readVariables() {
  for (const std::string& name : outline_.variables) {
    Variable variable;
    size_t bytes = 0;
    const int status = driver_.getVariable.attempt(&variable.address, &bytes, module_, name.c_str());
    if (status == cu::notFound) continue;  // The compiler dropped it.
    driver_.getVariable.check(status);
    if (bytes == 0) continue;
    variable.initial.resize(bytes);
    driver_.copyToHost(variable.initial.data(), variable.address, bytes);
    variables_.emplace(name, std::move(variable));
  }
}

cu::Function GpuModule::kernel(const std::string& name) const {
  cu::Function function = nullptr;
  const int status = driver_.getFunction.attempt(&function, module_, name.c_str());
  if (status == cu::notFound) throw InputError(fmt::format("{} has no kernel named '{}'", ptx_.name, name));
  driver_.getFunction.check(status);
  return function;
}

}  // namespace wc::cuda
