// mma and wmma.mma: gather the fragments into plain matrices, multiply, and deal the result out again.
// Products of narrow floats are summed in f32 in the order of k, and C is added last. A tensor core adds them all at
// once, and truncates.
#include "emulator/isa/matrix_product.hpp"

#include <algorithm>
#include <array>

#include "emulator/isa/convert.hpp"
#include "emulator/isa/decoder.hpp"
#include "emulator/isa/floating.hpp"
#include "emulator/isa/fragment.hpp"
#include "emulator/isa/small_floats.hpp"
#include "emulator/isa/table.hpp"
#include "emulator/isa/warp.hpp"

namespace wc::isa {
namespace {

struct ProductForm {
  uint32_t arrangement : 8;
  uint32_t a : 4, b : 4, c : 4, d : 4;  ///< Each an Element.
  uint32_t aIsColumnMajor : 1, bIsColumnMajor : 1;
  uint32_t saturates : 1;
  uint32_t rounding : 5;
};

/// Rows of words, one word for each lane.
using FragmentRows = std::span<const uint32_t* const>;

/// Large enough for A of m16n8k256, and left uninitialized.
template <class Number>
using PlainMatrix = std::array<Number, 4096>;

template <Element type, class Number>
Number elementIn(FragmentRows rows, uint32_t element, uint32_t lane) {
  constexpr uint32_t bits = bitsOf(type);
  if constexpr (type == Element::f64) {
    return fromBits<double>(join(rows[2 * element][lane], rows[2 * element + 1][lane]));
  } else {
    const uint32_t atTop = rows[element * bits / 32][lane] << (32 - bits - element * bits % 32);
    if constexpr (type == Element::f16) return fromHalf(atTop >> 16);
    if constexpr (type == Element::bf16) return fromBfloat(atTop >> 16);
    if constexpr (type == Element::e4m3) return fromE4m3(atTop >> 24);
    if constexpr (type == Element::e5m2) return fromE5m2(atTop >> 24);
    if constexpr (type == Element::tf32) return fromTf32(atTop);
    if constexpr (type == Element::f32) return fromBits<float>(atTop);
    if constexpr (type == Element::s4 || type == Element::s8 || type == Element::s32)
      return int32_t(atTop) >> (32 - bits);
    return Number(atTop >> (32 - bits));
  }
}

/// Fills `matrix` from the first of `rows`, and returns the rest of them.
template <class Number, Element... types>
FragmentRows gatherAmong(Element type, const Fragment& fragment, FragmentRows rows, PlainMatrix<Number>& matrix) {
  const auto gatherAs = [&]<Element known>() {
    for (uint32_t element = 0; element < fragment.elementsPerLane(); ++element) {
      const uint16_t* indices = fragment.indices(element);
      for (uint32_t lane = 0; lane < lanesPerWarp; ++lane) {
        matrix[indices[lane]] = elementIn<known, Number>(rows, element, lane);
      }
    }
  };
  ((type == types ? gatherAs.template operator()<types>() : void()), ...);
  return rows.subspan(fragment.elementsPerLane() * bitsOf(type) / 32);
}

FragmentRows gatherMatrix(Element type, const Fragment& fragment, FragmentRows rows, PlainMatrix<float>& matrix) {
  using enum Element;
  return gatherAmong<float, f16, bf16, tf32, f32, e4m3, e5m2>(type, fragment, rows, matrix);
}

FragmentRows gatherMatrix(Element type, const Fragment& fragment, FragmentRows rows, PlainMatrix<double>& matrix) {
  return gatherAmong<double, Element::f64>(type, fragment, rows, matrix);
}

FragmentRows gatherMatrix(Element type, const Fragment& fragment, FragmentRows rows, PlainMatrix<int64_t>& matrix) {
  using enum Element;
  return gatherAmong<int64_t, b1, u4, s4, u8, s8, s32>(type, fragment, rows, matrix);
}

uint64_t bitsOfSum(int64_t sum, ProductForm form) {
  return uint32_t(form.saturates ? std::clamp<int64_t>(sum, INT32_MIN, INT32_MAX) : sum);
}

uint64_t bitsOfSum(float sum, ProductForm form) {
  return Element(form.d) == Element::f16 ? singleToHalf(sum) : toBits(canonical(sum));
}

uint64_t bitsOfSum(double sum, ProductForm /*form*/) { return toBits(sum); }

template <class Number>
void dealMatrix(const PlainMatrix<Number>& sums, const Fragment& fragment, const WarpOperands& warp, ProductForm form) {
  const uint32_t bits = bitsOf(Element(form.d));
  for (uint32_t element = 0; element < fragment.elementsPerLane(); ++element) {
    const uint32_t word = element * bits / 32, shift = element * bits % 32;
    const uint16_t* indices = fragment.indices(element);
    uint32_t* row = warp.results[word];
    for (uint32_t lane = 0; lane < lanesPerWarp; ++lane) {
      const uint64_t sum = bitsOfSum(sums[indices[lane]], form);
      row[lane] = shift == 0 ? uint32_t(sum) : row[lane] | uint32_t(sum) << shift;
      if (bits == 64) warp.results[word + 1][lane] = uint32_t(sum >> 32);
    }
  }
}

/// `step(a, b, sum, form)` adds one term, in the order of k.
template <class Number, auto step>
void multiplyMatrices(const WarpOperands& warp) {
  const auto form = unpackMode<ProductForm>(warp.mode);
  const Arrangement& fragments = arrangement(form.arrangement);
  const Fragment &aFragment = fragments.a[form.aIsColumnMajor], &bFragment = fragments.b[form.bIsColumnMajor];
  PlainMatrix<Number> a, b, sums;
  FragmentRows rows = gatherMatrix(Element(form.a), aFragment, warp.sources, a);
  rows = gatherMatrix(Element(form.b), bFragment, rows, b);
  gatherMatrix(Element(form.c), fragments.accumulator(Element(form.c)), rows, sums);

  constexpr bool addsLast = std::is_same_v<Number, float>;
  constexpr size_t width = 8;  // It divides every n, and a fixed count vectorizes.
  const size_t m = aFragment.rows(), n = bFragment.columns(), depth = aFragment.columns();
  for (size_t row = 0; row < fragments.products * m; ++row) {
    for (size_t column = 0; column < n; column += width) {
      const Number* factors = &b[row / m * depth * n + column];
      Number* total = &sums[row * n + column];
      std::array<Number, width> running{};
      if (!addsLast) std::copy_n(total, width, running.begin());
      for (size_t k = 0; k < depth; ++k) {
        for (size_t i = 0; i < width; ++i) running[i] = step(a[row * depth + k], factors[k * n + i], running[i], form);
      }
      for (size_t i = 0; i < width; ++i) total[i] = addsLast ? total[i] + running[i] : running[i];
    }
  }
  dealMatrix(sums, fragments.accumulator(Element(form.d)), warp, form);
}

int64_t addProduct(int64_t a, int64_t b, int64_t sum, ProductForm /*form*/) { return sum + a * b; }

float addNarrowProduct(float a, float b, float sum, ProductForm /*form*/) { return std::fma(a, b, sum); }

int64_t addDifference(int64_t a, int64_t b, int64_t sum, ProductForm /*form*/) { return sum + (a ^ b); }

double addFusedProduct(double a, double b, double sum, ProductForm form) {
  if (Rounding(form.rounding) == Rounding::nearestEven) return fusedMultiplyAdd(a, b, sum);
  return withCpuRounding<fusedMultiplyAdd<double>, double, double, double>(a, b, sum, Mode(form.rounding));
}

ProductForm productFormOf(const Decoder& d) {
  std::vector<Element> types = elementsOf(d);  // d, a, b, c; wmma leaves out factors of f16.
  if (types.size() == 2) types.insert(types.begin() + 1, 2, Element::f16);
  std::vector<bool> isColumnMajor;
  for (const std::string_view modifier : d.modifiers()) {
    if (modifier == "row" || modifier == "col") isColumnMajor.push_back(modifier == "col");
  }
  return {.arrangement = findArrangement(d, Matrix::a, types[1]),
          .a = uint8_t(types[1]),
          .b = uint8_t(types[2]),
          .c = uint8_t(types[3]),
          .d = uint8_t(types[0]),
          .aIsColumnMajor = isColumnMajor[0],
          .bIsColumnMajor = isColumnMajor[1],
          .saturates = d.has("satfinite"),
          .rounding = uint8_t(d.rounding())};
}

void lowerMatrixProduct(Decoder& d) {
  const ProductForm form = productFormOf(d);
  const auto factorType = Element(form.a), cType = Element(form.c), dType = Element(form.d);
  const Arrangement& fragments = arrangement(form.arrangement);
  const Fragment &a = fragments.a[0], &b = fragments.b[0];

  Collective product{.function = dType == Element::f64 ? multiplyMatrices<double, addFusedProduct>
                                 : !isInteger(dType)   ? multiplyMatrices<float, addNarrowProduct>
                                 : d.has("xor")        ? multiplyMatrices<int64_t, addDifference>
                                                       : multiplyMatrices<int64_t, addProduct>,
                     .memberMask = d.constant(Type::b32, allLanes),
                     .mode = packMode(form)};
  const auto take = [&](const Operand& operand, uint32_t named, const Fragment& fragment, Element type) {
    const std::vector<Register> registers = d.sources(operand, named, registerTypeOf(type));
    for (uint32_t i = 0; i < fragment.registers(type); ++i) appendWords(d, registers[i], product.sources);
  };
  take(d[1], namedRegisters(d, a, factorType), a, factorType);
  take(d[2], namedRegisters(d, b, factorType), b, factorType);
  take(d[3], fragments.c[0].registers(cType), fragments.c[0], cType);

  const std::vector<Register> results = d.results(d[0], fragments.c[0].registers(dType), registerTypeOf(dType));
  product.results = results;
  if (dType == Element::f64) {
    product.results.resize(2 * results.size());
    for (Register& word : product.results) word = d.temporary(Type::b32);
  }
  d.emit(product);
  for (size_t i = 0; dType == Element::f64 && i < results.size(); ++i) {
    d.compute(meaning<join<uint32_t>>, results[i], {product.results[2 * i], product.results[2 * i + 1]});
  }
  d.work().tensorFlops = 2 * fragments.products * a.rows() * a.columns() * b.columns();
  d.work().inexact = !isInteger(dType) && dType != Element::f64;
}

constexpr ModifierSet matrixProductSets[] = {
    {"layout", "row|col"},
    {"shape", "m16n16k16|m32n8k16|m8n32k16"},
};

constexpr Row matrixProductRows[] = {
    {"mma.sync.aligned.m8n8k4.layout.layout.f16|f32.f16.f16.f16 d, a, b, c", lowerMatrixProduct},
    {"mma.sync.aligned.m8n8k4.layout.layout.f32.f16.f16.f32 d, a, b, c", lowerMatrixProduct},
    {"mma.sync.aligned.m16n8k8|m16n8k16.row.col.f16.f16.f16.f16 d, a, b, c", lowerMatrixProduct},
    {"mma.sync.aligned.m16n8k8|m16n8k16.row.col.f32.f16.f16.f32 d, a, b, c", lowerMatrixProduct},
    {"mma.sync.aligned.m16n8k8|m16n8k16.row.col.f32.bf16.bf16.f32 d, a, b, c", lowerMatrixProduct},
    {"mma.sync.aligned.m16n8k4|m16n8k8.row.col.f32.tf32.tf32.f32 d, a, b, c", lowerMatrixProduct},
    {"mma.sync.aligned.m16n8k16|m16n8k32.row.col.f16.e4m3|e5m2.e4m3|e5m2.f16 d, a, b, c", lowerMatrixProduct},
    {"mma.sync.aligned.m16n8k16|m16n8k32.row.col.f32.e4m3|e5m2.e4m3|e5m2.f32 d, a, b, c", lowerMatrixProduct},
    {"mma.sync.aligned.m8n8k4|m16n8k4|m16n8k8|m16n8k16.row.col{.rnd}.f64.f64.f64.f64 d, a, b, c", lowerMatrixProduct},
    {"mma.sync.aligned.m8n8k16|m16n8k16|m16n8k32.row.col{.satfinite}.s32.u8|s8.u8|s8.s32 d, a, b, c",
     lowerMatrixProduct},
    {"mma.sync.aligned.m8n8k32|m16n8k32|m16n8k64.row.col{.satfinite}.s32.u4|s4.u4|s4.s32 d, a, b, c",
     lowerMatrixProduct},
    {"mma.sync.aligned.m8n8k128|m16n8k128|m16n8k256.row.col.s32.b1.b1.s32.xor|and.popc d, a, b, c", lowerMatrixProduct},
    {"wmma.mma.sync{.aligned}.layout.layout.shape.f16|f32.f16|f32 d, a, b, c", lowerMatrixProduct},
    {"wmma.mma.sync.aligned.layout.layout.shape.f32.bf16.bf16.f32 d, a, b, c", lowerMatrixProduct},
    {"wmma.mma.sync.aligned.layout.layout.m16n16k8.f32.tf32.tf32.f32 d, a, b, c", lowerMatrixProduct},
    {"wmma.mma.sync.aligned.layout.layout.m8n8k4{.rnd}.f64.f64.f64.f64 d, a, b, c", lowerMatrixProduct},
    {"wmma.mma.sync.aligned.layout.layout.shape.s32.u8.u8.s32{.satfinite} d, a, b, c", lowerMatrixProduct},
    {"wmma.mma.sync.aligned.layout.layout.shape.s32.s8.s8.s32{.satfinite} d, a, b, c", lowerMatrixProduct},
    {"wmma.mma.sync.aligned.row.col.m8n8k32.s32.u4.u4.s32{.satfinite} d, a, b, c", lowerMatrixProduct},
    {"wmma.mma.sync.aligned.row.col.m8n8k32.s32.s4.s4.s32{.satfinite} d, a, b, c", lowerMatrixProduct},
    {"wmma.mma.xor|and.popc.sync.aligned.row.col.m8n8k128.s32.b1.b1.s32 d, a, b, c", lowerMatrixProduct},
};

}  // namespace

std::optional<TiledProduct> asTiledProduct(const Collective& collective) {
  if (collective.function != multiplyMatrices<float, addNarrowProduct> &&
      collective.function != multiplyMatrices<int64_t, addProduct> &&
      collective.function != multiplyMatrices<double, addFusedProduct>) {
    return std::nullopt;
  }
  const auto form = unpackMode<ProductForm>(collective.mode);
  const Arrangement& fragments = arrangement(form.arrangement);
  const Fragment &a = fragments.a[0], &b = fragments.b[0], &c = fragments.c[0];
  const uint32_t factorBits = bitsOf(Element(form.a));
  const bool sumsLieInRows = fragments.products == 1 && c.place(0, 1).column == 1;
  const bool hasVectorForm =
      factorBits >= 8 && Element(form.a) < Element::e4m3 && Rounding(form.rounding) == Rounding::nearestEven;
  const uint32_t perRegister = std::max(32 / factorBits, 1U);
  if (!sumsLieInRows || !hasVectorForm || form.c != form.d || form.saturates) return std::nullopt;

  TiledProduct tiled{Element(form.a), Element(form.b), Element(form.d), a.columns()};
  for (uint32_t element = 0; element < a.elementsPerLane(); element += perRegister) {
    tiled.a.push_back({a.place(0, element).row, a.place(0, element).column});
  }
  for (uint32_t element = 0; element < b.elementsPerLane(); element += perRegister) {
    tiled.b.push_back({b.place(0, element).column, b.place(0, element).row});
  }
  for (uint32_t element = 0; element < c.elementsPerLane(); element += 2) {
    tiled.sums.push_back({c.place(0, element).row, c.place(0, element).column});
  }
  return tiled;
}

const Family matrixProductFamily = {"Matrix products", matrixProductRows, matrixProductSets};

}  // namespace wc::isa
