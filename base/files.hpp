// Reading and writing files. A function that is given a path fails with an InputError that names it and the system's
// reason.
#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>

namespace wc::inline base {

/// An open file descriptor, closed with its owner. Reads and writes carry on through signals and short counts.
class Descriptor {
 public:
  /// Takes the result of open() or its like. A failed one leaves this false, and errno as it was.
  explicit Descriptor(int number = -1) : number_(number) {}
  ~Descriptor();
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }

  /// An empty file that has no name and lies in memory.
  static Descriptor inMemory();

  int get() const { return number_; }
  explicit operator bool() const { return number_ >= 0; }

  /// Both return false on failure, with the reason in errno.
  bool write(std::string_view bytes) const;
  bool readToEnd(std::string& appended) const;

 private:
  int number_;
};

/// The file's bytes, unchanged. Pipes such as /dev/stdin work too.
std::string readFile(const std::string& path);

bool isFile(const std::string& path);
bool isDirectory(const std::string& path);
/// The absolute path with its links resolved, or the path itself if nothing is there.
std::string resolvedPath(const std::string& path);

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
