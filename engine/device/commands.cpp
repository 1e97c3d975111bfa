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

std::byte* reachBox(Allocations& allocations, std::string_view call, const Rows& rows, const Box& box, bool written) {
  ensure(box.width <= rows.pitch || box.height == 1, Status::invalidPitch);
  uint64_t inSlice = 0, bytes = 0;
  ensure(!__builtin_mul_overflow(box.height - 1, rows.pitch, &inSlice) &&
         !__builtin_mul_overflow(box.depth - 1, rows.slicePitch, &bytes) &&
         !__builtin_add_overflow(bytes, inSlice, &bytes) && !__builtin_add_overflow(bytes, box.width, &bytes));
  return allocations.reach(call, {rows.address, bytes, rows.mustBeOnDevice, written});
}

/// Calls `write(target, slice, row)` for each row.
template <class Write>
void writeRows(Allocations& allocations, std::string_view call, const Rows& rows, const Box& box, Write write) {
  std::byte* start = reachBox(allocations, call, rows, box, true);
  for (uint64_t slice = 0; slice < box.depth; ++slice) {
    for (uint64_t row = 0; row < box.height; ++row) {
      write(start + offsetOfRow(rows, slice, row), slice, row);
      allocations.markWritten(rows.address + offsetOfRow(rows, slice, row), box.width);
    }
  }
}

/// Bytes of a copy's source that mean nothing, and where they land.
struct UndefinedStretch {
  uint64_t offset, bytes, target;
};

std::vector<UndefinedStretch> undefinedIn(const exec::Region& source, const command::Copy& copy) {
  std::vector<UndefinedStretch> stretches;
  for (uint64_t slice = 0; slice < copy.box.depth; ++slice) {
    for (uint64_t row = 0; row < copy.box.height; ++row) {
      const uint64_t start = copy.from.address - source.address + offsetOfRow(copy.from, slice, row);
      for (const auto [first, count] : source.writtenSince->gapsIn(start, copy.box.width)) {
        stretches.push_back({first, count, copy.to.address + offsetOfRow(copy.to, slice, row) + (first - start)});
      }
    }
  }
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

void transfer(Allocations& allocations, const command::Copy& copy, bool checks) {
  allocations.countCall(copy.call);
  if (isEmptyBox(copy.box)) return;
  const std::byte* source = reachBox(allocations, copy.call, copy.from, copy.box, false);
  const exec::Region* region = allocations.regionAt(copy.from.address);
  std::vector<UndefinedStretch> undefined;
  if (checks && region != nullptr && !region->written) {
    if (region->storage == region->address) allocations.noteHostWrites();
    undefined = undefinedIn(*region, copy);
  }
  writeRows(allocations, copy.call, copy.to, copy.box, [&](std::byte* target, uint64_t slice, uint64_t row) {
    std::memmove(target, source + offsetOfRow(copy.from, slice, row), copy.box.width);
  });
  if (!undefined.empty()) passOn(allocations, *region, copy, undefined);
}

void transfer(Allocations& allocations, const command::Fill& fill) {
  allocations.countCall(fill.call);
  if (isEmptyBox(fill.box)) return;
  writeRows(allocations, fill.call, fill.to, fill.box, [&](std::byte* target, uint64_t /*slice*/, uint64_t /*row*/) {
    std::memset(target, fill.value, fill.box.width);
  });
}

}  // namespace wc::engine
