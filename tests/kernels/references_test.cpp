#include <cmath>
#include <limits>
#include <vector>

#include "base/errors.hpp"
#include "counts/closed_forms.hpp"
#include "kernels/blur.hpp"
#include "kernels/mean.hpp"
#include "kernels/product.hpp"
#include "kernels/random.hpp"
#include "tests/support/catch.hpp"

namespace wc::test {

TEST_CASE("mulberry32 gives the sequence of its JavaScript original") {
  Mulberry32 generator(1);
  const std::vector<uint32_t> drawn{generator.next(), generator.next(), generator.next()};
  CHECK(drawn == std::vector<uint32_t>{2693262067, 11749833, 2265367787});
}

TEST_CASE("a product's inputs draw all of A, then B") {
  const ProductInputs inputs = ProductInputs::random(1);
  CHECK(inputs.a.as<float>()[0] == static_cast<float>(2693262067 * 0x1p-31 - 1));
  CHECK(inputs.b.as<float>()[0] == static_cast<float>(11749833 * 0x1p-31 - 1));
  CHECK_THROWS_WITH(ProductInputs::random(0), mentions("from 1 to 32768, not 0"));
  CHECK_THROWS_WITH(tiledKernel(12), mentions("8 or 16, not 12"));
}

TEST_CASE("the product's checker passes the rounded answer and nothing worse") {
  constexpr uint32_t n = 260;  // More than one panel of k.
  const ProductInputs inputs = ProductInputs::random(n);
  const ProductReference reference(inputs);
  std::vector<float> c = reference.rounded();

  double expected = 0;
  for (uint32_t k = 0; k < n; ++k)
    expected += double{inputs.a.as<float>()[3 * n + k]} * inputs.b.as<float>()[k * n + 5];
  CHECK(c[3 * n + 5] == static_cast<float>(expected));
  CHECK(reference.check(c).ok());
  CHECK_FALSE(reference.check(c, 0).ok());

  c[777] += 0.01F;
  c[778] = std::numeric_limits<float>::quiet_NaN();
  c[779] = std::numeric_limits<float>::infinity();
  CHECK(reference.check(c).mismatches == 3);
  CHECK_THROWS_AS(reference.check(std::span(c).first(n)), InputError);
}

TEST_CASE("a sampled reference says so, and reaches the last row") {
  const ProductInputs inputs = ProductInputs::random(40);
  const ProductReference whole(inputs), sample(inputs, 4);
  CHECK_FALSE(whole.sampled());
  CHECK(sample.sampled());

  std::vector<float> c = whole.rounded();
  c.back() += 1;
  const Agreement agreement = sample.check(c);
  CHECK(agreement.checked == 4 * 40);
  CHECK(agreement.mismatches == 1);
}

TEST_CASE("the mean's checker wants the mean, and NaN of nothing") {
  const std::vector<float> x{1, 4};
  const MeanLayout pair = MeanLayout::contiguous(2, 1, 1), empty = MeanLayout::contiguous(0, 1, 1);
  CHECK(checkMean(pair, x, std::vector{2.5F}).ok());
  CHECK_FALSE(checkMean(pair, x, std::vector{2.50001F}).ok());
  CHECK(checkMean(empty, {}, std::vector{std::numeric_limits<float>::quiet_NaN()}).ok());
  CHECK_FALSE(checkMean(empty, {}, std::vector{0.0F}).ok());
}

TEST_CASE("the blur's reference spreads a point by the weights, and repeats the edge") {
  Buffer image = Buffer::unwritten("in", ElementType::u8, {3, 4});
  const std::span<uint8_t> pixels = image.as<uint8_t>();
  pixels[5] = 160;
  CHECK(referenceBlur(image) == std::vector<uint8_t>{10, 20, 10, 0, 20, 40, 20, 0, 10, 20, 10, 0});
  std::swap(pixels[0], pixels[5]);
  CHECK(referenceBlur(image) == std::vector<uint8_t>{90, 30, 0, 0, 30, 10, 0, 0, 0, 0, 0, 0});
  CHECK(checkBlur(image, image).mismatches == 4);
}

TEST_CASE("where tiles divide the matrix, the closed forms are the textbook's") {
  constexpr uint64_t n = 64, cube = n * n * n;
  CHECK(naiveClosedForm(n) == ClosedForm{2 * cube, n * n, 0, 0, 0, cube});
  CHECK(tiledClosedForm(n, 16) == ClosedForm{cube / 8, n * n, 2 * cube, cube / 8, 128, cube});
  CHECK(staleClosedForm(n, 16).barriers == 64);
  CHECK(volkovWords(n, 64, 16) == cube / 64 + cube / 16);
}

}  // namespace wc::test
