// Reading and writing users' files. Every failure is an InputError that names the path and the system's reason.
#pragma once

#include <initializer_list>
#include <string>
#include <string_view>

namespace wc::inline base {

/// The file's bytes, unchanged. Pipes such as /dev/stdin work too.
std::string readFile(const std::string& path);

bool isFile(const std::string& path);
bool isDirectory(const std::string& path);

/// Throws if writeFile would, and changes nothing. Call it before a long run rather than lose the run's result.
void checkWritable(const std::string& path);

/// Replaces the file in one step, so that a failed or interrupted write leaves the old one whole. A symbolic link is
/// followed and stays a link, and the old file's permissions are kept. What cannot be replaced (/dev/stdout, a pipe,
/// a device) is written in place.
void writeFile(const std::string& path, std::string_view contents);
void writeFile(const std::string& path, std::initializer_list<std::string_view> pieces);

/// A fresh directory under $TMPDIR, removed with all that it holds.
class TemporaryDirectory {
 public:
  TemporaryDirectory();
  ~TemporaryDirectory();
  TemporaryDirectory(const TemporaryDirectory&) = delete;
  TemporaryDirectory& operator=(const TemporaryDirectory&) = delete;

  const std::string& path() const { return path_; }
  /// The path of `name` inside it.
  std::string operator/(std::string_view name) const { return path_ + '/' + std::string(name); }

 private:
  std::string path_;
};

}  // namespace wc::inline base
