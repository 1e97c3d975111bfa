// Which lane and register holds which element of a matrix, for mma and wmma.
//
// The manual gives mma's layouts (9.7.14.5). It leaves wmma's open; ours are those measured on compute capability 9.0.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include "emulator/isa/meaning.hpp"
#include "emulator/launch/launch.hpp"

namespace wc::isa {

class Decoder;

/// The types of matrix elements. ptx::Type has no names for those below a byte.
enum class Element : uint8_t { b1, u4, s4, u8, s8, s32, f16, bf16, tf32, f32, f64, e4m3, e5m2 };

constexpr uint32_t bitsOf(Element element) {
  return std::array{1U, 4U, 4U, 8U, 8U, 32U, 16U, 16U, 32U, 32U, 64U, 8U, 8U}[size_t(element)];
}
constexpr bool isInteger(Element element) { return element <= Element::s32; }
constexpr Type registerTypeOf(Element element) {
  return element == Element::f64 ? Type::f64 : element == Element::f32 ? Type::f32 : Type::b32;
}

/// The instruction's types, in their order.
std::vector<Element> elementsOf(const Decoder& d);

/// A is m x k, B is k x n, and C and D are m x n.
enum class Matrix : uint8_t { a, b, c };

class Fragment {
 public:
  struct Place {
    uint32_t row = 0, column = 0;
  };

  Fragment() = default;
  /// `layout` is explained at the table. A lane takes `run` elements in a row before the next lane has its turn.
  Fragment(std::string_view layout, char rowLetter, char columnLetter, uint32_t run);

  uint32_t rows() const { return rows_; }
  uint32_t columns() const { return columns_; }
  uint32_t elementsPerLane() const { return uint32_t(indices_.size() / lanesPerWarp); }
  uint32_t registers(Element type) const { return elementsPerLane() * bitsOf(type) / std::max(bitsOf(type), 32U); }

  /// Where each lane's `element` lies in the row-major matrix. Independent products' matrices follow each other.
  const uint16_t* indices(uint32_t element) const { return &indices_[element * lanesPerWarp]; }
  Place place(uint32_t lane, uint32_t element) const {
    return {indices(element)[lane] / columns_, indices(element)[lane] % columns_};
  }

 private:
  uint32_t rows_ = 0, columns_ = 0;
  std::vector<uint16_t> indices_;
};

/// The fragments of one shape, for factors of one width.
struct Arrangement {
  std::array<Fragment, 2> a, b;  ///< For .row and for .col.
  std::array<Fragment, 2> c;     ///< For 32 bits or more, and for f16.
  uint32_t products = 1;         ///< mma.m8n8k4.f16 does four at once.

  const Fragment& accumulator(Element type) const { return c[type == Element::f16 ? 1 : 0]; }
};

/// The number of the arrangement that an mma or wmma instruction uses, given the type of one of its matrices.
uint8_t findArrangement(const Decoder& d, Matrix matrix, Element type);
const Arrangement& arrangement(uint8_t number);

/// How many registers the instruction names for a factor. wmma takes eight of f16, repeating those that it needs.
uint32_t namedRegisters(const Decoder& d, const Fragment& factor, Element type);

}  // namespace wc::isa
