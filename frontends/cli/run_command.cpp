// `warpcount run` and `warpcount compare`: one kernel from a user's file, in the emulator and perhaps also on a GPU.
// All input is checked before the kernel starts, so that a slip in a flag never costs a long run.
#include <cstdio>
#include <memory>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include "base/errors.hpp"
#include "base/files.hpp"
#include "base/progress.hpp"
#include "base/terminal.hpp"
#include "cuda_backend/gpu.hpp"
#include "engine/arguments/arguments.hpp"
#include "engine/arguments/names.hpp"
#include "engine/arrays/elements.hpp"
#include "engine/arrays/npy.hpp"
#include "engine/arrays/npz.hpp"
#include "engine/device/kernel.hpp"
#include "frontends/cli/command.hpp"
#include "frontends/cli/interrupt.hpp"
#include "frontends/cli/present_gpu.hpp"
#include "frontends/cli/run_request.hpp"
#include "report/page.hpp"
#include "report/text.hpp"

namespace wc::cli {
namespace {

void printTo(std::FILE* stream, std::string_view text) { std::fwrite(text.data(), 1, text.size(), stream); }

class KernelRun {
 public:
  explicit KernelRun(const RunRequest& request) : request_(request) {}

  int run() {
    checkRequest(request_);
    prepare();
    if (request_.comparesWithGpu) {
      emulateAndCompare();
    } else {
      emulate();
    }
    return finish();
  }

 private:
  /// A buffer of the launch, and the file that it is saved to or held against.
  struct BufferFile {
    std::string name, path;
    Buffer expected;
  };

  void load() {
    const cuda::CompileOptions& compile = request_.compile;
    KeptFile& kept = (*request_.loadedFiles)[fmt::format(
        "{}", std::tie(request_.file, request_.kernel, compile.definitions, compile.includeDirectories, compile.flags,
                       compile.architecture))];
    if (!kept.module) {
      const engine::LoadedFile file = engine::loadKernel(request_.file, request_.kernel, compile);
      kept.module = file.module;
      printTo(stderr, file.compilerWarnings);
    }
    module_ = kept.module;
    ptxas_ = &kept.ptxas;
  }

  void prepare() {
    load();
    launch_.geometry = request_.geometry;
    engine::LaunchBuilder builder(*module_, engine::findKernel(*module_, request_.kernel), request_.seed, launch_);
    builder.addArguments(request_.arguments);
    for (const Assignment& set : request_.symbols) inContext("--set", [&] { builder.setSymbol(set.name, set.value); });
    for (const Assignment& expect : request_.expectations)
      inContext("--expect", [&] { addExpectation(builder, expect); });
    for (const Assignment& save : request_.saves) {
      inContext("--save", [&] { saves_.push_back({builder.watch(save.name), save.value}); });
    }
    warnings_ = builder.warnings();
    for (const std::string& warning : warnings_) fmt::print(stderr, "warpcount: warning: {}\n", warning);
  }

  void addExpectation(engine::LaunchBuilder& builder, const Assignment& expect) {
    Buffer expected = engine::loadArray(expect.value, expect.name);
    const Buffer& buffer = launch_.buffer(builder.watch(expect.name, expected.type));
    if (buffer.elementCount() != expected.elementCount()) {
      throw InputError(fmt::format("'{}' is {}, but '{}' holds {}", expect.name, engine::layoutOf(buffer), expect.value,
                                   engine::layoutOf(expected)));
    }
    if (buffer.type == ElementType::bf16 && engine::servesAs(expected.type, buffer.type)) expected.type = buffer.type;
    expectations_.push_back({buffer.name, expect.value, std::move(expected)});
  }

  void emulate() {
    ProgressLine progress;
    const Cleanup catcher = catchInterrupts();
    engine::RunOptions options = request_.run;
    options.emulation.interrupt = &interrupted;
    options.emulation.progress = [&](uint64_t done, uint64_t count) {
      progress.show("emulating", static_cast<double>(done) / static_cast<double>(count));
    };
    options.gpu = &request_.gpu;
    options.resources = [&] { return askPtxas().resources; };
    result_ = engine::runLaunch(module_, launch_, options);
    engine::waive(request_.waivers, result_.findings, result_.allowed);
    result_.warnings = warnings_;
  }

  const cuda::PtxasReport& askPtxas() {
    return ptxas_->reportOn(module_->source, launch_.kernel, request_.gpu.computeCapability,
                            {request_.run.emulation.timeoutSeconds, &interrupted, true});
  }

  void fitToModel() {
    const counts::GpuModel& gpu = request_.gpu;
    result_.fit = engine::fitOf(result_, gpu, askPtxas().resources);
    if (auto warning = engine::warningOf(askPtxas(), gpu)) {
      result_.warnings.push_back(std::move(*warning));
      fmt::print(stderr, "warpcount: warning: {}\n", result_.warnings.back());
    }
    if (auto refusal = engine::refusalOfFit(result_.kernel, *result_.fit))
      result_.findings.push_back(std::move(*refusal));
    if (result_.counts.workgroups < result_.geometry.grid.volume() || !ranToItsEnd()) return;
    uint64_t bytes = 0;
    for (const Buffer* buffer : buffersOf(launch_)) bytes += buffer->bytes.size();
    result_.fit->bufferBytes = bytes;
  }

