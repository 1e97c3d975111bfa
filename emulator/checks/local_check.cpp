#include "emulator/checks/local_check.hpp"

#include <algorithm>
#include <bit>

#include "emulator/exec/program/source_lines.hpp"

namespace wc::checks {

inline uint16_t* LocalCheck::rowOf(uint32_t address) {
  const size_t start = size_t{address / unitBytes} * lanes_;
  if (start >= written_.size()) written_.resize(start + lanes_);
  return &written_[start];
}

void LocalCheck::mark(const exec::LaneMask& lanes, exec::FunctionEntry::Range range, bool written) {
  for (uint32_t address = range.offset, end = address + range.bytes, bytes = 0; address < end; address += bytes) {
    bytes = std::min(end - address, unitBytes - address % unitBytes);
    const uint32_t bits = ((1U << bytes) - 1) << address % unitBytes, newBits = written ? bits : 0;
    uint16_t* row = rowOf(address);
    const auto change = [&](uint32_t lane) { row[lane] = static_cast<uint16_t>((row[lane] & ~bits) | newBits); };
    for (const uint32_t warp : exec::SetBits(lanes.warps())) {
      if (lanes.warp(warp) == exec::wholeWarp) {
        for (uint32_t lane = 0; lane < lanesPerWarp; ++lane) change(warp * lanesPerWarp + lane);
      } else {
        for (const uint32_t lane : exec::SetBits(lanes.warp(warp))) change(warp * lanesPerWarp + lane);
      }
    }
  }
}

void LocalCheck::enter(const exec::FunctionEntry& entry) {
  mark(*entry.lanes, entry.frame, false);
  for (const exec::FunctionEntry::Range& argument : entry.arguments) mark(*entry.lanes, argument, true);
}

void LocalCheck::check(const exec::Access& access, uint64_t workgroup, Reports& reports) {
  const uint32_t accessBits = (1U << access.bytes) - 1;
  const bool reads = access.kind != exec::Access::Kind::store, writes = access.kind != exec::Access::Kind::load;
  uint32_t readers = 0, firstReader = 0, firstByte = 0;
  access.lanes->forEach([&](uint32_t lane) {
    const auto address = static_cast<uint32_t>(access.base + access.offsets[lane]);
    uint16_t& word = rowOf(address)[lane];
    const uint32_t missing = accessBits << address % unitBytes & ~word;
    if (missing == 0) return;
    if (writes) word |= missing;
    if (!reads || readers++ != 0) return;
    firstReader = lane;
    firstByte = address / unitBytes * unitBytes + std::countr_zero(missing);
  });
  // Under -G the toolkit's templates copy padding and empty structs all the time, and a user can do nothing about it.
  const auto [instruction, blame] = access.site;
  if (readers == 0 || instruction != blame || exec::isToolkitHeader(launch_.instructions[blame].source.file)) return;
  const Suspect reader{Accessor::of(access, false), workgroup, firstReader};
  reports.of({Hazard::unwritten, isa::Space::local, nullptr, firstByte, reader}).count += readers;
}

}  // namespace wc::checks
