#include "emulator/exec/program/layout.hpp"

#include <cstdlib>
#include <memory>

#include <cxxabi.h>

namespace wc::exec {

std::string sourceNameOf(const ptx::Variable& variable) {
  if (!variable.name.starts_with("_Z")) return variable.name;
  const std::unique_ptr<char, void (*)(void*)> demangled(
      abi::__cxa_demangle(variable.name.c_str(), nullptr, nullptr, nullptr), std::free);
  if (!demangled) return variable.name;
  const std::string_view qualified = demangled.get();
  const size_t scope = qualified.rfind("::");
  return std::string(scope == std::string_view::npos ? qualified : qualified.substr(scope + 2));
}

}  // namespace wc::exec
