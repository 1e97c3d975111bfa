#include "emulator/isa/fragment.hpp"

#include <algorithm>
#include <bit>

#include "emulator/isa/decoder.hpp"

namespace wc::isa {
namespace {

// Count through a fragment: first a lane's run (a register of factors, or two sums), then the 32 lanes, then the next
// run. A layout says which bit of which coordinate each bit of that count is, lowest first. So "k012 m0123 k3" with
// runs of two reads: a register holds neighbours along k, four lanes span 8 of k, the warp spans 8 rows, the second
// register lies 8 rows down, and the last two lie 8 further along k. q numbers independent products.
struct LayoutRow {
  std::string_view instruction, shape;
  uint32_t factorBits;
  std::string_view a, b, c;
  std::string_view columnMajorA = {}, rowMajorB = {}, halfC = {};  ///< Where they differ.
};

constexpr LayoutRow layoutRows[] = {
    {"mma", "m8n8k4", 16, "k0 m01 q01 m2 k1", "k0 n01 q01 n2 k1", "n0 m0 n1 q01 m2 m1 n2",  //
     "m0 k01 q01 m2 m1", "n0 k01 q01 n2 n1", "n0 m01 q01 m2 n12"},
    {"mma", "m16n8k8", 16, "k012 m0123", "k012 n012", "n012 m0123"},
    {"mma", "m16n8k16", 16, "k012 m0123 k3", "k012 n012 k3", "n012 m0123"},
    {"mma", "m16n8k4", 32, "k01 m0123", "k01 n012", "n012 m0123"},
    {"mma", "m16n8k8", 32, "k01 m0123 k2", "k01 n012 k2", "n012 m0123"},
    {"mma", "m8n8k4", 64, "k01 m012", "k01 n012", "n012 m012"},
    {"mma", "m16n8k4", 64, "k01 m0123", "k01 n012", "n012 m0123"},
    {"mma", "m16n8k8", 64, "k01 m0123 k2", "k01 n012 k2", "n012 m0123"},
    {"mma", "m16n8k16", 64, "k01 m0123 k23", "k01 n012 k23", "n012 m0123"},
    {"mma", "m8n8k16", 8, "k0123 m012", "k0123 n012", "n012 m012"},
    {"mma", "m16n8k16", 8, "k0123 m0123", "k0123 n012", "n012 m0123"},
    {"mma", "m16n8k32", 8, "k0123 m0123 k4", "k0123 n012 k4", "n012 m0123"},
    {"mma", "m8n8k32", 4, "k01234 m012", "k01234 n012", "n012 m012"},
    {"mma", "m16n8k32", 4, "k01234 m0123", "k01234 n012", "n012 m0123"},
    {"mma", "m16n8k64", 4, "k01234 m0123 k5", "k01234 n012 k5", "n012 m0123"},
    {"mma", "m8n8k128", 1, "k0123456 m012", "k0123456 n012", "n012 m012"},
    {"mma", "m16n8k128", 1, "k0123456 m0123", "k0123456 n012", "n012 m0123"},
    {"mma", "m16n8k256", 1, "k0123456 m0123 k7", "k0123456 n012 k7", "n012 m0123"},

    {"wmma", "m16n16k16", 16, "k012 m0123 k3", "k012 n012 k3 n3", "n012 m0123 n3"},
    {"wmma", "m32n8k16", 16, "k012 m0123 k3 m4", "k012 n012 k3", "n012 m01234"},
    {"wmma", "m8n32k16", 16, "k012 m012 k3", "k012 n0123 k3 n4", "m012 n01234"},
    {"wmma", "m16n16k8", 32, "k01 m0123 k2", "k01 n012 k2 n3", "n012 m0123 n3"},
    {"wmma", "m8n8k4", 64, "k01 m012", "k01 n012", "n012 m012"},
    {"wmma", "m16n16k16", 8, "k0123 m0123", "k0123 n0123", "n012 m0123 n3"},
    {"wmma", "m32n8k16", 8, "k0123 m01234", "k0123 n012", "n012 m01234"},
    {"wmma", "m8n32k16", 8, "k0123 m012", "k0123 n01234", "m012 n01234"},
    {"wmma", "m8n8k32", 4, "k01234 m012", "k01234 n012", "n012 m012"},
    {"wmma", "m8n8k128", 1, "k0123456 m012", "k0123456 n012", "n012 m012"},
};

struct CoordinateBit {
  char letter;
  uint32_t bit;
};

std::vector<CoordinateBit> coordinateBits(std::string_view layout) {
  std::vector<CoordinateBit> bits;
  char letter = ' ';
  for (const char symbol : layout) {
    if (symbol >= '0' && symbol <= '9') {
      bits.push_back({letter, uint32_t(symbol - '0')});
    } else {
      letter = symbol;
    }
  }
  return bits;
}

Arrangement arrange(const LayoutRow& row) {
  const uint32_t run = std::max(32 / row.factorBits, 1U);
  const auto either = [](std::string_view special, std::string_view usual) {
    return special.empty() ? usual : special;
  };
  return {{Fragment(row.a, 'm', 'k', run), Fragment(either(row.columnMajorA, row.a), 'm', 'k', run)},
          {Fragment(either(row.rowMajorB, row.b), 'k', 'n', run), Fragment(row.b, 'k', 'n', run)},
          {Fragment(row.c, 'm', 'n', 2), Fragment(either(row.halfC, row.c), 'm', 'n', 2)},
          row.a.find('q') == std::string_view::npos ? 1U : 4U};
}

}  // namespace

std::vector<Element> elementsOf(const Decoder& d) {
  constexpr std::string_view names[] = {"b1",   "u4",   "s4",  "u8",  "s8",   "s32", "f16",
                                        "bf16", "tf32", "f32", "f64", "e4m3", "e5m2"};
  std::vector<Element> elements;
  for (const std::string_view modifier : d.modifiers()) {
    const auto* const found = std::find(std::begin(names), std::end(names), modifier);
    if (found != std::end(names)) elements.push_back(Element(found - names));
  }
  return elements;
}

Fragment::Fragment(std::string_view layout, char rowLetter, char columnLetter, uint32_t run) : rows_(1), columns_(1) {
  const std::vector<CoordinateBit> bits = coordinateBits(layout);
  for (const CoordinateBit& each : bits) {
    if (each.letter == rowLetter) rows_ *= 2;
    if (each.letter == columnLetter) columns_ *= 2;
  }
  indices_.resize(size_t{1} << bits.size());
  for (uint32_t count = 0; count < indices_.size(); ++count) {
    const uint32_t lane = count / run % lanesPerWarp, element = count / run / lanesPerWarp * run + count % run;
    uint32_t index = 0;
    for (uint32_t rest = count; rest != 0; rest &= rest - 1) {
      const CoordinateBit& each = bits[std::countr_zero(rest)];
      index += (each.letter == columnLetter ? 1 : each.letter == rowLetter ? columns_ : rows_ * columns_) << each.bit;
    }
    indices_[element * lanesPerWarp + lane] = uint16_t(index);
  }
}

uint8_t findArrangement(const Decoder& d, Matrix matrix, Element type) {
  const auto* const found = std::find_if(std::begin(layoutRows), std::end(layoutRows), [&](const LayoutRow& row) {
    const bool fits = matrix == Matrix::c ? (row.factorBits <= 8) == isInteger(type) : row.factorBits == bitsOf(type);
    return fits && row.instruction == d.name() && d.has(row.shape);
  });
  if (found == std::end(layoutRows)) d.refuse("this shape does not go with this type");
  return uint8_t(found - layoutRows);
}

const Arrangement& arrangement(uint8_t number) {
  static const auto all = [] {
    std::array<Arrangement, std::size(layoutRows)> arranged;
    std::transform(std::begin(layoutRows), std::end(layoutRows), arranged.begin(), arrange);
    return arranged;
  }();
  return all[number];
}

uint32_t namedRegisters(const Decoder& d, const Fragment& factor, Element type) {
  return d.name() == "wmma" && type == Element::f16 ? 8 : factor.registers(type);
}

}  // namespace wc::isa
