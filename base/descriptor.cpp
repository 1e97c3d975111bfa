#include "base/descriptor.hpp"

#include <array>
#include <cerrno>

#include <unistd.h>

namespace wc::inline base {

Descriptor::~Descriptor() {
  if (number_ >= 0) close(number_);
}

bool Descriptor::write(std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t count = ::write(number_, bytes.data(), bytes.size());
    if (count < 0 && errno != EINTR) return false;
    if (count > 0) bytes.remove_prefix(count);
  }
  return true;
}

bool Descriptor::readToEnd(std::string& appended) const {
  std::array<char, 1 << 16> chunk;
  while (const ssize_t count = read(number_, chunk.data(), chunk.size())) {
    if (count < 0 && errno != EINTR) return false;
    if (count > 0) appended.append(chunk.data(), count);
  }
  return true;
}

}  // namespace wc::inline base
