// warpcount.Module: one launch on NumPy's arrays, with no device that outlives it.
#include <cstring>
#include <map>
#include <mutex>

#include <fmt/format.h>

#include "base/cleanup.hpp"
#include "base/errors.hpp"
#include "engine/arguments/arguments.hpp"
#include "engine/arguments/names.hpp"
#include "engine/arguments/parameter_names.hpp"
#include "engine/device/kernel.hpp"
#include "frontends/cudart/guest.hpp"
#include "frontends/python/native/calls.hpp"
#include "frontends/python/native/interrupt.hpp"

namespace wc::python {
namespace {

/// A file, compiled once. A kernel that it must be compiled again for, such as a template's instance, gets its own.
class SourceModule {
 public:
  SourceModule(std::string path, cuda::CompileOptions options)
      : path_(std::move(path)), options_(std::move(options)), whole_(engine::loadFile(path_, options_)) {}

  const engine::LoadedFile& whole() const { return whole_; }

  std::shared_ptr<const ptx::Module> holding(const std::string& kernel) {
    const std::lock_guard lock(mutex_);
    if (const auto found = instances_.find(kernel); found != instances_.end()) return found->second;
    try {
      engine::findKernel(*whole_.module, kernel, "kernel");
      return whole_.module;
    } catch (const InputError&) {
      if (kernel.find('<') == std::string::npos) throw;
      return instances_[kernel] = engine::loadKernel(path_, kernel, options_).module;
    }
  }

  std::optional<cuda::KernelResources> resourcesOf(const ptx::Module& module, const std::string& entry,
                                                   uint32_t architecture) {
    const std::lock_guard lock(mutex_);
    const auto [known, isNew] = resources_.try_emplace({entry, architecture});
    if (isNew) known->second = cuda::kernelResources(module.source, entry, architecture);
    return known->second;
  }

