#include "emulator/checks/local_shadow.hpp"

#include <algorithm>

#include "emulator/exec/context.hpp"

namespace wc::checks {
namespace {

/// Spills, arguments and arrays with constant indices are at one address in every thread's stack.
bool isUniform(const exec::Access& access) { return access.offsets == exec::flatPattern.offsets.data(); }

}  // namespace

uint16_t* LocalShadow::rowOf(uint32_t address) {
  const size_t start = size_t{address / unitBytes} * rowLanes_;
  if (start >= undefined_.size()) {
    undefined_.resize(start + rowLanes_);
    suspects_.resize(address / unitBytes + 1);
  }
  return &undefined_[start];
}

void LocalShadow::setSuspects(uint32_t unit, uint32_t bytes) {
  suspectUnits_ += static_cast<uint32_t>(bytes != 0) - static_cast<uint32_t>(suspects_[unit] != 0);
  suspects_[unit] = static_cast<uint16_t>(bytes);
}

void LocalShadow::mark(const exec::LaneMask& lanes, exec::FunctionEntry::Range range, bool isUndefined) {
  for (uint32_t address = range.offset, end = address + range.bytes, bytes = 0; address < end; address += bytes) {
    bytes = std::min(end - address, unitBytes - address % unitBytes);
    const uint32_t bits = ((1U << bytes) - 1) << address % unitBytes, newBits = isUndefined ? bits : 0;
    uint16_t* row = rowOf(address);
    const uint32_t unit = address / unitBytes;
    if (!isUndefined && (suspects_[unit] & bits) == 0) continue;
    if (isUndefined || lanes.count() == laneCount_) setSuspects(unit, (suspects_[unit] & ~bits) | newBits);
    for (const uint32_t warp : exec::SetBits(lanes.warps())) {
      uint16_t* words = row + warp * lanesPerWarp;
      const auto change = [&](size_t lane) { words[lane] = static_cast<uint16_t>((words[lane] & ~bits) | newBits); };
      if (lanes.warp(warp) == exec::wholeWarp) {
        for (size_t lane = 0; lane < lanesPerWarp; ++lane) change(lane);
      } else {
        for (const uint32_t lane : exec::SetBits(lanes.warp(warp))) change(lane);
      }
    }
  }
}

void LocalShadow::enter(const exec::FunctionEntry& entry) {
  mark(*entry.lanes, entry.frame, false);
  for (const exec::FunctionEntry::Range& variable : entry.variables) mark(*entry.lanes, variable, true);
  if (origins_.size() > entry.frame.offset) {
    std::fill_n(&origins_[entry.frame.offset],
                std::min<size_t>(entry.frame.bytes, origins_.size() - entry.frame.offset), 0);
  }
}

void LocalShadow::findUndefined(const exec::Access& access, UndefinedBytes& read) {
  if (suspectUnits_ == 0) return;
  const uint32_t accessBits = (1U << access.bytes) - 1;
  if (isUniform(access)) {
    const uint16_t* row = rowOf(access.base);
    if ((suspects_[access.base / unitBytes] >> access.base % unitBytes & accessBits) == 0) return;
    uint16_t any = 0;
    for (const size_t warp : exec::SetBits(access.lanes->warps())) {
      for (size_t lane = 0; lane < lanesPerWarp; ++lane) any |= row[warp * lanesPerWarp + lane];
    }
    if ((any >> access.base % unitBytes & accessBits) == 0) return;
  }
  rowOf(access.context->stackEnd);
  access.lanes->forEach([&, words = undefined_.data(), base = static_cast<uint32_t>(access.base),
                         offsets = access.offsets, rowLanes = rowLanes_](uint32_t lane) {
    const uint32_t address = base + offsets[lane];
    read.add(lane, words[address / unitBytes * rowLanes + lane] >> address % unitBytes & accessBits);
  });
}

void LocalShadow::write(const exec::Access& access, const UndefinedBytes& undefined) {
  const auto addressIn = [&](uint32_t lane) { return static_cast<uint32_t>(access.base + access.offsets[lane]); };
  if (isUniform(access)) {
    mark(*access.lanes, {addressIn(0), access.bytes}, false);
  } else if (suspectUnits_ != 0) {
    rowOf(access.context->stackEnd);
    access.lanes->forEach([&, words = undefined_.data(), accessBits = (1U << access.bytes) - 1](uint32_t lane) {
      const uint32_t address = addressIn(lane);
      words[address / unitBytes * rowLanes_ + lane] &= ~(accessBits << address % unitBytes);
    });
  }
  undefined.lanes.forEach([&](uint32_t lane) {
    const uint32_t address = addressIn(lane);
    rowOf(address)[lane] |= undefined.masks[lane] << address % unitBytes;
    setSuspects(address / unitBytes, suspects_[address / unitBytes] | undefined.masks[lane] << address % unitBytes);
    origins_.resize(std::max<size_t>(origins_.size(), address + access.bytes));
    std::fill_n(&origins_[address], access.bytes, undefined.origins[lane / lanesPerWarp] + 1);
  });
}

void LocalShadow::copy(const exec::LaneMask& lanes, uint32_t from, uint32_t to, uint32_t bytes) {
  mark(lanes, {to, bytes}, false);
  for (uint32_t byte = 0; byte < bytes; ++byte) {
    const std::optional<OriginId> origin = originAt(from + byte);
    if (!origin) continue;
    origins_.resize(std::max<size_t>(origins_.size(), to + byte + 1));
    origins_[to + byte] = *origin + 1;
    setSuspects((to + byte) / unitBytes, suspects_[(to + byte) / unitBytes] | 1U << (to + byte) % unitBytes);
    lanes.forEach([&](uint32_t lane) {
      if (isUndefined(lane, from + byte)) rowOf(to + byte)[lane] |= 1U << (to + byte) % unitBytes;
    });
  }
}

std::optional<OriginId> LocalShadow::originAt(uint32_t address) const {
  return address >= origins_.size() || origins_[address] == 0 ? std::nullopt
                                                              : std::optional<OriginId>(origins_[address] - 1);
}

}  // namespace wc::checks
