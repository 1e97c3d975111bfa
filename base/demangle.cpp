#include "base/demangle.hpp"

#include <cstdlib>
#include <memory>

#include <cxxabi.h>

namespace wc::inline base {

std::optional<std::string> demangled(const std::string& name) {
  // The demangler also reads bare types, and would call a kernel named "f" a float.
  if (!name.starts_with("_Z")) return std::nullopt;
  const std::unique_ptr<char, void (*)(void*)> text(abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr),
                                                    std::free);
  return text ? std::optional<std::string>(text.get()) : std::nullopt;
}

}  // namespace wc::inline base
