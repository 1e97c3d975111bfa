// Users' files on their way in. Limits hold before the work: a file that is too large is refused from its size.
// Everything here fails with an InputError that names the path.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>

#include "base/cleanup.hpp"

namespace wc::inline base {

/// For source, PTX, JSON and lists.
inline constexpr uint64_t mostTextBytes = uint64_t{256} << 20;

uint64_t machineMemoryBytes();

/// A file's bytes. A regular file is mapped, so only what is looked at gets read. Pipes work too.
class FileView {
 public:
  explicit FileView(const std::string& path, uint64_t mostBytes = UINT64_MAX);
  FileView(const FileView&) = delete;
  FileView& operator=(const FileView&) = delete;

  std::string_view bytes() const { return bytes_; }

 private:
  Cleanup unmap_;
  std::string copy_;
  std::string_view bytes_;
};

/// Whether the bytes open with UTF-16's byte-order mark, as Windows writes what it calls Unicode.
inline bool isUtf16(std::string_view bytes) { return bytes.starts_with("\xff\xfe") || bytes.starts_with("\xfe\xff"); }

/// A text file without its byte-order mark. UTF-16 becomes UTF-8, and any other bytes stay as they are.
std::string readText(const std::string& path);

/// As readText, but refuses deep nesting, since copying, comparing and printing JSON all recurse.
std::string readJsonText(const std::string& path);

/// Whether `path` ends in one of these suffixes, in either case.
bool hasSuffix(std::string_view path, std::initializer_list<std::string_view> suffixes);

/// In lower case and with its dot: ".cu" for "src/R.CU". Empty if there is none.
std::string suffixOf(std::string_view path);

}  // namespace wc::inline base
