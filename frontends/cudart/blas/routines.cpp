#include "frontends/cudart/blas/routines.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace wc::cudart {
namespace {

Factor factorOrOne(Call& call, std::optional<Data> data) { return data ? call.factor(*data) : Factor{1}; }

double summaryOf(Summary summary, std::vector<double> values) {
  for (double& value : values) value = std::abs(value);
  if (values.empty()) return 0;
  const auto largest = std::ranges::max_element(values);
  switch (summary) {
    case Summary::sumOfMagnitudes: return std::accumulate(values.begin(), values.end(), 0.0);
    case Summary::placeOfLargest: return static_cast<double>(largest - values.begin() + 1);
    case Summary::placeOfSmallest: return static_cast<double>(std::ranges::min_element(values) - values.begin() + 1);
    default:
      return std::accumulate(values.begin(), values.end(), 0.0, [](double a, double b) { return std::hypot(a, b); });
  }
}

}  // namespace

cublasStatus_t multiplyAdd(Call& call, Data alpha, const Operand& a, const Operand& b, Data beta, const Operand& c) {
  return call.run([=, left = call.factor(alpha), right = call.factor(beta)](Problem& problem) {
    const Matrix kept = problem.load(right, c);
    const double factor = problem.load(left);
    problem.store(c, factor != 0 ? factor * (problem.load(a) * problem.load(b)) + kept : kept);
  });
}

cublasStatus_t rankUpdate(Call& call, Data alpha, const Operand& a, const Operand& b, bool addsMirror,
                          std::optional<Data> beta, const Operand& c) {
  return call.run([=, left = call.factor(alpha), right = factorOrOne(call, beta)](Problem& problem) {
    const Matrix product = problem.load(left, a) * problem.load(b.turned());
    problem.store(c, (addsMirror ? product + transposed(product) : product) + problem.load(right, c));
  });
}

cublasStatus_t applyTriangle(Call& call, std::optional<Data> alpha, const Operand& a, bool inverts, const Operand& b,
                             const Operand& c) {
  return call.run([=, factor = factorOrOne(call, alpha)](Problem& problem) {
    const Matrix triangle = problem.load(a), right = problem.load(factor, b);
    problem.store(c, inverts ? solved(triangle, a.isLower(), right) : triangle * right);
  });
}

cublasStatus_t weightedSum(Call& call, const Factor& alpha, const Operand& a, const Factor& beta, const Operand& b,
                           const Operand& c) {
  return call.run([=](Problem& problem) { problem.store(c, problem.load(alpha, a) + problem.load(beta, b)); });
}

cublasStatus_t scaleRows(Call& call, const Operand& x, const Operand& a, const Operand& c) {
  return call.run([=](Problem& problem) {
    const Matrix factors = problem.load(x);
    Matrix matrix = problem.load(a);
    for (size_t index = 0; index < matrix.values.size(); ++index)
      matrix.values[index] *= factors.values[index % matrix.rows];
    problem.store(c, matrix);
  });
}

cublasStatus_t rotate(Call& call, const Operand& x, const Operand& y, const std::vector<Factor>& factors,
                      Rotation (*matrixOf)(const std::vector<double>&)) {
  return call.run([=](Problem& problem) {
    std::vector<double> values(factors.size());
    std::ranges::transform(factors, values.begin(), [&](const Factor& factor) { return problem.load(factor); });
    const Rotation h = matrixOf(values);
    // A factor of 0 drops its term, so that an infinity stays where it is.
    const Matrix first = problem.load({h[0]}, x) + problem.load({h[2]}, y),
                 second = problem.load({h[1]}, x) + problem.load({h[3]}, y);
    problem.store(x, first);
    problem.store(y, second);
  });
}

Rotation exchange(const std::vector<double>& /*none*/) { return {0, 1, 1, 0}; }

Rotation givensRotation(const std::vector<double>& cosineAndSine) {
  const double cosine = cosineAndSine[0], sine = cosineAndSine[1];
  return {cosine, -sine, sine, cosine};
}

Rotation modifiedRotation(const std::vector<double>& flagAndMatrix) {
  const std::vector<double>& h = flagAndMatrix;
  return h[0] == -2  ? Rotation{1, 0, 0, 1}
         : h[0] < 0  ? Rotation{h[1], h[2], h[3], h[4]}
         : h[0] == 0 ? Rotation{1, h[2], h[3], 1}
                     : Rotation{h[1], -1, 1, h[4]};
}

cublasStatus_t findRotation(Call& call, Data a, Data b, Data cosine, Data sine) {
  return call.run(
      [places = std::array{call.result(a), call.result(b), call.result(cosine), call.result(sine)}](Problem& problem) {
        const double x = problem.load(places[0])(0, 0), y = problem.load(places[1])(0, 0);
        const bool xLeads = std::abs(x) > std::abs(y);
        const double radius = std::copysign(std::hypot(x, y), xLeads ? x : y);
        const double c = radius != 0 ? x / radius : 1, s = radius != 0 ? y / radius : 0;
        const std::array results = {radius, xLeads || radius == 0 ? s : c != 0 ? 1 / c : 1, c, s};
        for (size_t index = 0; index < places.size(); ++index) problem.store(places[index], results[index]);
      });
}

cublasStatus_t summarize(Call& call, Summary summary, Data x, int64_t count, int64_t step, Data result) {
  return call.run([summary, vector = call.anyVector(x, step > 0 ? count : 0, step), place = call.result(result)](
                      Problem& problem) { problem.store(place, summaryOf(summary, problem.load(vector).values)); });
}

cublasStatus_t dotProduct(Call& call, const Operand& x, const Operand& y, Data result) {
  return call.run([=, place = call.result(result)](Problem& problem) {
    problem.store(place, problem.load(x.turned()) * problem.load(y));
  });
}

cudaDataType scaleTypeOf(cublasComputeType_t compute) {
  switch (compute) {
    case CUBLAS_COMPUTE_16F:
    case CUBLAS_COMPUTE_16F_PEDANTIC: return CUDA_R_16F;
    case CUBLAS_COMPUTE_64F:
    case CUBLAS_COMPUTE_64F_PEDANTIC: return CUDA_R_64F;
    case CUBLAS_COMPUTE_32I:
    case CUBLAS_COMPUTE_32I_PEDANTIC: return CUDA_R_32I;
    default: return CUDA_R_32F;
  }
}

bool hasProduct(cublasComputeType_t compute, cudaDataType a, cudaDataType b, cudaDataType c) {
  const cudaDataType scale = scaleTypeOf(compute);
  if (a != b) return false;
  if (scale == CUDA_R_32I) return a == CUDA_R_8I && c == scale;
  if (scale != CUDA_R_32F || a == scale) return a == scale && c == scale;
  return a == CUDA_R_8I ? c == scale : bytesOf(a) == 2 && (c == a || c == scale);
}

}  // namespace wc::cudart
