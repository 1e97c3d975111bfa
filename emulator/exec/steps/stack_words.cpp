#include "emulator/exec/steps/stack_words.hpp"

namespace wc::exec {

uint64_t loadStackPair(const Context& context, const std::byte* lower) {
  const auto* words = reinterpret_cast<const uint32_t*>(lower);
  return uint64_t{words[context.plan.rowLanes]} << 32 | words[0];
}

void loadStackWords(const Context& context, const AccessPart& part, const std::byte* memory, void* row,
                    uint32_t bytes) {
  auto* pairs = static_cast<uint64_t*>(row);
  if (!part.sideBySide)
    return part.lanes->forEach(
        [&](uint32_t lane) { pairs[lane] = loadStackPair(context, memory + part.offsets[lane]); });
  const auto* words = reinterpret_cast<const uint32_t*>(memory);
  const uint32_t warps = part.lanes->warps();
  if (bytes == sizeof(uint32_t)) return context.loops.narrow.expand(static_cast<uint32_t*>(row), 0, words, warps);
  context.loops.wide.insert(pairs, words, 0, ~0U, warps);
  context.loops.wide.insert(pairs, words + context.plan.rowLanes, 32, ~0U, warps);
}

void storeStackWords(Context& context, const AccessPart& part, std::byte* memory, const void* row, uint32_t bytes) {
  auto* words = reinterpret_cast<uint32_t*>(memory);
  if (bytes == sizeof(uint32_t))
    return context.loops.narrow.merge(words, static_cast<const uint32_t*>(row), *part.lanes);
  const auto* pairs = static_cast<const uint64_t*>(row);
  for (uint32_t shift = 0; shift < 64; shift += 32, words += context.plan.rowLanes) {
    if (part.sideBySide) {
      auto* half = reinterpret_cast<uint32_t*>(context.scratchVectors.data());
      context.loops.wide.extract(half, pairs, shift, ~0U, part.lanes->warps());
      context.loops.narrow.merge(words, half, *part.lanes);
    } else {
      part.lanes->forEach([&](uint32_t lane) {
        words[part.offsets[lane] / sizeof(uint32_t)] = static_cast<uint32_t>(pairs[lane] >> shift);
      });
    }
  }
}

}  // namespace wc::exec
