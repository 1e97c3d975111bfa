// The matrix product on tensor cores, from FP16 inputs.
//
// Tensor cores have no defined rounding. The inputs here are so coarse that nothing is rounded, so every machine must
// give the exact product.
#pragma once

#include <cstdint>

#include "emulator/launch/launch.hpp"
#include "kernels/product.hpp"

namespace wc::kernels {

/// ProductInputs::random, rounded to multiples of 1/8.
ProductInputs coarseProductInputs(uint32_t n, uint32_t seed = 1);

Ptx tensorProductPtx();
/// For coarse inputs whose n is a multiple of 16. They become the FP16 buffers "a" and "b"; the result is left in "c".
Launch tensorProductLaunch(const ProductInputs& coarse);

}  // namespace wc::kernels
