#include "base/terminal.hpp"

#include <bit>
#include <cerrno>
#include <cstdio>

#include <fmt/format.h>
#include <unistd.h>

#include "base/files.hpp"

namespace wc::inline base {
namespace {

int outputError = 0;

/// The bytes of the UTF-8 character that `text` starts with, or 1 if it starts with none.
size_t characterLength(std::string_view text) {
  const auto onesOf = [&](size_t at) { return static_cast<size_t>(std::countl_one(static_cast<uint8_t>(text[at]))); };
  const size_t length = onesOf(0);
  if (length < 2 || length > 4 || length > text.size()) return 1;
  for (size_t at = 1; at < length; ++at) {
    if (onesOf(at) != 1) return 1;
  }
  return length;
}

template <int descriptor>
void filterStream(std::FILE*& stream) {
  const auto write = [](void* /*cookie*/, const char* bytes, size_t count) -> ssize_t {
    // A failure is told at the end, as with a buffer, so that the files of a run are still written.
    if (!writeUnfiltered(descriptor, printable({bytes, count})) && descriptor == STDOUT_FILENO) outputError = errno;
    return static_cast<ssize_t>(count);
  };
  std::FILE* filtered = fopencookie(nullptr, "w", {.write = write});
  if (filtered == nullptr) return;
  std::setvbuf(filtered, nullptr, _IONBF, 0);  // A buffer would cut characters in two.
  stream = filtered;
}

}  // namespace

std::string printable(std::string_view text) {
  std::string shown;
  while (!text.empty()) {
    if (text.starts_with("\r\n")) text.remove_prefix(1);
    const std::string_view character = text.substr(0, characterLength(text));
    text.remove_prefix(character.size());
    // U+0080 to U+00BF are C2 and their own number. A byte that is no UTF-8 is taken for Latin-1.
    const auto code = static_cast<uint8_t>(character.starts_with('\xc2') ? character.back() : character.front());
    const bool isControl = (code < ' ' && code != '\t' && code != '\n') || (code >= 0x7f && code < 0xa0);
    shown += isControl ? fmt::format("\\u{:04x}", code) : character;
  }
  return shown;
}

void filterStandardStreams() {
  // In glibc these are plain variables.
  filterStream<STDOUT_FILENO>(stdout);
  filterStream<STDERR_FILENO>(stderr);
}

int flushStandardOutput() { return std::fflush(nullptr) != 0 ? errno : outputError; }

bool writeUnfiltered(int descriptor, std::string_view bytes) { return Descriptor(dup(descriptor)).write(bytes); }

}  // namespace wc::inline base
