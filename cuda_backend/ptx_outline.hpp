// The little that the backend must know of a PTX text. It reads words, not grammar, so it accepts whatever the
// driver does, including instructions that the emulator lacks.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace wc::cuda {

/// The text's words, strings and punctuation, without comments, line information or debugging sections.
std::vector<std::string_view> ptxCodeWords(std::string_view text, size_t most = SIZE_MAX);

/// NVIDIA's PTX compilers take ASCII only, even in comments and file names, so this blanks the rest.
std::string ptxAsAscii(std::string text);

struct PtxOutline {
  std::string version;                 ///< "9.0"
  uint32_t architecture = 0;           ///< 80 for `.target sm_80`.
  std::vector<std::string> variables;  ///< Those in global and constant memory.
  bool hasAtomics = false;             ///< Of the kind that returns a value.
  bool prints = false;
  bool syncsGrid = false;

  static PtxOutline of(std::string_view text);
};

}  // namespace wc::cuda