 private:
  std::string path_;
  cuda::CompileOptions options_;
  engine::LoadedFile whole_;
  std::mutex mutex_;
  std::map<std::string, std::shared_ptr<const ptx::Module>> instances_;
  std::map<std::pair<std::string, uint32_t>, std::optional<cuda::KernelResources>> resources_;
};

SourceModule& moduleBehind(uint64_t handle) { return *reinterpret_cast<SourceModule*>(handle); }

std::byte* memoryOf(const Json& value) { return reinterpret_cast<std::byte*>(value.at("address").get<uint64_t>()); }

engine::HostData hostDataOf(const Json& value) {
  using Kind = engine::HostData::Kind;
  const std::optional<ElementType> type = elementTypeNamed(value.at("type").get<std::string>());
  Buffer buffer{.type = type.value_or(ElementType::u8), .shape = value.at("shape")};
  buffer.bytes.assign(memoryOf(value), memoryOf(value) + value.at("bytes").get<size_t>());
  if (value.at("isArray").get<bool>()) return {type ? Kind::arrayOfNumbers : Kind::arrayOfBytes, std::move(buffer)};
  return {type ? Kind::number : Kind::bytes, std::move(buffer)};
}

void copyBack(const Buffer& buffer, const Json& value) {
  if (!buffer.bytes.empty()) std::memcpy(memoryOf(value), buffer.bytes.data(), buffer.bytes.size());
}

Dim3 extentsOf(const Json& extents) { return {extents.at(0), extents.at(1), extents.at(2)}; }

/// The binder's own advice on a value of the wrong kind is for C++.
void checkKinds(const ptx::Function& kernel, const std::vector<std::string>& names, const Json& values) {
  const engine::Signature signature = engine::signatureOf(kernel);
  for (size_t index = 0; index < std::min(values.size(), names.size()); ++index) {
    using Kind = engine::Parameter::Kind;
    const Kind kind = signature.parameters[index].kind;
    const bool isNumber =
        !values[index].at("isArray").get<bool>() && !values[index].at("type").get<std::string>().empty();
    if (!isNumber || (kind != Kind::pointer && kind != Kind::structure)) continue;
    throw InputError(fmt::format("argument {} of {}, '{}', takes {}, not a number", index + 1, signature.text(),
                                 names[index], kind == Kind::pointer ? "an array or None" : "bytes or a NumPy record"));
  }
}

Launch launchOf(const ptx::Module& module, const Json& request) {
  const ptx::Function& kernel = engine::findKernel(module, request.at("kernel").get<std::string>(), "kernel");
  const std::vector<std::string> names = engine::parameterNames(module, kernel);
  checkKinds(kernel, names, request.at("arguments"));
  Launch launch;
  engine::LaunchBuilder builder(module, kernel, 0, launch);
  launch.geometry = {extentsOf(request.at("grid")), extentsOf(request.at("block")), request.at("shared")};
  if (!request.at("cluster").is_null()) launch.geometry.cluster = extentsOf(request.at("cluster"));
  std::vector<engine::HostData> arguments;
  for (const Json& value : request.at("arguments")) arguments.push_back(hostDataOf(value));
  builder.addArguments(std::move(arguments));
  for (size_t index = 0; index < names.size(); ++index) {
    if (auto* buffer = std::get_if<Buffer>(&launch.arguments[index])) buffer->name = names[index];
  }
  for (const auto& variable : request.at("variables").items())
    builder.setSymbol(variable.key(), hostDataOf(variable.value()));
  return launch;
}

void deliverArrays(const Launch& launch, const Json& request) {
  for (size_t index = 0; index < launch.arguments.size(); ++index) {
    if (const auto* buffer = std::get_if<Buffer>(&launch.arguments[index]))
      copyBack(*buffer, request.at("arguments").at(index));
  }
  auto symbol = launch.symbols.begin();
  for (const Json& value : request.at("variables")) {
    if (value.at("isArray").get<bool>()) copyBack(*symbol, value);
    ++symbol;
  }
}

}  // namespace

extern "C" {

const char* warpcountLoadModule(const char* request) {
  return attempt(request, [](const Json& asked) {
    auto* module = new SourceModule(asked.at("path"), {asked.at("include"), asked.at("define"), asked.at("flags")});
    Json kernels = Json::array();
    for (const ptx::Function& function : module->whole().module->functions) {
      if (function.isKernel && function.isDefined) kernels.push_back(engine::demangle(function.name).name);
    }
    return Json{{"module", reinterpret_cast<uint64_t>(module)},
                {"kernels", std::move(kernels)},
                {"warnings", module->whole().compilerWarnings}};
  });
}

void warpcountReleaseModule(uint64_t handle) { delete &moduleBehind(handle); }

const char* warpcountEmulate(const char* request) {
  return attempt(request, [](const Json& asked) {
    SourceModule& source = moduleBehind(asked.at("module"));
    const std::shared_ptr<const ptx::Module> module = source.holding(asked.at("kernel"));
    Launch launch = launchOf(*module, asked);
    engine::DeviceOptions options = deviceOptionsOf(asked.at("options"));
    options.run.gpu = &options.gpu;
    options.run.resources = [&] { return source.resourcesOf(*module, launch.kernel, options.gpu.computeCapability); };
    catchInterrupt();
    const Cleanup release(releaseInterrupt);
    options.run.emulation.interrupt = &cudart::guestInterrupts;
    engine::LaunchResult result = engine::runLaunch(module, launch, options.run);
    if (!engine::wasStopped(result.findings)) deliverArrays(launch, asked);
    result.fit = fitOf(result, options.gpu, options.run.resources());
    if (auto refusal = engine::refusalOfFit(result.kernel, *result.fit)) result.findings.push_back(std::move(*refusal));
    engine::waive(options.waivers, result.findings, result.allowed);
    return handleFor(std::move(result));
  });
}

}  // extern "C"

}  // namespace wc::python
