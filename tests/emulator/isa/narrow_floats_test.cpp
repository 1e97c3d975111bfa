// The branch-free meanings against plain ones: for 16-bit floats on every value, and for the approximations on a sweep.
#include <cmath>

#include "emulator/isa/convert.hpp"
#include "emulator/isa/half.hpp"
#include "kernels/random.hpp"
#include "tests/support/catch.hpp"

namespace wc::test {
namespace {

struct Narrow {
  isa::FloatFormat format;
  float (*widen)(uint32_t);
  uint32_t (*narrow)(float);
  uint32_t (*add)(uint32_t, uint32_t, uint32_t), (*multiplyAdd)(uint32_t, uint32_t, uint32_t);

  uint32_t rounded(double exact) const { return isa::encodeFloat(exact, format, isa::Rounding::nearestEven); }
};

constexpr Narrow narrowFormats[] = {
    {isa::halfFormat, isa::fromHalf, isa::singleToHalf, isa::onHalf<isa::halfAdd>, isa::onHalf<isa::halfMultiplyAdd>},
    {isa::bfloatFormat, isa::fromBfloat, isa::singleToBfloat, isa::onBfloat<isa::halfAdd>,
     isa::onBfloat<isa::halfMultiplyAdd>}};

}  // namespace

TEST_CASE("every 16-bit float widens exactly, and the floats around each tie narrow correctly") {
  for (const Narrow& type : narrowFormats) {
    for (uint32_t bits = 0; bits < 0x10000; ++bits) {
      const float value = type.widen(bits | 0xabcd0000);
      const bool isNan = (bits & 0x7fff) > type.format.infinity();
      if (type.rounded(value) != (isNan ? type.format.canonicalNan() : bits)) FAIL("widening " << bits);
      // Above the largest number, the step is as the one below it.
      const double step =
          std::isinf(type.widen(bits + 1)) ? value - type.widen(bits - 1) : type.widen(bits + 1) - value;
      const auto tie = static_cast<float>(value + step / 2);
      for (const float near : {value, tie, std::nextafter(tie, 0.0F), std::nextafter(tie, 2 * tie), 2 * value}) {
        if (type.narrow(near) != type.rounded(near)) FAIL("narrowing " << near);
      }
    }
  }
  SUCCEED();
}

TEST_CASE("16-bit sums and multiply-adds are rounded once") {
  Mulberry32 random(1);
  for (const Narrow& type : narrowFormats) {
    const uint32_t oneAndAHalf = type.narrow(1.5F);
    for (uint32_t a = 0; a < 0x10000; ++a) {
      // Half of all numbers times 1.5 give a tie, which only the addend's sign can break, however small it is.
      for (const uint32_t b : {oneAndAHalf, random.next() & 0xffff, random.next() & 0x80ff}) {
        const double product = double{type.widen(a)} * type.widen(b);
        for (const uint32_t c : {0x0001U, 0x8001U, 0x8000U, random.next() & 0xffff, type.rounded(-product) ^ (a & 3)}) {
          if (type.multiplyAdd(a, b, c) != type.rounded(isa::sumRoundedToOdd(product, type.widen(c))))
            FAIL(a << " * " << b << " + " << c);
        }
        if (type.add(a, b, 0) != type.rounded(isa::sumRoundedToOdd(type.widen(a), type.widen(b))))
          FAIL(a << " + " << b);
      }
    }
  }
  SUCCEED();
}

TEST_CASE("the quick forms of directed and flushing arithmetic round as the general ones do") {
  using namespace isa;
  uint64_t state = 1;
  const auto any = [&] {
    state = state * 6364136223846793005 + 1442695040888963407;
    // Often with few bits, so that ties and infinities occur.
    return std::bit_cast<float>(uint32_t(state >> 32) & ~0U << (state >> 20) % 24);
  };
  for (int trial = 0; trial < 200000; ++trial) {
    const float a = any(), b = any();
    const bool agree =
        singleToTf32<Rounding::nearestAway>(a) == encodeFloat(a, tf32Format, Rounding::nearestAway) << 13 &&
        singleToTf32<Rounding::nearestEven>(a) == encodeFloat(a, tf32Format, Rounding::nearestEven) << 13 &&
        toBits(addTowardZero(a, b)) == encodeFloat(sumRoundedToOdd(a, b), singleFormat, Rounding::towardZero) &&
        toBits(divideFlushing(a, b)) ==
            encodeFlushing(double{flush(a)} / flush(b), singleFormat, Rounding::nearestEven);
    if (!agree) FAIL(std::hex << toBits(a) << " and " << toBits(b));
  }
  SUCCEED();
}

TEST_CASE("the approximate functions are within a last place of the true values") {
  const auto isClose = [](float ours, double exact, double floor) {
    if (!std::isfinite(static_cast<float>(exact)))
      return std::isnan(exact) ? std::isnan(ours) : ours == static_cast<float>(exact);
    return std::fabs(ours - exact) <= std::max(0x1p-23 * std::fabs(exact), floor);
  };
  for (uint64_t bits = 0; bits < uint64_t{1} << 32; bits += 0x7ff1) {
    const auto a = isa::fromBits<float>(bits);
    const double x = a;
    if (!isClose(isa::powerOfTwo(a), std::exp2(x), 0x1p-149)) FAIL("ex2 of " << a);
    if (!isClose(isa::binaryLogarithm(a), std::log2(x), 0)) FAIL("lg2 of " << a);
    if (!isClose(isa::hyperbolicTangent(a), std::tanh(x), 0x1p-149)) FAIL("tanh of " << a);
    if (!isClose(isa::reciprocalRoot(a), 1 / std::sqrt(x), 0)) FAIL("rsqrt of " << a);
    if (std::fabs(a) > 1e4) continue;
    if (!isClose(isa::sine(a), std::sin(x), 1e-11) || !isClose(isa::cosine(a), std::cos(x), 1e-11))
      FAIL("sin or cos of " << a);
  }
  SUCCEED();
}

}  // namespace wc::test
