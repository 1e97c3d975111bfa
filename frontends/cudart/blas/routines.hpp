// The few computations that all of the BLAS comes down to, once its operands have been described.
#pragma once

#include "frontends/cudart/blas/call.hpp"

namespace wc::cudart {

/// c = alpha a b + beta c
cublasStatus_t multiplyAdd(Call& call, Data alpha, const Operand& a, const Operand& b, Data beta, const Operand& c);
/// c = alpha (a b' [+ b a']) + beta c, where no beta stands for 1.
cublasStatus_t rankUpdate(Call& call, Data alpha, const Operand& a, const Operand& b, bool addsMirror,
                          std::optional<Data> beta, const Operand& c);
/// c = alpha a b, or alpha a^-1 b, for a triangle a. No alpha stands for 1.
cublasStatus_t applyTriangle(Call& call, std::optional<Data> alpha, const Operand& a, bool inverts, const Operand& b,
                             const Operand& c);
/// c = alpha a + beta b
cublasStatus_t weightedSum(Call& call, const Factor& alpha, const Operand& a, const Factor& beta, const Operand& b,
                           const Operand& c);
/// Scales the rows of a by x.
cublasStatus_t scaleRows(Call& call, const Operand& x, const Operand& a, const Operand& c);

/// (x, y) = (h0 x + h2 y, h1 x + h3 y), where `matrixOf` makes h from the factors.
using Rotation = std::array<double, 4>;
cublasStatus_t rotate(Call& call, const Operand& x, const Operand& y, const std::vector<Factor>& factors,
                      Rotation (*matrixOf)(const std::vector<double>&));
Rotation exchange(const std::vector<double>& none);
Rotation givensRotation(const std::vector<double>& cosineAndSine);
Rotation modifiedRotation(const std::vector<double>& flagAndMatrix);
cublasStatus_t findRotation(Call& call, Data a, Data b, Data cosine, Data sine);

enum class Summary : uint8_t { norm, sumOfMagnitudes, placeOfLargest, placeOfSmallest };
cublasStatus_t summarize(Call& call, Summary summary, Data x, int64_t count, int64_t step, Data result);
cublasStatus_t dotProduct(Call& call, const Operand& x, const Operand& y, Data result);

/// The type of alpha and beta.
cudaDataType scaleTypeOf(cublasComputeType_t compute);
/// Whether cuBLAS has a product for these types.
bool hasProduct(cublasComputeType_t compute, cudaDataType a, cudaDataType b, cudaDataType c);

}  // namespace wc::cudart
