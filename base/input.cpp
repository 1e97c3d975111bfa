#include "base/input.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <cerrno>
#include <system_error>

#include <fcntl.h>
#include <fmt/format.h>
#include <iconv.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/errors.hpp"
#include "base/files.hpp"
#include "base/signals.hpp"
#include "base/text.hpp"

namespace wc::inline base {
namespace {

[[noreturn]] void failToRead(const std::string& path,
                             const std::string& reason = std::generic_category().message(errno)) {
  throw InputError(fmt::format("cannot read '{}': {}", path, reason));
}

std::string readUpTo(const Descriptor& file, const std::string& path, uint64_t mostBytes) {
  std::string contents;
  std::array<char, 1 << 16> chunk;
  while (const ssize_t count = read(file.get(), chunk.data(), chunk.size())) {
    if (count < 0 && errno != EINTR) failToRead(path);
    DeferredSignals::check();
    if (count > 0) contents.append(chunk.data(), count);
    if (contents.size() > mostBytes) {
      failToRead(path, fmt::format("it goes on past the limit of {} MiB", grouped(mostBytes >> 20)));
    }
  }
  return contents;
}

std::string fromUtf16(std::string_view bytes, const std::string& path) {
  iconv_t converter = iconv_open("UTF-8", "UTF-16");
  if (reinterpret_cast<intptr_t>(converter) == -1) failToRead(path, "it is saved as UTF-16; save it as UTF-8");
  const Cleanup closer([converter] { iconv_close(converter); });
  std::string text(bytes.size() / 2 * 3, '\0');
  char *in = const_cast<char*>(bytes.data()), *out = text.data();
  size_t unread = bytes.size(), room = text.size();
  iconv(converter, &in, &unread, &out, &room);
  if (unread > 0) failToRead(path, fmt::format("its UTF-16 is damaged at byte {}", bytes.size() - unread));
  text.resize(text.size() - room);
  return text;
}

bool nestsDeeperThan(std::string_view json, int deepest) {
  int depth = 0;
  bool inString = false;
  for (size_t at = 0; at < json.size() && depth <= deepest; ++at) {
    const char letter = json[at];
    if (letter == '\\') ++at;
    if (letter == '"') inString = !inString;
    if (!inString && (letter == '[' || letter == '{')) ++depth;
    if (!inString && (letter == ']' || letter == '}')) --depth;
  }
  return depth > deepest;
}

}  // namespace

uint64_t machineMemoryBytes() { return static_cast<uint64_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE); }

FileView::FileView(const std::string& path, uint64_t mostBytes) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  struct stat status {};
  if (!file || fstat(file.get(), &status) != 0) failToRead(path);
  // /dev/zero would fill memory.
  if (S_ISCHR(status.st_mode) && isatty(file.get()) == 0 && path != "/dev/null") {
    failToRead(path, "it is a device, not a file");
  }
  const uint64_t size = S_ISREG(status.st_mode) ? status.st_size : 0;
  if (size > mostBytes) {
    failToRead(path, fmt::format("it is too large, with {} where the limit is {} MiB", counted(size, "byte"),
                                 grouped(mostBytes >> 20)));
  }
  if (void* mapped = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file.get(), 0); mapped != MAP_FAILED) {
    unmap_ = Cleanup([=] { munmap(mapped, size); });
    bytes_ = {static_cast<const char*>(mapped), size};
  } else {
    // A string that grows needs room for its copy too.
    copy_ = readUpTo(file, path, std::min(mostBytes, machineMemoryBytes() / 2));
    bytes_ = copy_;
  }
}

std::string readText(const std::string& path) {
  constexpr std::string_view utf8Mark = "\xef\xbb\xbf";
  const FileView file(path, mostTextBytes);
  const std::string_view bytes = file.bytes();
  if (isUtf16(bytes)) return fromUtf16(bytes, path);
  return std::string(bytes.substr(bytes.starts_with(utf8Mark) ? utf8Mark.size() : 0));
}

std::string readJsonText(const std::string& path) {
  constexpr int deepest = 64;
  std::string text = readText(path);
  if (nestsDeeperThan(text, deepest)) {
    failToRead(path, fmt::format("it is nested too deeply; JSON may have at most {} levels", deepest));
  }
  return text;
}

bool hasSuffix(std::string_view path, std::initializer_list<std::string_view> suffixes) {
  return std::ranges::find(suffixes, suffixOf(path)) != suffixes.end();
}

std::string suffixOf(std::string_view path) {
  const size_t dot = path.find_last_of("./");
  std::string suffix(dot == std::string_view::npos || path[dot] == '/' ? "" : path.substr(dot));
  for (char& letter : suffix) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return suffix;
}

}  // namespace wc::inline base
