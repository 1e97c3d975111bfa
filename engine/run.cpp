#include "engine/run.hpp"

#include <algorithm>
#include <utility>

#include <fmt/ranges.h>

#include "base/input.hpp"
#include "counts/estimator.hpp"
#include "cuda_backend/register_cap.hpp"
#include "emulator/checks/checks.hpp"
#include "emulator/isa/needs.hpp"
#include "engine/arguments/names.hpp"
#include "engine/instantiation.hpp"

namespace wc::engine {
namespace {

counts::Estimate estimateOf(const LaunchResult& result, const exec::Program& program, const counts::Tracer& tracer,
                            const RunOptions& options) {
  static const counts::GpuModel usual = counts::loadGpuModel();
  const std::optional<cuda::KernelResources> resources = options.resources ? options.resources() : std::nullopt;
  const cuda::KernelResources known = resources.value_or(cuda::KernelResources());
  return counts::estimateOf(
      {program, result.sites, tracer.traces(), result.counts.workgroups, result.geometry.grid.volume(),
       result.schedule.kind == exec::Schedule::Kind::lockstep, tracer.imbalance()},
      {needsOf(result, resources), known.spillStoreBytes, known.spillLoadBytes},
      options.gpu != nullptr ? *options.gpu : usual);
}

}  // namespace

bool isCudaSource(const std::string& path) {
  return hasSuffix(path, {".cu", ".cuh", ".cpp", ".cc", ".cxx", ".h", ".hpp"});
}

LoadedFile loadFile(const std::string& path, const cuda::CompileOptions& options) {
  // Read even source, so that a mistyped path is reported as that, whether or not nvcc is there.
  cuda::Compiled compiled{{path, readText(path)}};
  if (isCudaSource(path)) compiled = cuda::compileToPtx(path, options);
  compiled.ptx.text =
      cuda::withRegisterCap(std::move(compiled.ptx.text), fmt::to_string(fmt::join(options.flags, " ")));
  return {std::make_shared<const ptx::Module>(ptx::parse(std::move(compiled.ptx))), std::move(compiled.warnings)};
}

LoadedFile loadKernel(const std::string& path, const std::string& kernel, const cuda::CompileOptions& options) {
  LoadedFile file = loadFileWith(kernel, path, options);
  const ptx::Module& module = *file.module;
  const std::optional<cuda::CompileOptions> own = options.forOwnArchitecture();
  if (!own || !isCudaSource(path) || module.target > options.architecture) return file;
  const ptx::Function& entry = findKernel(module, kernel);
  const auto standsForInstruction = [](const ptx::Function* function) {
    return function->name.find(cuda::missingInstructionMark) != std::string::npos;
  };
  if (!isa::needsHopper(module, entry) &&
      std::ranges::none_of(isa::functionsReachedFrom(module, entry), standsForInstruction))
    return file;
  file = loadFileWith(kernel, path, *own);
  file.compilerWarnings += options.noteOfOwnArchitecture(path);
  return file;
}

template <class AnyLaunch>
LaunchResult runLaunch(exec::Device& device, exec::LoadedModule& module, AnyLaunch& launch, const RunOptions& options) {
  // Every analysis that comes with the emulator is registered here.
  std::vector<exec::Analysis*> analyses = options.analyses;
  const bool predicts = options.counts && options.predict;
  counts::Tally tally(predicts);
  if (options.counts) analyses.push_back(&tally);
  counts::Tracer tracer;
  if (predicts) analyses.push_back(&tracer);
  counts::BufferTally bufferTally;
  if (options.buffers) analyses.push_back(&bufferTally);
  checks::Checks checks(options.trustsAsync);
  if (options.checks) analyses.push_back(&checks);

  exec::Emulation emulation = device.launch(module, launch, options.emulation, analyses);

  counts::Profile& profile = tally.profile();
  const std::string entry(launch.kernel);
  LaunchResult result{.kernel = options.kernelName.empty() ? demangle(entry).name : options.kernelName,
                      .entry = entry,
                      .geometry = launch.geometry,
                      .staticSharedBytes = emulation.staticSharedBytes,
                      .schedule = options.emulation.schedule,
                      .part = options.emulation.workgroups,
                      .emulationSeconds = emulation.seconds,
                      .counts = profile.total,
                      .lines = std::move(profile.lines),
                      .sites = std::move(profile.sites),
                      .inexact = profile.inexact,
                      .findings = std::move(emulation.findings),
                      .printed = std::move(emulation.printed)};
  result.buffers = bufferTally.buffers();
  if (!checks.sawEverything()) {
    result.findings.push_back(
        {.kind = FindingKind::incomplete, .severity = Severity::warning, .cause = cause::OutOfRoom{}});
  }
  const bool ranWhole = !wasStopped(result.findings) && emulation.workgroups == launch.geometry.grid.volume();
  result.checks = !options.checks                      ? Coverage::off
                  : ranWhole && checks.sawEverything() ? Coverage::complete
                                                       : Coverage::incomplete;
  if (predicts && !wasStopped(result.findings) && result.counts.workgroups != 0) {
    result.estimate = estimateOf(result, tally.program(), tracer, options);
  }
  return result;
}

template LaunchResult runLaunch(exec::Device&, exec::LoadedModule&, Launch&, const RunOptions&);
template LaunchResult runLaunch(exec::Device&, exec::LoadedModule&, const exec::DeviceLaunch&, const RunOptions&);

LaunchResult runLaunch(std::shared_ptr<const ptx::Module> module, Launch& launch, const RunOptions& options) {
  exec::Device device;
  LaunchResult result = runLaunch(device, device.load(std::move(module)), launch, options);
  if (options.leaks && !wasStopped(result.findings)) {
    if (auto leak = leakOfHeap(device)) result.findings.insert(result.findings.begin(), std::move(*leak));
  }
  return result;
}

std::optional<Finding> leakOfHeap(exec::Device& device) {
  cause::Leak leak;
  for (const uint64_t address : device.heap().addresses) {
    const exec::Region& block = *device.memory().find(address);
    leak = {block.name, leak.allocations + 1, leak.bytes + block.bytes};
  }
  if (leak.allocations == 0) return std::nullopt;
  return Finding{.kind = FindingKind::leak, .cause = leak};
}

}  // namespace wc::engine
