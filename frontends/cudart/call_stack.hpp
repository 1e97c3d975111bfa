// Where the user's program called us from.
#pragma once

#include <array>
#include <optional>

#include "emulator/launch/finding.hpp"

namespace wc::cudart {

class CallStack {
 public:
  static CallStack here();

  struct Place {
    std::optional<SourceLine> line;
    bool throughToolkit = false;  ///< Thrust or CUB made the call.
  };
  /// The innermost line of the user's own takes debug information and binutils' addr2line, and is slow to find.
  Place place() const;

  /// The file that called us, and the outermost of its exported functions that is running, if one shows.
  struct Entry {
    std::string file, function;
    bool isProgram = false;
  };
  Entry entry() const;

  bool operator<(const CallStack& other) const { return returns_ < other.returns_; }

 private:
  std::array<void*, 32> returns_{};  ///< Outside this library, innermost first.
};

}  // namespace wc::cudart
