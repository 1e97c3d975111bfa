// cuRAND's generators, against the 1,998th number that each gave on an H200.
#include <utility>

#include <curand.h>

#include "check.cuh"

int main() {
  unsigned* numbers;
  CHECK(cudaMalloc(&numbers, 999 * sizeof(unsigned)));
  for (const auto& [kind, expected] : {std::pair{CURAND_RNG_PSEUDO_XORWOW, -2023733300},
                                       {CURAND_RNG_PSEUDO_MRG32K3A, -1628325009},
                                       {CURAND_RNG_PSEUDO_MTGP32, -419668928},
                                       {CURAND_RNG_PSEUDO_PHILOX4_32_10, -1321576453},
                                       {CURAND_RNG_QUASI_SOBOL32, -736100352}}) {
    curandGenerator_t generator;
    EXPECT(curandCreateGenerator(&generator, kind), 0);
    curandSetPseudoRandomGeneratorSeed(generator, 7);
    for (int round = 0; round < 2; ++round) EXPECT(curandGenerate(generator, numbers, 999), 0);
    EXPECT(int(fromDevice(numbers + 998)), expected);
    EXPECT(curandDestroyGenerator(generator), 0);
  }
  return verdict(allAsExpected);
}
