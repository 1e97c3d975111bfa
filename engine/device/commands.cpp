#include "engine/device/commands.hpp"

#include <cstring>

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

}  // namespace

void transfer(Allocations& allocations, const command::Copy& copy) {
  if (isEmptyBox(copy.box)) return;
  const std::byte* source = reachBox(allocations, copy.call, copy.from, copy.box, false);
  writeRows(allocations, copy.call, copy.to, copy.box, [&](std::byte* target, uint64_t slice, uint64_t row) {
    std::memmove(target, source + offsetOfRow(copy.from, slice, row), copy.box.width);
  });
}

void transfer(Allocations& allocations, const command::Fill& fill) {
  if (isEmptyBox(fill.box)) return;
  writeRows(allocations, fill.call, fill.to, fill.box, [&](std::byte* target, uint64_t /*slice*/, uint64_t /*row*/) {
    std::memset(target, fill.value, fill.box.width);
  });
}

}  // namespace wc::engine
