// The moves in local memory that differ from those in any other. The words at one address of every stack are a row, so
// they need no gather; and the two words of an 8-byte element lie a row apart.
#pragma once

#include "emulator/exec/context.hpp"

namespace wc::exec {

inline bool movesStackWords(const AccessPart& part, uint32_t elementBytes) {
  return part.space == isa::Space::local && elementBytes >= (part.sideBySide ? 4 : 8);
}

uint64_t loadStackPair(const Context& context, const std::byte* lower);
void loadStackWords(const Context& context, const AccessPart& part, const std::byte* memory, void* row, uint32_t bytes);
void storeStackWords(Context& context, const AccessPart& part, std::byte* memory, const void* row, uint32_t bytes);

}  // namespace wc::exec
