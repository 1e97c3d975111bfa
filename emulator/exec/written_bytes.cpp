#include "emulator/exec/written_bytes.hpp"

#include <new>

#include "emulator/exec/bit_ranges.hpp"
#include "emulator/exec/region.hpp"

namespace wc::exec {

void WrittenBytes::add(uint64_t first, uint64_t count) {
  if (isComplete() || count == 0) return;
  if (count == bytes_) {
    missing_ = 0;
  } else {
    // calloc does not touch a large block, so a few bytes of a large allocation cost little.
    if (!bits_) bits_.reset(static_cast<uint64_t*>(std::calloc(wordsForBits(bytes_), sizeof(uint64_t))));
    if (!bits_) throw std::bad_alloc();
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

bool Region::isWritten(uint64_t offset, uint64_t count) const { return written || writtenSince->has(offset, count); }

}  // namespace wc::exec
