#include "base/sha256.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace wc::inline base {
namespace {

/// The first 32 bits of the fractions of the first 64 primes' cube roots.
constexpr std::array<uint32_t, 64> roundConstants = {
    0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5, 0x3956c25b, 0x59f111f1, 0x923f82a4, 0xab1c5ed5,
    0xd807aa98, 0x12835b01, 0x243185be, 0x550c7dc3, 0x72be5d74, 0x80deb1fe, 0x9bdc06a7, 0xc19bf174,
    0xe49b69c1, 0xefbe4786, 0x0fc19dc6, 0x240ca1cc, 0x2de92c6f, 0x4a7484aa, 0x5cb0a9dc, 0x76f988da,
    0x983e5152, 0xa831c66d, 0xb00327c8, 0xbf597fc7, 0xc6e00bf3, 0xd5a79147, 0x06ca6351, 0x14292967,
    0x27b70a85, 0x2e1b2138, 0x4d2c6dfc, 0x53380d13, 0x650a7354, 0x766a0abb, 0x81c2c92e, 0x92722c85,
    0xa2bfe8a1, 0xa81a664b, 0xc24b8b70, 0xc76c51a3, 0xd192e819, 0xd6990624, 0xf40e3585, 0x106aa070,
    0x19a4c116, 0x1e376c08, 0x2748774c, 0x34b0bcb5, 0x391c0cb3, 0x4ed8aa4a, 0x5b9cca4f, 0x682e6ff3,
    0x748f82ee, 0x78a5636f, 0x84c87814, 0x8cc70208, 0x90befffa, 0xa4506ceb, 0xbef9a3f7, 0xc67178f2};

uint32_t bigEndianWord(const std::byte* bytes) {
  uint32_t word = 0;
  std::memcpy(&word, bytes, sizeof word);
  return std::endian::native == std::endian::big ? word : __builtin_bswap32(word);
}

}  // namespace

void Sha256::compress(const std::byte* block) {
  using std::rotr;
  std::array<uint32_t, 64> words;
  for (size_t t = 0; t < 16; ++t) words[t] = bigEndianWord(block + 4 * t);
  for (size_t t = 16; t < words.size(); ++t) {
    const uint32_t early = words[t - 15], late = words[t - 2];
    words[t] = words[t - 16] + (rotr(early, 7) ^ rotr(early, 18) ^ (early >> 3)) + words[t - 7] +
               (rotr(late, 17) ^ rotr(late, 19) ^ (late >> 10));
  }

  auto [a, b, c, d, e, f, g, h] = state_;
#pragma GCC unroll 8  // Eight rounds bring the names back to their places, so nothing need move.
  for (size_t t = 0; t < words.size(); ++t) {
    const uint32_t choice = (e & f) ^ (~e & g), majority = (a & b) ^ (a & c) ^ (b & c);
    const uint32_t first = h + (rotr(e, 6) ^ rotr(e, 11) ^ rotr(e, 25)) + choice + roundConstants[t] + words[t];
    const uint32_t second = (rotr(a, 2) ^ rotr(a, 13) ^ rotr(a, 22)) + majority;
    h = g, g = f, f = e, e = d + first;
    d = c, c = b, b = a, a = first + second;
  }
  const std::array<uint32_t, 8> mixed = {a, b, c, d, e, f, g, h};
  for (size_t index = 0; index < state_.size(); ++index) state_[index] += mixed[index];
}

Sha256& Sha256::add(std::span<const std::byte> bytes) {
  while (!bytes.empty()) {
    const size_t held = length_ % blockBytes;
    const size_t taken = std::min(bytes.size(), blockBytes - held);
    std::memcpy(pending_.data() + held, bytes.data(), taken);
    if (held + taken == blockBytes) compress(pending_.data());
    length_ += taken;
    bytes = bytes.subspan(taken);
  }
  return *this;
}

std::string Sha256::hex() const {
  // The padding is a one bit, zeros up to the last eight bytes of a block, and the length in bits.
  std::string padding = "\x80";
  while ((length_ + padding.size() + 8) % blockBytes != 0) padding += '\0';
  for (int shift = 56; shift >= 0; shift -= 8) padding += static_cast<char>(length_ * 8 >> shift);
  return fmt::format("{:08x}", fmt::join(Sha256(*this).add(padding).state_, ""));
}

}  // namespace wc::inline base
