#include "engine/run.hpp"

#include <algorithm>
#include <cctype>
#include <utility>

#include "base/files.hpp"
#include "counts/tally.hpp"
#include "emulator/checks/checks.hpp"
#include "engine/arguments/names.hpp"

namespace wc::engine {
namespace {

bool isCudaSource(const std::string& path) {
  std::string extension = path.substr(std::min(path.size(), path.rfind('.')));
  for (char& c : extension) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  constexpr std::string_view extensions[] = {".cu", ".cuh", ".cpp", ".cc", ".cxx", ".h", ".hpp"};
  return std::ranges::find(extensions, extension) != std::end(extensions);
}

}  // namespace

LoadedFile loadFile(const std::string& path, const cuda::CompileOptions& options) {
  // Read even source, so that a mistyped path is reported as that, whether or not nvcc is there.
  cuda::Compiled compiled{{path, readFile(path)}};
  if (isCudaSource(path)) compiled = cuda::compileToPtx(path, options);
  return {std::make_shared<const ptx::Module>(ptx::parse(std::move(compiled.ptx))), std::move(compiled.warnings)};
}

template <class AnyLaunch>
LaunchResult runLaunch(exec::Device& device, exec::LoadedModule& module, AnyLaunch& launch, const RunOptions& options) {
  // Every analysis that comes with the emulator is registered here.
  std::vector<exec::Analysis*> analyses = options.analyses;
  counts::Tally tally;
  if (options.counts) analyses.push_back(&tally);
  checks::Checks checks;
  if (options.checks) analyses.push_back(&checks);

  exec::Emulation emulation = device.launch(module, launch, options.emulation, analyses);

  counts::Profile& profile = tally.profile();
  const std::string entry(launch.kernel);
  LaunchResult result{.kernel = demangle(entry).name,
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
  if (!checks.sawEverything()) {
    result.warnings.emplace_back("the race checks ran out of room and forgot some accesses; try a smaller launch");
  }
  return result;
}

template LaunchResult runLaunch(exec::Device&, exec::LoadedModule&, Launch&, const RunOptions&);
template LaunchResult runLaunch(exec::Device&, exec::LoadedModule&, const exec::DeviceLaunch&, const RunOptions&);

LaunchResult runLaunch(std::shared_ptr<const ptx::Module> module, Launch& launch, const RunOptions& options) {
  exec::Device device;
  return runLaunch(device, device.load(std::move(module)), launch, options);
}

}  // namespace wc::engine
