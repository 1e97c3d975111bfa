// A file that the build copied into the program (cmake/Embed.cmake).
#pragma once

#include <span>
#include <string_view>

namespace wc::inline base {

struct EmbeddedFile {
  std::string_view name;  ///< Its path from the folder that the build named.
  std::string_view text;  ///< Any bytes, zeros included.
};

using EmbeddedFiles = std::span<const EmbeddedFile>;

/// Null if no file has that name.
inline const EmbeddedFile* findEmbedded(EmbeddedFiles files, std::string_view name) {
  for (const EmbeddedFile& file : files) {
    if (file.name == name) return &file;
  }
  return nullptr;
}

}  // namespace wc::inline base
