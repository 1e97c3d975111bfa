// Findings that the user has allowed.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "emulator/launch/finding.hpp"

namespace wc::engine {

/// Whether the user means that file: by its path, or by the end of it in whole parts.
bool isFileOf(std::string_view named, std::string_view path);

struct Waiver {
  FindingKind kind{};
  std::string file;   ///< The end of a path, in whole parts. Empty for any.
  uint32_t line = 0;  ///< 0 for any.

  /// KIND[@FILE[:LINE]]. Throws InputError.
  static Waiver parse(std::string_view text);

  /// A finding with several sites is covered through any one of them.
  bool covers(const Finding& finding) const;
};

/// One on each line; `#` starts a comment. Throws InputError, naming the line.
std::vector<Waiver> readWaivers(const std::string& path);

/// Moves what the waivers cover from `findings` to `allowed`. What stopped a kernel stays, since nothing after it was
/// run or checked.
void waive(std::span<const Waiver> waivers, std::vector<Finding>& findings, std::vector<Finding>& allowed);

}  // namespace wc::engine
