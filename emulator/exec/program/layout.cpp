#include "emulator/exec/program/layout.hpp"

#include "base/demangle.hpp"

namespace wc::exec {

std::string sourceNameOf(const ptx::Variable& variable) {
  const std::string qualified = demangled(variable.name).value_or(variable.name);
  const size_t scope = qualified.rfind("::");
  return scope == std::string::npos ? qualified : qualified.substr(scope + 2);
}

}  // namespace wc::exec
