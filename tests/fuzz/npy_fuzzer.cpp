// Any file is either refused with an InputError, or gives a buffer that survives being written and read again.
#include <cstdint>
#include <cstdlib>

#include "base/errors.hpp"
#include "engine/arrays/npy.hpp"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  wc::Buffer buffer;
  std::string written;
  try {
    buffer = wc::engine::parseNpy({reinterpret_cast<const char*>(data), size}, "fuzzed.npy");
    written = wc::engine::npyHeaderOf(buffer);
  } catch (const wc::InputError&) {
    return 0;
  }
  for (const std::byte byte : buffer.bytes) written += static_cast<char>(byte);
  const wc::Buffer again = wc::engine::parseNpy(written, "written.npy");
  if (again.type != buffer.type || again.shape != buffer.shape || again.bytes != buffer.bytes) std::abort();
  return 0;
}