  bool ranToItsEnd() const { return !engine::wasStopped(result_.findings) && !interrupted; }

  void emulateAndCompare() {
    cuda::Gpu gpu;
    Launch onGpu = launch_;
    emulate();
    if (!ranToItsEnd()) return printTo(stderr, "warpcount: the kernel did not finish, so it was not run on the GPU\n");
    try {
      const Cleanup deadline = setGpuDeadline(request_.run.emulation.timeoutSeconds);
      const cuda::Build build = request_.run.emulation.fuse ? cuda::Build::normal : cuda::Build::unoptimized;
      result_.device = {gpu.measure(module_->source, onGpu, {.outputsFrom = build}), {}, build == cuda::Build::normal};
    } catch (const GpuError&) {
      finish();  // The emulator's findings may well explain it.
      throw;
    }
    result_.device->outputs = engine::compareLaunches(launch_, onGpu, result_.inexact, request_.tolerance);
    for (engine::Comparison& output : result_.device->outputs) output.reference = gpu.info().name;
  }

  int finish() {
    if (ranToItsEnd()) {
      compareExpectations();
    } else if (!saves_.empty()) {
      printTo(stderr, "warpcount: the kernel did not finish, so no buffer was saved\n");
    }
    const bool wantsOnlyCounts = request_.takeCounts && request_.demands.requirements.empty();
    if (!interrupted && !wantsOnlyCounts) fitToModel();
    const std::string refusal = ranToItsEnd() ? judge(request_.demands, {&result_, 1}) : "";
    report::SourceText sources;
    sources.add(module_->source.name, module_->source.text);
    print(sources);
    if (request_.takeCounts) {
      if (ranToItsEnd()) request_.takeCounts(result_);
    } else if (!interrupted || request_.wantsJsonAlone()) {
      publish(request_, result_);
    }
    if (interrupted) exitInterrupted();
    if (request_.html) writeFile(*request_.html, report::kernelPage(result_, sources));
    if (ranToItsEnd()) {
      for (const BufferFile& save : saves_) engine::saveNpy(save.path, launch_.buffer(save.name));
    }
    if (!refusal.empty()) throw InputError(refusal);
    return result_.failed() || (request_.strict && result_.hasWarning()) ? failed : fine;
  }

  void compareExpectations() {
    for (const BufferFile& file : expectations_) {
      result_.expectations.push_back(
          engine::compareBuffers(launch_.buffer(file.name), file.expected, request_.tolerance.over({})));
      result_.expectations.back().reference = file.path;
    }
  }

  void print(report::SourceText& sources) const {
    if (request_.wantsJsonAlone() || request_.demands.quiet) {
      const std::string failures = underLets(request_.demands, report::failuresText(result_, sources));
      return printTo(request_.wantsJsonAlone() ? stderr : stdout, failures);
    }
    const std::string verdicts = report::verdictsText(result_, sources);
    printTo(stdout, letsHeading(request_.demands));
    if (const std::string& printed = result_.printed; !printed.empty()) {
      writeUnfiltered(STDOUT_FILENO, printed + (printed.ends_with('\n') ? "\n" : "\n\n"));
    }
    printTo(stdout, report::joinSections({report::headingText(result_), report::explanationText(result_, sources),
                                          ranToItsEnd() ? report::buffersText(launch_) : "", verdicts}));
  }

  const RunRequest& request_;
  std::shared_ptr<const ptx::Module> module_;
  Launch launch_;
  std::vector<BufferFile> saves_, expectations_;
  std::vector<std::string> warnings_;
  cuda::Ptxas* ptxas_ = nullptr;
  engine::LaunchResult result_;
};

Command withRunOptions(Command command, bool comparesWithGpu) {
  const auto request = std::make_shared<RunRequest>();
  request->comparesWithGpu = comparesWithGpu;
  command.options = optionsOf(*request);
  command.run = [request] {
    if (request->comparesWithGpu) aimAtPresentGpu(*request);
    return KernelRun(*request).run();
  };
  command.request = request;
  return command;
}

}  // namespace

Command runCommand() {
  return withRunOptions(
      {.name = "run",
       .summary = "Run a kernel in the emulator, and count what it does",
       .examples = {"warpcount run saxpy.cu --grid 4 --block 256 1024 0.5 x=f32:1024:random y=f32:1024:1",
                    "warpcount run all.ptx --kernel 'tiled<16>' --grid 4,4 --block 16,16 a=a.npy b=b.npy "
                    "c=f32:64x64 64 --save c=c.npy --require 'globalLoads<=32768'"}},
      false);
}

Command compareCommand() {
  return withRunOptions(
      {.name = "compare",
       .summary = "Run a kernel in the emulator and on a GPU, and set the two side by side",
       .examples = {"warpcount compare saxpy.cu --grid 4 --block 256 1024 0.5 x=f32:1024:random y=f32:1024:1"}},
      true);
}

}  // namespace wc::cli
