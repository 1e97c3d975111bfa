#include "emulator/exec/context.hpp"

namespace wc::exec {

StoredValues Access::storedValues() const {
  if (asynchronous) return {{context->stagedCopy}, bytes, 16};
  const auto elementBytes = static_cast<uint8_t>(bytes / elements);
  StoredValues values{{}, elementBytes, static_cast<uint8_t>(elementBytes == 8 ? 8 : 4)};
  values.memory = space == Space::shared
                      ? context->sharedForStores + base
                      : reinterpret_cast<const std::byte*>(region->storage) + (base - region->address);
  for (uint32_t index = 0; index < elements; ++index) {
    const passes::Slot slot = valueSlots[index];
    values.rows[index] =
        static_cast<const std::byte*>(slot != isa::none ? context->row(slot) : context->scratchRow.data());
  }
  return values;
}

}  // namespace wc::exec
