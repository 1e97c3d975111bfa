// Vector loops for what a warp's lanes do together: shuffles, and the matrix kernels under mma, wmma and wgmma.
//
// The kernel unpacks both factors into plain matrices of floats, and then makes the sums a tile of 8 x 8 at a time, in
// the order that isa/matrix_product.cpp defines. Floats serve for 8-bit integers too, whose sums stay below 2^24.
#include "emulator/exec/simd/levels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "emulator/exec/simd/warp_loops.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "emulator/exec/simd/eights-inl.hpp"
#include "emulator/isa/matrix_product.hpp"

HWY_BEFORE_NAMESPACE();
namespace wc::exec::HWY_NAMESPACE {
namespace {

void permuteLaneByLane(uint32_t* result, const uint32_t* source, const Permutation& permutation, uint32_t warps) {
  for (const size_t warp : SetBits(warps)) {
    std::array<uint32_t, lanesPerWarp> values;
    std::copy_n(source + warp * lanesPerWarp, lanesPerWarp, values.begin());
    for (size_t lane = 0; lane < lanesPerWarp; ++lane)
      result[warp * lanesPerWarp + lane] = values[permutation.from[lane]];
  }
}

#if WARPCOUNT_WIDE_LEVEL
template <bool drawsOnOne>
HWY_INLINE void permuteGroups(uint32_t* result, const uint32_t* source, const Permutation& permutation,
                              uint32_t warps) {
  std::array<size_t, groupsPerWarp> first, last;
  std::array<Words, groupsPerWarp> places, fromFirst;
  HWY_UNROLL(4)
  for (size_t group = 0; group < groupsPerWarp; ++group) {
    first[group] = permutation.first[group];
    last[group] = permutation.last[group];
    const Words wanted = hn::LoadU(wordTag, &permutation.from[group * lanesPerGroup]);
    places[group] = wanted & hn::Set(wordTag, 7);
    fromFirst[group] = hn::VecFromMask(wordTag, wanted - places[group] == hn::Set(wordTag, permutation.first[group]));
  }
  for (const size_t warp : SetBits(warps)) {
    const uint32_t* values = source + warp * lanesPerWarp;
    std::array<Words, groupsPerWarp> taken;
    HWY_UNROLL(4)
    for (size_t group = 0; group < groupsPerWarp; ++group) {
      const auto indices = hn::IndicesFromVec(wordTag, places[group]);
      taken[group] = hn::TableLookupLanes(hn::Load(wordTag, values + first[group]), indices);
      if constexpr (!drawsOnOne) {
        taken[group] = hn::IfThenElse(hn::MaskFromVec(fromFirst[group]), taken[group],
                                      hn::TableLookupLanes(hn::Load(wordTag, values + last[group]), indices));
      }
    }
    HWY_UNROLL(4)
    for (size_t group = 0; group < groupsPerWarp; ++group)
      hn::Store(taken[group], wordTag, result + warp * lanesPerWarp + group * lanesPerGroup);
  }
}

void permute(uint32_t* result, const uint32_t* source, const Permutation& permutation, uint32_t warps) {
  if (permutation.drawsOnOne) return permuteGroups<true>(result, source, permutation, warps);
  if (permutation.drawsOnTwo) return permuteGroups<false>(result, source, permutation, warps);
  permuteLaneByLane(result, source, permutation, warps);
}

using isa::Element;
using isa::TiledProduct;
constexpr size_t side = TiledProduct::side;

struct Unpacked {
  alignas(32) float a[TiledProduct::mostLines][TiledProduct::mostDepth];
  /// For each tile of columns and each k, the even columns and then the odd ones, as the sums' registers have them.
  Floats b[TiledProduct::mostLines / side][TiledProduct::mostDepth];
};

HWY_INLINE Floats fromTf32s(Words words) { return floatsOf(words & hn::Set(wordTag, ~0x1fffU)); }

template <class Byte>
HWY_INLINE Floats fromBytes(const uint32_t* words) {
  return hn::ConvertTo(
      floatTag, hn::PromoteTo(integerTag, hn::LoadU(hn::FixedTag<Byte, 8>(), reinterpret_cast<const Byte*>(words))));
}

/// A register of A is its eight rows, one after the other.
template <Element type>
HWY_INLINE void unpackRows(const uint32_t* words, float* rows) {
  HWY_UNROLL(8)
  for (size_t row = 0; row < side; ++row) {
    const uint32_t* from = words + 4 * row;
    float* to = rows + row * TiledProduct::mostDepth;
    if constexpr (type == Element::tf32) {
      const hn::FixedTag<uint32_t, 4> four;
      hn::Store(hn::LowerHalf(fromTf32s(hn::ZeroExtendVector(wordTag, hn::Load(four, from)))), hn::FixedTag<float, 4>(),
                to);
    } else if constexpr (isa::bitsOf(type) == 16) {
      const Shorts shorts = hn::Load(shortTag, reinterpret_cast<const uint16_t*>(from));
      hn::Store(type == Element::f16 ? fromHalves(shorts) : fromBfloats(shorts), floatTag, to);
    } else {
      using Byte = std::conditional_t<type == Element::s8, int8_t, uint8_t>;
      hn::Store(fromBytes<Byte>(from), floatTag, to);
      hn::Store(fromBytes<Byte>(from + 2), floatTag, to + 8);
    }
  }
}

/// The lower halves of eight words, and the upper halves, as floats.
HWY_INLINE std::array<Floats, 2> splitHalves(Words pairs) {
  const hn::FixedTag<uint16_t, 16> tag;
  const hn::Vec256<uint16_t> halves = hn::BitCast(tag, pairs);
  const Shorts low = hn::LowerHalf(halves), high = hn::UpperHalf(shortTag, halves);
  return {fromHalves(hn::ConcatEven(shortTag, high, low)), fromHalves(hn::ConcatOdd(shortTag, high, low))};
}

/// A register of B is its eight columns, two to a vector. Transposing each half of the four vectors brings one word of
/// every column together, with the even columns in the lower half.
template <Element type>
HWY_INLINE void unpackColumns(const uint32_t* words, Floats* byK) {
  const hn::FixedTag<uint64_t, 4> pairTag;
  std::array<hn::Vec256<uint64_t>, 4> zipped;
  for (size_t i = 0; i < 2; ++i) {
    const Words first = hn::Load(wordTag, words + 16 * i), second = hn::Load(wordTag, words + 16 * i + 8);
    zipped[i] = hn::BitCast(pairTag, hn::InterleaveLower(wordTag, first, second));
    zipped[2 + i] = hn::BitCast(pairTag, hn::InterleaveUpper(wordTag, first, second));
  }
  HWY_UNROLL(4)
  for (size_t word = 0; word < 4; ++word) {
    const auto left = zipped[word / 2 * 2], right = zipped[word / 2 * 2 + 1];
    const Words packed = hn::BitCast(
        wordTag, word % 2 == 0 ? hn::InterleaveLower(pairTag, left, right) : hn::InterleaveUpper(pairTag, left, right));
    if constexpr (type == Element::tf32) {
      byK[word] = fromTf32s(packed);
    } else if constexpr (type == Element::f16) {
      const std::array<Floats, 2> split = splitHalves(packed);
      byK[2 * word] = split[0];
      byK[2 * word + 1] = split[1];
    } else if constexpr (type == Element::bf16) {
      byK[2 * word] = floatsOf(hn::ShiftLeft<16>(packed));
      byK[2 * word + 1] = floatsOf(packed & hn::Set(wordTag, 0xffff0000));
    } else {
      for (int byte = 0; byte < 4; ++byte) {
        const Words atTop = hn::ShiftLeftSame(packed, 24 - 8 * byte);
        byK[4 * word + byte] =
            hn::ConvertTo(floatTag, type == Element::s8 ? hn::ShiftRight<24>(hn::BitCast(integerTag, atTop))
                                                        : hn::BitCast(integerTag, hn::ShiftRight<24>(atTop)));
      }
    }
  }
}

template <Element type>
struct Unpack {
  static void a(const TiledProduct& product, const uint32_t* const* rows, size_t firstLane, Unpacked& to) {
    for (const TiledProduct::Factor& tile : product.a)
      unpackRows<type>(*rows++ + firstLane, &to.a[tile.line][0] + tile.k);
  }
  static void b(const TiledProduct& product, const uint32_t* const* rows, size_t firstLane, Unpacked& to) {
    for (const TiledProduct::Factor& tile : product.b)
      unpackColumns<type>(*rows++ + firstLane, &to.b[tile.line / side][tile.k]);
  }
};

struct Unpacker {
  decltype(&Unpack<Element::f16>::a) a, b;
};

Unpacker unpackerOf(Element type) {
  switch (type) {
    case Element::f16: return {Unpack<Element::f16>::a, Unpack<Element::f16>::b};
    case Element::bf16: return {Unpack<Element::bf16>::a, Unpack<Element::bf16>::b};
    case Element::tf32: return {Unpack<Element::tf32>::a, Unpack<Element::tf32>::b};
    case Element::s8: return {Unpack<Element::s8>::a, Unpack<Element::s8>::b};
    default: return {Unpack<Element::u8>::a, Unpack<Element::u8>::b};
  }
}

using Tile = std::array<Floats, side>;

HWY_INLINE Tile multiplyTile(const Unpacked& factors, TiledProduct::Sum place, size_t depth) {
  Tile rows;
  HWY_UNROLL(8)
  for (size_t row = 0; row < side; ++row) rows[row] = hn::Zero(floatTag);
  const auto* a = factors.a + place.row;
  const Floats* b = factors.b[place.column / side];
  HWY_UNROLL(4)
  for (size_t k = 0; k < depth; ++k) {
    HWY_UNROLL(8)
    for (size_t row = 0; row < side; ++row) rows[row] = hn::MulAdd(hn::Set(floatTag, a[row][k]), b[k], rows[row]);
  }
  return rows;
}

#if HWY_TARGET == HWY_AVX3
/// Two tiles of the same rows, side by side in vectors of sixteen.
HWY_INLINE std::array<Tile, 2> multiplyTwoTiles(const Unpacked& factors, TiledProduct::Sum left,
                                                TiledProduct::Sum right, size_t depth) {
  const hn::FixedTag<float, 2 * side> tag;
  std::array<hn::Vec512<float>, side> rows;
  HWY_UNROLL(8)
  for (size_t row = 0; row < side; ++row) rows[row] = hn::Zero(tag);
  const auto* a = factors.a + left.row;
  const Floats *ofLeft = factors.b[left.column / side], *ofRight = factors.b[right.column / side];
  HWY_UNROLL(4)
  for (size_t k = 0; k < depth; ++k) {
    const auto b = hn::Combine(tag, ofRight[k], ofLeft[k]);
    HWY_UNROLL(8)
    for (size_t row = 0; row < side; ++row) rows[row] = hn::MulAdd(hn::Set(tag, a[row][k]), b, rows[row]);
  }
  std::array<Tile, 2> tiles;
  HWY_UNROLL(8)
  for (size_t row = 0; row < side; ++row) {
    tiles[0][row] = hn::LowerHalf(rows[row]);
    tiles[1][row] = hn::UpperHalf(floatTag, rows[row]);
  }
  return tiles;
}
#endif

/// Adds a tile to the registers at `c`, and leaves the words of as many registers in `d`.
template <Element type>
HWY_INLINE void addTile(const Tile& rows, const uint32_t* const* c, size_t firstLane, Words* d) {
  HWY_UNROLL(4)
  for (size_t group = 0; group < groupsPerWarp; ++group) {
    const Floats even = hn::ConcatLowerLower(floatTag, rows[2 * group + 1], rows[2 * group]);
    const Floats odd = hn::ConcatUpperUpper(floatTag, rows[2 * group + 1], rows[2 * group]);
    const size_t lane = firstLane + group * lanesPerGroup;
    if constexpr (type == Element::f16) {
      const std::array<Floats, 2> old = splitHalves(hn::Load(wordTag, c[0] + lane));
      d[group] = halfBitsOf(old[0] + even) | hn::ShiftLeft<16>(halfBitsOf(old[1] + odd));
    } else if constexpr (type == Element::f32) {
      d[group] = singleBitsOf(floatsOf(hn::Load(wordTag, c[0] + lane)) + even);
      d[groupsPerWarp + group] = singleBitsOf(floatsOf(hn::Load(wordTag, c[1] + lane)) + odd);
    } else {
      d[group] = hn::Load(wordTag, c[0] + lane) + hn::BitCast(wordTag, hn::ConvertTo(integerTag, even));
      d[groupsPerWarp + group] = hn::Load(wordTag, c[1] + lane) + hn::BitCast(wordTag, hn::ConvertTo(integerTag, odd));
    }
  }
}

template <Element sumType>
HWY_FLATTEN void multiplyTilesInto(const TiledProduct& product, const uint32_t* const* sources,
                                   uint32_t* const* results, uint32_t warps) {
  constexpr size_t registersPerTile = sumType == Element::f16 ? 1 : 2;
  const auto unpackA = unpackerOf(product.aType).a, unpackB = unpackerOf(product.bType).b;
  const uint32_t* const* c = sources + product.a.size() + product.b.size();
  const size_t tiles = product.sums.size();
  Unpacked factors;
  // Results wait here until all of C has been read, since they may share its rows in another order.
  std::array<Words, TiledProduct::mostSumRegisters * groupsPerWarp> d;
  for (const size_t warp : SetBits(warps)) {
    const size_t firstLane = warp * lanesPerWarp;
    unpackA(product, sources, firstLane, factors);
    unpackB(product, sources + product.a.size(), firstLane, factors);
    const auto add = [&](size_t tile, const Tile& rows) HWY_ATTR {
      addTile<sumType>(rows, c + tile * registersPerTile, firstLane, &d[tile * registersPerTile * groupsPerWarp]);
    };
    for (uint32_t left = (1U << tiles) - 1; left != 0; left &= left - 1) {
      const size_t tile = std::countr_zero(left);
#if HWY_TARGET == HWY_AVX3
      if (const size_t other = tile + tiles / 2;
          tile < tiles / 2 && product.sums[other].row == product.sums[tile].row) {
        const auto both = multiplyTwoTiles(factors, product.sums[tile], product.sums[other], product.depth);
        add(tile, both[0]);
        add(other, both[1]);
        left -= 1U << other;
        continue;
      }
#endif
      add(tile, multiplyTile(factors, product.sums[tile], product.depth));
    }
    for (size_t index = 0; index < tiles * registersPerTile; ++index) {
      uint32_t* row = results[index] + firstLane;
      HWY_UNROLL(4)
      for (size_t group = 0; group < groupsPerWarp; ++group)
        hn::Store(d[index * groupsPerWarp + group], wordTag, row + group * lanesPerGroup);
    }
  }
}

using Doubles = hn::Vec256<double>;
constexpr hn::FixedTag<double, 4> doubleTag;
/// A register of doubles in one warp: eight lines of four lanes.
using DoubleLines = std::array<Doubles, side>;

/// `rows` has the lower words of a register, and then its upper words.
HWY_INLINE DoubleLines joinWords(const uint32_t* const* rows, size_t firstLane) {
  DoubleLines lines;
  HWY_UNROLL(4)
  for (size_t group = 0; group < groupsPerWarp; ++group) {
    const size_t lane = firstLane + group * lanesPerGroup;
    const Words lower = hn::Load(wordTag, rows[0] + lane), upper = hn::Load(wordTag, rows[1] + lane);
    const Words early = hn::InterleaveLower(wordTag, lower, upper), late = hn::InterleaveUpper(wordTag, lower, upper);
    lines[2 * group] = hn::BitCast(doubleTag, hn::ConcatLowerLower(wordTag, late, early));
    lines[2 * group + 1] = hn::BitCast(doubleTag, hn::ConcatUpperUpper(wordTag, late, early));
  }
  return lines;
}

HWY_INLINE void splitWords(const DoubleLines& lines, uint32_t* const* rows, size_t firstLane) {
  HWY_UNROLL(4)
  for (size_t group = 0; group < groupsPerWarp; ++group) {
    const Words early = hn::BitCast(wordTag, lines[2 * group]), late = hn::BitCast(wordTag, lines[2 * group + 1]);
    hn::Store(hn::ConcatEven(wordTag, late, early), wordTag, rows[0] + firstLane + group * lanesPerGroup);
    hn::Store(hn::ConcatOdd(wordTag, late, early), wordTag, rows[1] + firstLane + group * lanesPerGroup);
  }
}

/// Doubles are summed onto C, in the order of k. Each of a tile's two registers has every other column.
void multiplyDoubles(const TiledProduct& product, const uint32_t* const* sources, uint32_t* const* results,
                     uint32_t warps) {
  constexpr size_t run = 4, mostDepth = 16, mostRegisters = 4;
  const size_t registers = 2 * product.sums.size();
  alignas(32) double a[2 * side][mostDepth];
  Doubles b[2][mostDepth];
  std::array<DoubleLines, mostRegisters> sums;
  for (const size_t warp : SetBits(warps)) {
    const size_t firstLane = warp * lanesPerWarp;
    const uint32_t* const* rows = sources;
    for (const TiledProduct::Factor& tile : product.a) {
      const DoubleLines lines = joinWords(std::exchange(rows, rows + 2), firstLane);
      HWY_UNROLL(8)
      for (size_t line = 0; line < side; ++line) hn::Store(lines[line], doubleTag, &a[tile.line + line][tile.k]);
    }
    for (const TiledProduct::Factor& tile : product.b) {
      const DoubleLines lines = joinWords(std::exchange(rows, rows + 2), firstLane);
      HWY_UNROLL(4)
      for (size_t i = 0; i < run; ++i) {
        const size_t odd = i / 2, k = i % 2;
        const auto zipped = [&](size_t line) HWY_ATTR {
          return k == 0 ? hn::InterleaveLower(doubleTag, lines[line], lines[line + 2])
                        : hn::InterleaveUpper(doubleTag, lines[line], lines[line + 2]);
        };
        b[odd][tile.k + k] = hn::ConcatLowerLower(doubleTag, zipped(odd + 4), zipped(odd));
        b[odd][tile.k + k + 2] = hn::ConcatUpperUpper(doubleTag, zipped(odd + 4), zipped(odd));
      }
    }
    for (size_t index = 0; index < registers; ++index) {
      DoubleLines lines = joinWords(rows + 2 * index, firstLane);
      const auto* factors = a + product.sums[index / 2].row;
      for (size_t k = 0; k < product.depth; ++k) {
        HWY_UNROLL(8)
        for (size_t line = 0; line < side; ++line)
          lines[line] = hn::MulAdd(hn::Set(doubleTag, factors[line][k]), b[index % 2][k], lines[line]);
      }
      HWY_UNROLL(8)
      for (size_t line = 0; line < side; ++line) sums[index][line] = lines[line];
    }
    for (size_t index = 0; index < registers; ++index) splitWords(sums[index], results + 2 * index, firstLane);
  }
}

void multiplyTiles(const TiledProduct& product, const uint32_t* const* sources, uint32_t* const* results,
                   uint32_t warps) {
  if (product.sumType == Element::f32) return multiplyTilesInto<Element::f32>(product, sources, results, warps);
  if (product.sumType == Element::f16) return multiplyTilesInto<Element::f16>(product, sources, results, warps);
  if (product.sumType == Element::f64) return multiplyDoubles(product, sources, results, warps);
  multiplyTilesInto<Element::s32>(product, sources, results, warps);
}

void multiplyRows(float* sums, const float* a, const float* b, size_t depth, size_t columns) {
  for (size_t half = 0; half < 2; ++half, a += side * depth, sums += side * columns) {
    for (size_t column = 0; column < columns; column += side) {
      Tile rows;
      HWY_UNROLL(8)
      for (size_t row = 0; row < side; ++row) rows[row] = hn::Zero(floatTag);
      for (size_t k = 0; k < depth; ++k) {
        const Floats factors = hn::LoadU(floatTag, b + k * columns + column);
        HWY_UNROLL(8)
        for (size_t row = 0; row < side; ++row)
          rows[row] = hn::MulAdd(hn::Set(floatTag, a[row * depth + k]), factors, rows[row]);
      }
      HWY_UNROLL(8)
      for (size_t row = 0; row < side; ++row) hn::StoreU(rows[row], floatTag, sums + row * columns + column);
    }
  }
}

constexpr WarpLoops warpLoops = {permute, multiplyTiles, multiplyRows};
#else
constexpr WarpLoops warpLoops = {permuteLaneByLane, nullptr, nullptr};
#endif

}  // namespace
}  // namespace wc::exec::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace wc::exec {
const AtEachLevel<WarpLoops> warpLoopsAt = WARPCOUNT_AT_EACH_LEVEL(warpLoops);
}
#endif
