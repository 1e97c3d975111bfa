#include "engine/device/kernel.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "base/errors.hpp"
#include "counts/gpus/fit.hpp"
#include "emulator/exec/launch_bounds.hpp"
#include "emulator/exec/program/program.hpp"
#include "emulator/ptx/module.hpp"
#include "engine/arguments/names.hpp"
#include "engine/device/status.hpp"

namespace wc::engine {

exec::LoadedModule& Module::loaded() {
  if (!syntax_) {
    std::vector<Ptx> texts = read_();
    if (texts.size() > 1) linkedFiles_ = texts;
    std::vector<ptx::Module> files;
    files.reserve(texts.size());
    for (Ptx& text : texts) files.push_back(ptx::parse(std::move(text)));
    syntax_ = std::make_shared<const ptx::Module>(ptx::linkModules(std::move(files)));
  }
  if (loaded_ == nullptr) loaded_ = &device_->load(syntax_);
  return *loaded_;
}

const Ptx& Module::fileOf(const std::string& entry) {
  const Ptx& whole = loaded().syntax().source;
  for (const Ptx& file : linkedFiles_) {
    if (file.text.find(fmt::format(".entry {}(", entry)) != std::string::npos) return file;
  }
  return whole;
}

void Module::moveTo(exec::Device& device) {
  device_ = &device;
  loaded_ = nullptr;
}

Kernel::Kernel(Module& module, std::string entry, const counts::GpuModel& gpu)
    : module_(module), gpu_(gpu), entry_(std::move(entry)), name_(demangle(entry_).name) {}

const ptx::Function& Kernel::syntax() const {
  exec::LoadedModule& loaded = module_.loaded();
  return loaded.syntax().functions[loaded.program(entry_).kernel];
}

uint32_t Kernel::staticSharedBytes() const {
  return static_cast<uint32_t>(module_.loaded().program(entry_).staticSharedBytes);
}

uint32_t Kernel::dynamicSharedLimit() const {
  const uint32_t usual = usualSharedBytes(gpu_);
  return dynamicSharedLimit_.value_or(usual - std::min(usual, staticSharedBytes()));
}

void Kernel::setDynamicSharedLimit(std::optional<uint32_t> bytes) {
  ensure(!bytes || uint64_t{staticSharedBytes()} + *bytes <= gpu_.sharedBytesPerBlock);
  dynamicSharedLimit_ = bytes;
}

const std::optional<cuda::KernelResources>& Kernel::resources() {
  if (!std::exchange(askedPtxas_, true))
    resources_ = cuda::kernelResources(module_.fileOf(entry_), entry_, gpu_.computeCapability);
  return resources_;
}

uint32_t Kernel::blocksPerMultiprocessor(uint32_t blockThreads, uint64_t dynamicSharedBytes) {
  counts::BlockNeeds needs{.threads = blockThreads, .sharedBytes = staticSharedBytes() + dynamicSharedBytes};
  if (registers() != 0) needs.registers = registers();
  return counts::occupancyOf(needs, gpu_).blocksPerSm;
}

uint32_t Kernel::threadsAllowedByRegisters() {
  uint32_t threads = gpu_.threadsPerBlock;
  while (threads > lanesPerWarp && blocksPerMultiprocessor(threads, 0) == 0) threads -= lanesPerWarp;
  return threads;
}

uint32_t Kernel::mostThreadsPerBlock() {
  const auto& bounds = syntax().requiredThreads ? syntax().requiredThreads : syntax().maxThreads;
  return std::min<uint64_t>(threadsAllowedByRegisters(), bounds ? bounds->volume() : UINT64_MAX);
}

std::optional<cause::RefusedLaunch> Kernel::refusalOf(const Geometry& geometry, bool cooperative) {
  using Refusal = cause::RefusedLaunch;
  const uint32_t staticShared = staticSharedBytes();
  try {
    checkGeometry(geometry, staticShared, gpu_.limits());
    exec::checkLaunchBounds(syntax(), geometry.block);
  } catch (const InputError& error) {
    return Refusal{.reason = Refusal::Reason::geometry, .kernel = name_, .limit = error.what()};
  }
  if (geometry.dynamicSharedBytes > dynamicSharedLimit()) {
    return Refusal{Refusal::Reason::dynamicShared, name_, geometry.dynamicSharedBytes, dynamicSharedLimit()};
  }
  const auto threads = static_cast<uint32_t>(geometry.block.volume());
  // ptxas is slow, and need not be asked about a block that fits whatever it says.
  if (!cooperative && counts::occupancyOf({threads, gpu_.registersPerThread}, gpu_).blocksPerSm > 0)
    return std::nullopt;
  const uint64_t resident =
      uint64_t{blocksPerMultiprocessor(threads, geometry.dynamicSharedBytes)} * gpu_.multiprocessors;
  if (resident == 0)
    return Refusal{Refusal::Reason::registers, name_, threads, threadsAllowedByRegisters(), registers()};
  if (!cooperative || geometry.grid.volume() <= resident) return std::nullopt;
  return Refusal{Refusal::Reason::notResident, name_, geometry.grid.volume(), resident};
}

}  // namespace wc::engine
