#include "emulator/isa/warpgroup_product.hpp"

#include <cstring>
#include <functional>

#include "emulator/isa/floating.hpp"
#include "emulator/isa/small_floats.hpp"
#include "emulator/isa/tensor_box.hpp"

namespace wc::isa {
namespace {

constexpr uint32_t rowsPerWarp = WarpgroupForm::rowsPerWarp;

float fromUnsignedByte(uint32_t bits) { return uint8_t(bits); }
float fromSignedByte(uint32_t bits) { return int8_t(bits); }

template <auto widen, uint32_t bits>
void unpackLinesAs(std::span<const FactorLine> lines, float* to, size_t lineStep, size_t kStep) {
  for (uint32_t k = 0; k < 8 * WarpgroupForm::lineBytes / bits; ++k) {
    for (size_t line = 0; line < lines.size(); ++line) {
      to[line * lineStep + k * kStep] = widen(lines[line][k * bits / 32] >> k * bits % 32);
    }
  }
}

/// Floats serve for 8-bit integers too, whose sums stay below 2^24.
void unpackLines(Element type, std::span<const FactorLine> lines, float* to, size_t lineStep, size_t kStep) {
  switch (type) {
    case Element::f16: return unpackLinesAs<fromHalf, 16>(lines, to, lineStep, kStep);
    case Element::bf16: return unpackLinesAs<fromBfloat, 16>(lines, to, lineStep, kStep);
    case Element::tf32: return unpackLinesAs<fromTf32, 32>(lines, to, lineStep, kStep);
    case Element::e4m3: return unpackLinesAs<fromE4m3, 8>(lines, to, lineStep, kStep);
    case Element::e5m2: return unpackLinesAs<fromE5m2, 8>(lines, to, lineStep, kStep);
    case Element::s8: return unpackLinesAs<fromSignedByte, 8>(lines, to, lineStep, kStep);
    default: return unpackLinesAs<fromUnsignedByte, 8>(lines, to, lineStep, kStep);
  }
}

void multiplyRowsPlainly(float* sums, const float* a, const float* b, size_t depth, size_t columns) {
  std::fill_n(sums, rowsPerWarp * columns, 0.0F);
  for (size_t row = 0; row < rowsPerWarp; ++row, sums += columns) {
    for (size_t k = 0; k < depth; ++k) {
      for (size_t column = 0; column < columns; ++column) {
        sums[column] = std::fma(a[row * depth + k], b[k * columns + column], sums[column]);
      }
    }
  }
}

void countCommonBits(float* sums, std::span<const FactorLine> a, std::span<const FactorLine> b) {
  for (const FactorLine& row : a) {
    for (const FactorLine& column : b) {
      int count = 0;
      for (size_t word = 0; word < row.size(); ++word) count += std::popcount(row[word] & column[word]);
      *sums++ = float(count);
    }
  }
}

/// Calls `add(register's word, its product)` for each lane. A register holds `perWord` neighbours of a tile of 8 x 8.
template <uint32_t perWord, class Add>
void addToSums(const float* products, size_t columns, std::span<uint32_t* const> sums, uint32_t firstLane, Add add) {
  for (size_t index = 0; index < sums.size(); ++index) {
    const size_t element = index * perWord;
    const float* tile = products + element / 2 % 2 * 8 * columns + element / 4 * 8 + element % 2;
    uint32_t* words = sums[index] + firstLane;
    for (size_t row = 0; row < 8; ++row, words += 4, tile += columns) {
      for (size_t lane = 0; lane < 4; ++lane) words[lane] = add(words[lane], tile + 2 * lane);
    }
  }
}

}  // namespace

void findFactorChunks(uint64_t descriptor, bool isTransposed, uint32_t firstLine, uint32_t endLine,
                      std::vector<uint32_t>& chunks) {
  const auto field = [&](int shift) { return uint32_t(descriptor >> shift & 0x3fff) * chunkBytes; };
  const uint32_t start = field(0), leading = field(16), stride = field(32), mode = descriptor >> 62;
  const uint32_t span = mode == 0 ? chunkBytes : 256U >> mode, perSpan = span / chunkBytes;
  const auto add = [&](uint32_t offset) {
    chunks.push_back(swizzled((start + offset) & 0x3ffff, span, descriptor >> 49 & 7));
  };
  for (uint32_t group = firstLine / 8; group < endLine / 8; ++group) {
    for (uint32_t index = 0; index < 16; ++index) {
      if (!isTransposed) {
        add(group * stride + index / 2 * span + index % 2 * (mode == 0 ? leading : chunkBytes));
      } else if (mode == 0) {
        add(group * stride + index % 8 * span + index / 8 * leading);
      } else {
        add(group % perSpan * chunkBytes + group / perSpan * leading + index % 8 * span + index / 8 * stride);
      }
    }
  }
}

/// A chunk is half a line, or if transposed one element of each of eight lines.
void loadFactorLines(const std::byte* shared, std::span<const uint32_t> chunks, bool isTransposed, FactorLine* lines) {
  auto* to = reinterpret_cast<std::byte*>(lines);
  for (size_t index = 0; index < chunks.size(); ++index) {
    if (!isTransposed) std::memcpy(to + index * chunkBytes, shared + chunks[index], chunkBytes);
    for (size_t line = 0; isTransposed && line < 8; ++line) {
      std::memcpy(to + (index / 16 * 8 + line) * sizeof(FactorLine) + index % 16 * 2, shared + chunks[index] + 2 * line,
                  2);
    }
  }
}

uint32_t sharedBytesPerWarp(const WarpgroupProduct& product) {
  const uint32_t columns = unpackMode<WarpgroupForm>(product.form).columns;
  return ((product.a.empty() ? rowsPerWarp : 0) + columns / 4) * WarpgroupForm::lineBytes;
}

WarpgroupMultiplier::WarpgroupMultiplier(WarpgroupForm form, MultiplyRows loop)
    : form_(form),
      loop_(loop != nullptr ? loop : multiplyRowsPlainly),
      depth_(Element(form.a) == Element::b1 ? 0 : 8 * WarpgroupForm::lineBytes / bitsOf(Element(form.a))),
      a_(rowsPerWarp * depth_),
      b_(depth_ * form.columns),
      products_(rowsPerWarp * form.columns) {}

void WarpgroupMultiplier::setB(std::span<const FactorLine> columns) {
  bLines_ = columns;
  if (depth_ != 0) unpackLines(Element(form_.b), columns, b_.data(), 1, columns.size());
}

void WarpgroupMultiplier::multiply(std::span<const FactorLine> a, std::span<uint32_t* const> sums, uint32_t firstLane,
                                   bool accumulates) {
  const size_t columns = form_.columns;
  if (depth_ == 0) {
    countCommonBits(products_.data(), a, bLines_);
  } else {
    unpackLines(Element(form_.a), a, a_.data(), depth_, 1);
    if (form_.negates) std::transform(a_.begin(), a_.end(), a_.begin(), std::negate<>());
    loop_(products_.data(), a_.data(), b_.data(), depth_, columns);
  }

  const uint32_t kept = accumulates ? ~0U : 0;
  if (Element(form_.d) == Element::f32) {
    addToSums<1>(products_.data(), columns, sums, firstLane, [kept](uint32_t old, const float* product) {
      return std::bit_cast<uint32_t>(canonical(std::bit_cast<float>(old & kept) + *product));
    });
  } else if (Element(form_.d) == Element::f16) {
    addToSums<2>(products_.data(), columns, sums, firstLane, [kept](uint32_t old, const float* pair) {
      return singleToHalf(fromHalf(old & kept) + pair[0]) | singleToHalf(fromHalf((old & kept) >> 16) + pair[1]) << 16;
    });
  } else {
    addToSums<1>(products_.data(), columns, sums, firstLane, [&](uint32_t old, const float* product) {
      const int64_t sum = int32_t(old & kept) + int64_t(*product);
      return uint32_t(form_.saturates ? std::clamp<int64_t>(sum, INT32_MIN, INT32_MAX) : sum);
    });
  }
}

}  // namespace wc::isa
