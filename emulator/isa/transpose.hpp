// Small transpositions, in the compilers' generic vectors of 16 bytes, which every CPU has.
#pragma once

#include <cstdint>
#include <cstring>

namespace wc::isa {

using Quad = uint32_t __attribute__((vector_size(16)));

/// Four rows of four words.
struct Square {
  Quad rows[4];
};

[[gnu::always_inline]] inline Quad loadQuad(const void* from) {
  Quad quad;
  std::memcpy(&quad, from, sizeof quad);
  return quad;
}

[[gnu::always_inline]] inline void storeQuad(void* to, Quad quad) { std::memcpy(to, &quad, sizeof quad); }

[[gnu::always_inline]] inline Square transposed(Quad a, Quad b, Quad c, Quad d) {
  const Quad lowAB = __builtin_shufflevector(a, b, 0, 4, 1, 5), highAB = __builtin_shufflevector(a, b, 2, 6, 3, 7);
  const Quad lowCD = __builtin_shufflevector(c, d, 0, 4, 1, 5), highCD = __builtin_shufflevector(c, d, 2, 6, 3, 7);
  return {{__builtin_shufflevector(lowAB, lowCD, 0, 1, 4, 5), __builtin_shufflevector(lowAB, lowCD, 2, 3, 6, 7),
           __builtin_shufflevector(highAB, highCD, 0, 1, 4, 5), __builtin_shufflevector(highAB, highCD, 2, 3, 6, 7)}};
}

}  // namespace wc::isa
