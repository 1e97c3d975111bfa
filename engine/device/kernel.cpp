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
#include "engine/device/device_runtime.hpp"
#include "engine/device/status.hpp"

namespace wc::engine {
namespace {

/// An SM splits its memory in a few ways only, and takes the first that meets the wish and holds one block.
uint32_t carvedOut(const counts::GpuModel& gpu, int percent, uint64_t blockBytes) {
  const uint64_t least =
      std::max<uint64_t>(uint64_t{gpu.sharedBytesPerSm} * percent / 100, blockBytes + gpu.reservedSharedBytes);
  for (const uint32_t kibibytes : {8, 16, 32, 64, 100, 132, 164, 196}) {
    if (kibibytes << 10 >= least && (kibibytes >= 32 || gpu.computeCapability >= 80))
      return std::min(kibibytes << 10, gpu.sharedBytesPerSm);
  }
  return gpu.sharedBytesPerSm;
}

uint32_t threadsAllowedBy(uint32_t registers, const counts::GpuModel& gpu) {
  uint32_t threads = gpu.threadsPerBlock;
  while (threads > lanesPerWarp && counts::occupancyOf({threads, registers}, gpu).blocksPerSm == 0)
    threads -= lanesPerWarp;
  return threads;
}

}  // namespace

std::optional<Finding> refusalOfFit(const std::string& kernel, const GpuFit& fit) {
  const counts::BlockNeeds& needs = fit.occupancy.needs;
  if (fit.occupancy.blocksPerSm != 0 || fit.occupancy.limitedBy != counts::Resource::registers) return std::nullopt;
  const cause::RefusedLaunch refusal{cause::RefusedLaunch::Reason::registers, kernel, needs.threads,
                                     threadsAllowedBy(*needs.registers, fit.gpu), *needs.registers};
  return Finding{.kind = FindingKind::launchFailure, .cause = refusal};
}

std::optional<std::string> warningOf(const cuda::PtxasReport& report, const counts::GpuModel& gpu) {
  if (!report.complaint.empty())
    return fmt::format("ptxas cannot build this kernel for {}: {}", gpu.name, report.complaint);
  if (report.gaveUpAfter == 0) return std::nullopt;
  return fmt::format(
      "ptxas was stopped after {:g} s, so registers and spills are unknown; a longer --timeout waits for it",
      report.gaveUpAfter);
}

exec::LoadedModule& Module::loaded() {
  if (!syntax_) {
    std::vector<Ptx> texts = read_();
    usesDeviceRuntime_ = std::ranges::any_of(texts, callsDeviceRuntime);
    if (usesDeviceRuntime_) texts.push_back(deviceRuntime());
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

const cuda::PtxasReport& Module::askPtxas(const std::string& entry, uint32_t architecture,
                                          const cuda::PtxasPatience& patience) {
  return ptxas_.reportOn(fileOf(entry), entry, architecture, patience);
}

void Module::moveTo(exec::Device& device) {
  device_ = &device;
  loaded_ = nullptr;
  programs_.clear();
}

const exec::Program& Module::program(const std::string& entry) {
  const exec::Program*& known = programs_[&entry];
  if (known == nullptr) known = &loaded().program(entry);
  return *known;
}

Kernel::Kernel(Module& module, std::string entry, const counts::GpuModel& gpu, const cuda::PtxasPatience& patience)
    : module_(module), gpu_(gpu), entry_(std::move(entry)), name_(demangle(entry_).name), patience_(patience) {}

void Kernel::describe(std::string name, const std::optional<cuda::KernelResources>& resources) {
  name_ = std::move(name);
  if (!resources || ptxasReport_ != nullptr) return;
  described_ = std::make_shared<const cuda::PtxasReport>(cuda::PtxasReport{resources});
  ptxasReport_ = described_.get();
}

const exec::Program& Kernel::program() const { return module_.program(entry_); }

const ptx::Function& Kernel::syntax() const { return program().module->functions[program().kernel]; }

uint32_t Kernel::staticSharedBytes() const { return static_cast<uint32_t>(program().staticSharedBytes); }

uint32_t Kernel::localBytes() {
  uint32_t bytes = resources() ? resources()->spillStoreBytes : 0;
  for (const auto& variable : program().functions.at(program().kernel).variables) bytes += variable.bytes;
  return bytes;
}

uint32_t Kernel::dynamicSharedLimit() const {
  const uint32_t usual = usualSharedBytes(gpu_);
  return dynamicSharedLimit_.value_or(usual - std::min(usual, staticSharedBytes()));
}

void Kernel::setDynamicSharedLimit(std::optional<uint32_t> bytes) {
  ensure(!bytes || uint64_t{staticSharedBytes()} + *bytes <= gpu_.sharedBytesPerBlock);
  dynamicSharedLimit_ = bytes;
  admitted_.reset();
}

const cuda::PtxasReport& Kernel::ptxasReport() {
  if (ptxasReport_ == nullptr) ptxasReport_ = &module_.askPtxas(entry_, gpu_.computeCapability, patience_);
  return *ptxasReport_;
}

uint32_t Kernel::blocksPerMultiprocessor(uint32_t blockThreads, uint64_t dynamicSharedBytes) {
  counts::BlockNeeds needs{.threads = blockThreads, .sharedBytes = staticSharedBytes() + dynamicSharedBytes};
  if (registers() != 0) needs.registers = registers();
  if (resources()) needs.barriers = resources()->barriers;
  counts::GpuModel gpu = gpu_;
  if (preferredCarveout >= 0) gpu.sharedBytesPerSm = carvedOut(gpu_, preferredCarveout, needs.sharedBytes);
  return counts::occupancyOf(needs, gpu).blocksPerSm;
}

uint32_t Kernel::threadsAllowedByRegisters() { return threadsAllowedBy(registers(), gpu_); }

uint32_t Kernel::mostThreadsPerBlock() {
  const auto& bounds = syntax().requiredThreads ? syntax().requiredThreads : syntax().maxThreads;
  return std::min<uint64_t>(threadsAllowedByRegisters(), bounds ? bounds->volume() : UINT64_MAX);
}

std::optional<cause::RefusedLaunch> Kernel::refusalOf(const Geometry& geometry, bool cooperative) {
  if (!cooperative && admitted_ == geometry) return std::nullopt;
  std::optional<cause::RefusedLaunch> refusal = findRefusal(geometry, cooperative);
  if (!refusal) admitted_ = geometry;
  return refusal;
}

std::optional<cause::RefusedLaunch> Kernel::findRefusal(const Geometry& geometry, bool cooperative) {
  using Refusal = cause::RefusedLaunch;
  const uint32_t staticShared = staticSharedBytes();
  try {
    checkGeometry(exec::withClusterOf(syntax(), geometry), staticShared, gpu_.limits());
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
