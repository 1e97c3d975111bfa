// SHA-256 (FIPS 180-4), which names PTX, inputs and outputs in recordings.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace wc::inline base {

class Sha256 {
 public:
  Sha256& add(std::span<const std::byte> bytes);
  Sha256& add(std::string_view text) { return add(std::as_bytes(std::span(text))); }
  /// The digest of all that was added so far, as sha256sum prints it.
  std::string hex() const;

 private:
  static constexpr size_t blockBytes = 64;

  void compress(const std::byte* block);

  std::array<uint32_t, 8> state_ = {0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a,
                                    0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19};
  std::array<std::byte, blockBytes> pending_{};
  uint64_t length_ = 0;
};

inline std::string sha256(std::string_view text) { return Sha256().add(text).hex(); }

}  // namespace wc::inline base
