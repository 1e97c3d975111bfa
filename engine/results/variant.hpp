// What a Python framework says of a kernel that it has compiled, beyond what the PTX tells.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace wc::engine {

/// The terms in which the author wrote, and so those of findings and advice. `pytorch` is for host code alone.
enum class Dialect : uint8_t { cuda, triton, numba, pytorch };

struct Setting {
  std::string name, value;

  bool operator==(const Setting&) const = default;
};

/// One of the kernels that a framework compiles from one function. Each is reported apart.
struct Variant {
  Dialect dialect = Dialect::cuda;
  uint64_t code = 0;              ///< A hash of its PTX.
  std::vector<Setting> settings;  ///< What it was compiled for: constants, types and options.

  /// Shared memory, its barriers, bulk copies and wgmma are the compiler's doing, which the author cannot change.
  bool compilerOwnsShared = false;

  bool operator==(const Variant&) const = default;
};

}  // namespace wc::engine
