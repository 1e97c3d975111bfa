// The bits of an mbarrier. PTX keeps them opaque, so this layout is ours.
#pragma once

#include <cstdint>

#include "emulator/isa/operation.hpp"

namespace wc::isa {

class Decoder;

struct Mbarrier {
  static constexpr uint32_t countBits = 20, countMask = (1U << countBits) - 1, bytesMask = 2 * countMask + 1;

  uint32_t pending = 0, expected = 0;  ///< Arrivals.
  uint32_t bytes = 0;                  ///< Expected less delivered, modulo 2^21.
  uint32_t parity = 0;

  static Mbarrier of(uint64_t bits) {
    return {uint32_t(bits & countMask), uint32_t(bits >> countBits & countMask),
            uint32_t(bits >> 2 * countBits & bytesMask), uint32_t(bits >> 63)};
  }
  uint64_t bits() const {
    return uint64_t{parity} << 63 | uint64_t{bytes & bytesMask} << 2 * countBits |
           uint64_t{expected & countMask} << countBits | (pending & countMask);
  }
};

/// A phase completes when it lacks neither arrivals nor bytes. A thread that `drops` out is not waited for again.
template <bool drops>
uint64_t arriveOn(uint64_t bits, uint64_t arrivals, uint64_t bytes) {
  Mbarrier barrier = Mbarrier::of(bits);
  if (drops) barrier.expected -= arrivals;
  barrier.pending -= arrivals;
  barrier.bytes = (barrier.bytes + bytes) & Mbarrier::bytesMask;
  if (barrier.pending == 0 && barrier.bytes == 0) barrier = {barrier.expected, barrier.expected, 0, barrier.parity ^ 1};
  return barrier.bits();
}

/// One arrival that releases, on the mbarrier at this operand.
Atomic arrivalAt(Decoder& d, const ptx::Operand& address);

}  // namespace wc::isa
