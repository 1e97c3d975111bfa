#include "engine/device/commands.hpp"

#include <algorithm>
#include <cstring>

#include "emulator/exec/written_bytes.hpp"
#include "engine/device/allocations.hpp"

namespace wc::engine {
namespace {

bool isEmptyBox(const Box& box) { return box.width == 0 || box.height == 0 || box.depth == 0; }

uint64_t offsetOfRow(const Rows& rows, uint64_t slice, uint64_t row) {
  return slice * rows.slicePitch + row * rows.pitch;
}

/// Calls `visit(slice, row)`.
template <class Visit>
void forEachRow(const Box& box, Visit visit) {
  for (uint64_t slice = 0; slice < box.depth; ++slice) {
    for (uint64_t row = 0; row < box.height; ++row) visit(slice, row);
  }
}

/// Bytes of a copy's source that mean nothing, and where they land.
struct UndefinedStretch {
  uint64_t offset, bytes, target;
};

std::vector<UndefinedStretch> undefinedIn(const exec::Region& source, const command::Copy& copy) {
  std::vector<UndefinedStretch> stretches;
  forEachRow(copy.box, [&](uint64_t slice, uint64_t row) {
    const uint64_t start = copy.from.address - source.address + offsetOfRow(copy.from, slice, row);
    for (const auto [first, count] : source.writtenSince->gapsIn(start, copy.box.width)) {
      stretches.push_back({first, count, copy.to.address + offsetOfRow(copy.to, slice, row) + (first - start)});
    }
  });
  return stretches;
}

void passOn(Allocations& allocations, const exec::Region& source, const command::Copy& copy,
            const std::vector<UndefinedStretch>& stretches) {
  const exec::Region* target = allocations.regionAt(copy.to.address);
  const UndefinedOrigin* origin = source.writtenSince->originAt(stretches.front().offset);
  if (target != nullptr && target->storage != target->address) {
    if (target->written) return;
    for (const UndefinedStretch& stretch : stretches) {
      target->writtenSince->remove(stretch.target - target->address, stretch.bytes, origin);
    }
    return;
  }
  // The holes in an array of structures are short, and there are many.
  const auto isShort = [](const UndefinedStretch& stretch) { return stretch.bytes < alignof(double); };
  cause::UndefinedCopy mistake{.call = std::string(copy.call),
                               .allocation = allocations.describe(source),
                               .copied = copy.box.width * copy.box.height * copy.box.depth,
                               .firstOffset = stretches.front().offset,
                               .looksLikePadding = stretches.size() > 1 && std::ranges::all_of(stretches, isShort)};
  for (const UndefinedStretch& stretch : stretches) mistake.undefined += stretch.bytes;
  if (origin != nullptr) mistake.origin = *origin;
  allocations.report(FindingKind::uninitialized, mistake, Severity::warning);
}

}  // namespace

Extent extentOf(const Rows& rows, const Box& box, bool isWritten) {
  ensure(box.width <= rows.pitch || box.height == 1, Status::invalidPitch);
  uint64_t inSlice = 0, bytes = 0;
  ensure(!__builtin_mul_overflow(box.height - 1, rows.pitch, &inSlice) &&
         !__builtin_mul_overflow(box.depth - 1, rows.slicePitch, &bytes) &&
         !__builtin_add_overflow(bytes, inSlice, &bytes) && !__builtin_add_overflow(bytes, box.width, &bytes));
  return {rows.address, bytes, rows.mustBeOnDevice, isWritten};
}

std::byte* Operands::reach(const Rows& rows, const Box& box, Touch::Action action) {
  if (isEmptyBox(box)) return nullptr;
  const bool writes = action == Touch::Action::writes;
  const Extent extent = extentOf(rows, box, writes);
  std::byte* start = allocations_.reach(call_, extent);
  const exec::Region* region = allocations_.regionAt(rows.address);
  if (region == nullptr) return start;
  const auto isAlike = [&](const Touch& other) {
    return other.allocation == region->address && other.action == action;
  };
  const auto known = std::find_if(touches_.rbegin(), touches_.rend(), isAlike);
  Touch& touch = known != touches_.rend() ? *known : touches_.emplace_back(Touch{region->address, action});
  const bool isSolid = box.depth == 1 && rows.pitch == box.width;
  forEachRow(isSolid ? Box{extent.bytes} : box, [&](uint64_t slice, uint64_t row) {
    const uint64_t offset = rows.address - region->address + offsetOfRow(rows, slice, row);
    touch.bytes.add(offset, isSolid ? extent.bytes : box.width);
    if (writes) region->markWritten(offset, isSolid ? extent.bytes : box.width);
  });
  return start;
}

void Operands::touchWhole(uint64_t allocation, Touch::Action action) {
  if (const exec::Region* region = allocations_.regionAt(allocation))
    touches_.emplace_back(Touch{region->address, action}).bytes.add(0, region->bytes);
}

void transfer(Operands& operands, const command::Copy& copy, bool checks) {
  if (isEmptyBox(copy.box)) return;
  Allocations& allocations = operands.allocations();
  const std::byte* source = operands.read(copy.from, copy.box);
  const exec::Region* region = allocations.regionAt(copy.from.address);
  std::vector<UndefinedStretch> undefined;
  if (checks && region != nullptr && !region->written) {
    if (region->storage == region->address) allocations.noteHostWrites();
    undefined = undefinedIn(*region, copy);
  }
  std::byte* target = operands.write(copy.to, copy.box);
  forEachRow(copy.box, [&](uint64_t slice, uint64_t row) {
    std::memmove(target + offsetOfRow(copy.to, slice, row), source + offsetOfRow(copy.from, slice, row),
                 copy.box.width);
  });
  if (!undefined.empty()) passOn(allocations, *region, copy, undefined);
}

void transfer(Operands& operands, const command::Fill& fill) {
  if (isEmptyBox(fill.box)) return;
  std::byte* start = operands.write(fill.to, fill.box);
  forEachRow(fill.box, [&](uint64_t slice, uint64_t row) {
    std::byte* target = start + offsetOfRow(fill.to, slice, row);
    if (fill.valueBytes == 1) {
      std::memset(target, static_cast<int>(fill.value), fill.box.width);
    } else {
      for (uint64_t at = 0; at < fill.box.width; at += fill.valueBytes)
        std::memcpy(target + at, &fill.value, fill.valueBytes);
    }
  });
}

}  // namespace wc::engine
