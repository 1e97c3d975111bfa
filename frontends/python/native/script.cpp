#include "frontends/python/native/script.hpp"

#include <algorithm>
#include <cstring>

#include <unistd.h>

#include "engine/arguments/parameter_names.hpp"
#include "engine/arguments/signature.hpp"
#include "frontends/python/native/interrupt.hpp"

/// Python looks here after each launch, which costs less than a call.
extern "C" {
int warpcountHasNews = 0;
}

namespace wc::python {
namespace {

using cudart::Needs;
using cudart::Runtime;
using engine::Dialect;

/// Even in Gluon, where shared memory is the author's, all threads that hold a copy of an element store it there.
bool isTritonsOwn(const Finding& finding, const engine::Variant& variant) {
  if (variant.compilerOwnsShared) return finding.kind == FindingKind::sharedRace;
  const auto* race = std::get_if<cause::Race>(&finding.cause);
  return race != nullptr && finding.kind == FindingKind::sharedRace && race->earlier.kind == AccessKind::store &&
         race->later.kind == AccessKind::store && finding.sites[0].source == finding.sites[1].source;
}

std::optional<cuda::KernelResources> resourcesIn(const Json& description) {
  if (!description.contains("registers")) return std::nullopt;
  return cuda::KernelResources{description.at("registers"), description.at("staticSharedBytes"),
                               description.at("spillStoreBytes"), description.at("spillLoadBytes"),
                               description.at("barriers")};
}

}  // namespace

Caller& callerOfThread() {
  thread_local Caller caller;
  return caller;
}

int Script::serve(Needs needs, const std::function<void(Script&, Runtime&)>& work) {
  return cudart::serve(needs, [&](Runtime& runtime) { work(static_cast<Script&>(*cudart::guest), runtime); });
}

void Script::loaded(engine::Kernel& kernel) {
  if (kernel.variant.code != 0) return;
  kernel.variant.code = std::hash<std::string>()(kernel.module().fileOf(kernel.entry()).text);
  const auto expected = expected_.extract(kernel.entry());
  if (!expected) return;
  const Json& description = expected.mapped();
  kernel.describe(description.at("name"), resourcesIn(description));
  kernel.variant.dialect = description.at("dialect") == "triton" ? Dialect::triton : Dialect::numba;
  kernel.variant.compilerOwnsShared = description.value("compilerOwnsShared", false);
  for (const auto& setting : description.at("settings").items())
    kernel.variant.settings.push_back({setting.key(), setting.value()});
  for (const Json& parameter : description.at("parameters"))
    parameters_[&kernel].push_back({parameter.at(0), parameter.at(1)});
  for (const auto& source : description.at("sources").items()) addSource(source.key(), source.value());
  if (kernel.variant.dialect == Dialect::numba) speak(Dialect::numba);
}

const std::vector<Script::Parameter>& Script::parametersOf(const engine::Kernel& kernel) {
  const auto [entry, isNew] = parameters_.try_emplace(&kernel);
  if (!isNew) return entry->second;
  const ptx::Function& syntax = kernel.syntax();
  const std::vector<std::string> names = engine::parameterNames(kernel.module().loaded().syntax(), syntax);
  const engine::Signature signature = engine::signatureOf(syntax);
  for (size_t index = 0; index < names.size(); ++index) {
    const bool isFromSource = names[index] != syntax.variables[syntax.parameters[index]].name;
    const std::optional<ElementType> element = signature.parameters[index].element;
    entry->second.push_back({isFromSource ? names[index] : "argument " + std::to_string(index + 1),
                             element ? static_cast<uint32_t>(bytesOf(*element)) : 1});
  }
  return entry->second;
}

/// A tensor map and most structures start with their pointer. Findings count elements from an allocation's start, so
/// the name says if the argument is a view that starts later.
void Script::nameArguments(const engine::command::Launch& launch) {
  const std::vector<Parameter>& parameters = parametersOf(*launch.kernel);
  engine::Allocations& allocations = runtime_.device.allocations();
  std::map<uint64_t, Parameter> names;
  for (size_t index = 0; index < std::min(parameters.size(), launch.arguments.size()); ++index) {
    const std::vector<std::byte>& bytes = launch.arguments[index].bytes;
    uint64_t pointer = 0;
    if (parameters[index].name.empty() || bytes.size() < sizeof pointer) continue;
    std::memcpy(&pointer, bytes.data(), sizeof pointer);
    const exec::Region* region = allocations.regionAt(pointer);
    if (region == nullptr) continue;
    const auto [entry, isNew] = names.try_emplace(region->address, parameters[index]);
    std::string& name = entry->second.name;
    if (!isNew) name += '/' + parameters[index].name;
    if (isNew && pointer != region->address) name.insert(0, "the storage of ");
  }
  for (const auto& [address, parameter] : names) allocations.rename(address, parameter.name, parameter.elementBytes);
}

void Script::willLaunch(const engine::command::Launch& launch) {
  nameArguments(launch);
  catchInterrupt();
}

void Script::spend(double bytes, double flops, double peakGflops) {
  const counts::GpuModel& gpu = runtime_.device.gpu();
  const double bytesPerMicrosecond = gpu.rates.dramCopyBytesPerCycle * gpu.clockMHz;
  microseconds += gpu.rates.launchMicroseconds + std::max(bytes / bytesPerMicrosecond, flops / (peakGflops * 1e3));
}

void Script::willRun(const engine::Command& command) {
  const auto bytesIn = [](const engine::Box& box) { return static_cast<double>(box.width * box.height * box.depth); };
  const auto isOnDevice = [&](const engine::Rows& rows) {
    return runtime_.device.allocations().kindAt(rows.address) == MemoryKind::device;
  };
  if (const auto* fill = std::get_if<engine::command::Fill>(&command)) spend(bytesIn(fill->box), 0, 1);
  if (const auto* copy = std::get_if<engine::command::Copy>(&command)) {
    constexpr double busBytesPerMicrosecond = 25e3;  // PCIe 4.0, since models say nothing of the bus.
    spend(2 * bytesIn(copy->box), 0, 1);
    if (!isOnDevice(copy->to) || !isOnDevice(copy->from)) microseconds += bytesIn(copy->box) / busBytesPerMicrosecond;
  }
}

void Script::launched(engine::LaunchResult& result) {
  releaseInterrupt();
  if (result.variant.dialect == Dialect::triton)
    std::erase_if(result.findings, [&](const Finding& each) { return isTritonsOwn(each, result.variant); });
  microseconds += result.estimate ? result.estimate->prediction.microseconds : result.emulationSeconds * 1e6;
  predictedAll_ &= result.estimate.has_value() || engine::wasStopped(result.findings);
  std::vector<Finding> findings = result.findings;
  for (Finding& finding : findings) finding.kernel = result.kernel;
  tell(std::move(findings), result.variant.dialect);
  if (recorders == 0) return;
  engine::LaunchResult& kept = recorded.emplace_back(result);
  engine::waive(runtime_.device.options().waivers, kept.findings, kept.allowed);
}

void Script::mistaken(Finding& finding) {
  auto* copy = std::get_if<cause::UndefinedCopy>(&finding.cause);
  if (copy != nullptr && !callerOfThread().call.empty()) copy->call = callerOfThread().call;
  Finding placed = finding;
  if (placed.sites.empty()) placed.sites = caller();
  if (copy != nullptr && copy->origin) placed.sites.push_back(copy->origin->site);
  tell({std::move(placed)}, dialect_);
}

bool Script::hears(engine::Notice& notice) {
  if (auto* ended = std::get_if<engine::notice::LaunchEnded>(&notice)) launched(ended->result);
  if (auto* finding = std::get_if<Finding>(&notice)) mistaken(*finding);
  if (const auto* refusal = std::get_if<engine::notice::CannotRun>(&notice)) {
    releaseInterrupt();
    tell(Json{{"refusal", refusal->reason}});
  }
  if (auto* routine = std::get_if<engine::notice::RoutineRan>(&notice)) {
    if (routine->name.starts_with("torch.")) routine->name = "PyTorch's own operators";
  }
  if (auto* times = std::get_if<engine::notice::EventsTimed>(&notice)) {
    times->predicted = predictedAll_;
    return toldOfTimes_.insert(predictedAll_).second;
  }
  return true;
}

void Script::tell(std::vector<Finding> findings, Dialect dialect) {
  std::vector<Finding> allowed;
  engine::waive(runtime_.device.options().waivers, findings, allowed);
  for (const Finding& finding : findings) tell(newsOf(finding, dialect));
}

void Script::tell(Json news) {
  constexpr size_t mostUnread = 1000;  // A script that calls the driver itself never asks.
  if (news_.size() < mostUnread) news_.push_back(std::move(news));
  warpcountHasNews = 1;
}

Json Script::takeNews() {
  warpcountHasNews = 0;
  return std::exchange(news_, Json::array());
}

void Script::speak(Dialect dialect) {
  if (dialect <= dialect_) return;
  dialect_ = dialect;
  runtime_.notify(engine::notice::HostedBy{dialect});
}

std::vector<FindingSite> Script::caller() const {
  const SourceLine& source = callerOfThread().source;
  if (source.line == 0) return {};
  return {{.source = source, .onHost = true}};
}

std::chrono::steady_clock::time_point Script::now() const {
  using Clock = std::chrono::steady_clock;
  return Clock::time_point(
      std::chrono::round<Clock::duration>(std::chrono::duration<double, std::micro>(microseconds)));
}

std::string Script::located(const char* source) const {
  std::array<char, 8192> directive{};
  if (locate != nullptr) locate(source, directive.data(), directive.size() - 1);
  return directive.data() + std::string(source);
}

extern "C" {

/// Gives the GPU. Under `exec`, the options of that stand.
const char* warpcountStart(const char* request, decltype(Script::locate) locate) {
  return attempt(request, [&](const Json& keywords) {
    engine::DeviceOptions options = deviceOptionsOf(keywords);
    options.watcher = getppid();
    Runtime::standAlone(std::move(options));
    Json gpu;
    cudart::serve(Needs::nothing, [&](Runtime& runtime) {
      auto* script = new Script(runtime);
      script->locate = locate;
      cudart::guest = script;
      gpu = {{"name", runtime.device.gpu().name}, {"capability", runtime.device.gpu().computeCapability}};
    });
    return gpu;
  });
}

void warpcountSetCaller(const char* file, uint32_t line, const char* call) { callerOfThread() = {{file, line}, call}; }

const char* warpcountExpectKernel(const char* request) {
  return attempt(request, [](const Json& description) {
    return Script::serve(Needs::nothing, [&](Script& script, Runtime&) { script.expect(description); });
  });
}

const char* warpcountTakeNews(const char* request) {
  return attempt(request, [](const Json&) {
    Json news = Json::array();
    Script::serve(Needs::nothing, [&](Script& script, Runtime&) { news = script.takeNews(); });
    return news;
  });
}

/// Starts or ends a recording, or neither, and gives the launches since the last call.
const char* warpcountRecord(const char* request) {
  return attempt(request, [](const Json& change) {
    Json handles = Json::array();
    Script::serve(Needs::nothing, [&](Script& script, Runtime&) {
      script.recorders += change.get<int>();
      for (engine::LaunchResult& result : std::exchange(script.recorded, {}))
        handles.push_back(handleFor(std::move(result)));
    });
    return handles;
  });
}

double warpcountClock() {
  double microseconds = 0;
  Script::serve(Needs::nothing, [&](Script& script, Runtime& runtime) {
    microseconds = script.microseconds;
    runtime.notify(engine::notice::EventsTimed{});
  });
  return microseconds;
}

const char* warpcountTuned(const char* request) {
  return attempt(request, [](const Json& tuning) {
    engine::notice::Tuned tuned{tuning.at("kernel"), tuning.at("key")};
    for (const Json& trial : tuning.at("trials")) {
      tuned.trials.push_back(
          {trial.at(0), trial.at(1).is_null() ? std::nullopt : std::optional(trial.at(1).get<double>()), trial.at(2)});
    }
    return cudart::serve(Needs::nothing, [&](Runtime& runtime) { runtime.notify(tuned); });
  });
}

void warpcountCannotRun(const char* why) {
  cudart::serve(Needs::nothing, [&](Runtime& runtime) { runtime.notify(engine::notice::CannotRun{why}); });
}

}  // extern "C"

}  // namespace wc::python
