// C++ names as the source has them.
#pragma once

#include <optional>
#include <string>

namespace wc::inline base {

/// "_ZN2ns5scaleEPf" gives "ns::scale(float*)". Empty for a name that is not mangled.
std::optional<std::string> demangled(const std::string& name);

}  // namespace wc::inline base
