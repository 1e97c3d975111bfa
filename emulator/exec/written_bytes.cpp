#include "emulator/exec/written_bytes.hpp"

#include <algorithm>
#include <bit>
#include <new>

#include "emulator/exec/bit_ranges.hpp"
#include "emulator/exec/region.hpp"

namespace wc::exec {

void WrittenBytes::makeBits() {
  if (bits_) return;
  // calloc does not touch a large block, so a few bytes of a large allocation cost little.
  bits_.reset(static_cast<uint64_t*>(std::calloc(wordsForBits(bytes_) + 1, sizeof(uint64_t))));
  if (!bits_) throw std::bad_alloc();
  if (isComplete()) setBits(bits_.get(), 0, bytes_);
}

void WrittenBytes::remove(uint64_t first, uint64_t count, const UndefinedOrigin* origin) {
  if (count == 0) return;
  makeBits();
  missing_ += clearBits(bits_.get(), first, count);
  if (origin == nullptr) return;
  origin_ = *origin;
  storedFrom_ = std::min(storedFrom_, first);
  storedTo_ = std::max(storedTo_, first + count);
}

uint32_t WrittenBytes::missingAt(uint64_t first, uint32_t count) const {
  if (isComplete()) return 0;
  const uint32_t all = (1U << std::min<uint64_t>(count, bytes_ - first)) - 1;
  if (!bits_) return all;
  const uint64_t* words = bits_.get() + first / 64;
  return all & ~(words[0] >> first % 64 | words[1] << 1 << (63 - first % 64));
}

std::vector<WrittenBytes::Gap> WrittenBytes::gapsIn(uint64_t first, uint64_t count) const {
  if (has(first, count)) return {};
  if (!bits_) return {{first, count}};
  const uint64_t end = first + count;
  const auto next = [&](uint64_t at, bool written) {
    for (; at < end; at = (at | 63) + 1) {
      const uint64_t word = bits_.get()[at / 64], ahead = (written ? word : ~word) >> at % 64;
      if (ahead != 0) return std::min(end, at + std::countr_zero(ahead));
    }
    return end;
  };
  std::vector<Gap> gaps;
  for (uint64_t at = next(first, false); at < end; at = next(at + gaps.back().count, false)) {
    gaps.push_back({at, next(at, true) - at});
  }
  return gaps;
}

void WrittenBytes::add(uint64_t first, uint64_t count) {
  if (isComplete() || count == 0) return;
  if (count == bytes_) {
    missing_ = 0;
  } else {
    makeBits();
    missing_ -= setBits(bits_.get(), first, count);
  }
  if (isComplete()) bits_.reset();
}

bool WrittenBytes::has(uint64_t first, uint64_t count) const {
  if (isComplete() || count == 0) return true;
  // Counting answers for a whole allocation, as each launch asks, without a look at its bits.
  return count <= bytes_ - missing_ && hasAllBits(bits_.get(), first, count);
}

void Region::markWritten(uint64_t offset, uint64_t count) const {
  if (!written) writtenSince->add(offset, count);
}

bool Region::isWritten(uint64_t offset, uint64_t count) const {
  return written || writtenSince->has(offset, std::min(count, bytes - offset));
}

}  // namespace wc::exec
