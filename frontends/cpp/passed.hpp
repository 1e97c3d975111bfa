// What a public Argument holds, and how its elements move between the caller's memory and a buffer.
#pragma once

#include <optional>

#include <warpcount/warpcount.hpp>

#include "emulator/launch/buffer.hpp"

namespace warpcount::detail {

struct Passed {
  Use use;
  View view;       ///< Its memory is the caller's, and may be touched only if `isWritten()`.
  wc::Bytes copy;  ///< The elements, otherwise.

  bool isBuffer() const { return use != Use::number && use != Use::bytes; }
  bool isWritten() const { return use == Use::output || use == Use::inOut; }

  /// Empty for elements that are not numbers.
  std::optional<wc::ElementType> type() const;
  /// What the kernel starts with.
  wc::Bytes contents() const;
  /// Gives the caller what the kernel left.
  void deliver(const wc::Bytes& bytes) const;
};

}  // namespace warpcount::detail
