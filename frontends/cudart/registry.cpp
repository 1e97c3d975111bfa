#include "frontends/cudart/registry.hpp"

#include "frontends/cudart/cuda_api.hpp"

namespace wc::cudart {

Registry::Function& Registry::function(const void* hostFunction) {
  require(functions.contains(hostFunction), cudaErrorInvalidDeviceFunction);
  return functions[hostFunction];
}

exec::Region& Registry::variable(const void* hostVariable) {
  const auto found = variables.find(hostVariable);
  exec::Region* region = found != variables.end() ? found->second.module->loaded().symbol(found->second.name) : nullptr;
  require(region != nullptr, cudaErrorInvalidSymbol);
  return *region;
}

void Registry::publish(FatBinary& binary) {
  binary.isPublished = true;
  for (const auto& [hostPointer, name] : binary.managed) {
    const exec::Region* region = binary.module.loaded().symbol(name);
    if (region == nullptr) continue;
    *hostPointer = reinterpret_cast<void*>(region->address);
    variables[*hostPointer] = {&binary.module, name};
  }
}

}  // namespace wc::cudart
