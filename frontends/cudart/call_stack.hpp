// Where the user's program called us from.
#pragma once

#include <array>
#include <optional>

#include "emulator/launch/finding.hpp"

namespace wc::cudart {

class CallStack {
 public:
  static CallStack here();

  /// The innermost line of the user's own. It takes debug information and binutils' addr2line, and is slow.
  std::optional<SourceLine> line() const;

  bool operator<(const CallStack& other) const { return returns_ < other.returns_; }

 private:
  std::array<void*, 12> returns_{};  ///< Outside this library, innermost first.
};

}  // namespace wc::cudart
