// Device code as a program hands it over. It is read only when something in it is first needed.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "emulator/exec/device.hpp"
#include "emulator/exec/loaded_module.hpp"

namespace wc::engine {

class Module {
 public:
  /// Gives one text, or several to be linked.
  using Reader = std::function<std::vector<Ptx>()>;

  Module(Reader read, exec::Device& device) : read_(std::move(read)), device_(&device) {}

  /// Throws InputError if the code cannot be read.
  exec::LoadedModule& loaded();
  /// The text that holds a kernel, as ptxas can take it.
  const Ptx& fileOf(const std::string& entry);
  /// For a new device, on which variables start afresh.
  void moveTo(exec::Device& device);

 private:
  Reader read_;
  exec::Device* device_;
  std::shared_ptr<const ptx::Module> syntax_;
  std::vector<Ptx> linkedFiles_;  ///< If `syntax_` joins several.
  exec::LoadedModule* loaded_ = nullptr;
};

}  // namespace wc::engine
