#include "frontends/cudart/registry.hpp"

#include <cerrno>
#include <utility>

#include <fmt/format.h>

#include "emulator/exec/loaded_module.hpp"
#include "emulator/ptx/linker.hpp"
#include "frontends/cudart/fat_binary.hpp"

namespace wc::cudart {
namespace {

void parseFatBinary(FatBinary& binary) {
  std::vector<std::string> texts = ptxOfFatBinary(binary.wrapper);
  std::vector<ptx::Module> files;
  files.reserve(texts.size());
  for (std::string& text : texts) {
    files.push_back(ptx::parse({fmt::format("{} (as PTX)", program_invocation_short_name), std::move(text)}));
    if (texts.size() > 1) binary.linkedFiles.push_back(files.back().source);
  }
  binary.syntax = std::make_shared<const ptx::Module>(ptx::linkModules(std::move(files)));
}

}  // namespace

const Ptx& FatBinary::fileOf(const std::string& entry) const {
  for (const Ptx& file : linkedFiles) {
    if (file.text.find(fmt::format(".entry {}(", entry)) != std::string::npos) return file;
  }
  return syntax->source;
}

void Registry::addKernel(FatBinary& binary, const void* hostFunction, std::string entry) {
  kernels_[hostFunction] = {&binary, std::move(entry)};
}

void Registry::addVariable(FatBinary& binary, const void* hostVariable, std::string name) {
  variables_[hostVariable] = {&binary, std::move(name)};
}

Kernel* Registry::findKernel(const void* hostFunction) {
  const auto found = kernels_.find(hostFunction);
  return found == kernels_.end() ? nullptr : &found->second;
}

exec::LoadedModule& Registry::load(FatBinary& binary, exec::Device& device) {
  if (binary.loaded != nullptr) return *binary.loaded;
  if (!binary.syntax) parseFatBinary(binary);
  binary.loaded = &device.load(binary.syntax);
  for (const auto& [hostPointer, name] : binary.managed) {
    const exec::Region* region = binary.loaded->symbol(name);
    if (region == nullptr) continue;
    *hostPointer = reinterpret_cast<void*>(region->address);
    addVariable(binary, *hostPointer, name);
  }
  return *binary.loaded;
}

exec::Region& Registry::variable(const void* hostVariable, exec::Device& device) {
  const auto found = variables_.find(hostVariable);
  require(found != variables_.end(), cudaErrorInvalidSymbol);
  exec::Region* region = load(*found->second.binary, device).symbol(found->second.name);
  require(region != nullptr, cudaErrorInvalidSymbol);
  return *region;
}

void Registry::moveTo(exec::Device& device) {
  for (auto& [hostFunction, kernel] : kernels_) kernel.dynamicSharedLimit.reset();
  for (FatBinary& binary : binaries_) {
    // The host asks only once for the addresses of managed variables, so they must be good at all times.
    if (std::exchange(binary.loaded, nullptr) != nullptr && !binary.managed.empty()) load(binary, device);
  }
}

}  // namespace wc::cudart
