// Holds our declarations of the driver and cuBLAS against NVIDIA's headers.
#include "cuda_backend/driver_api.hpp"
#include "tests/support/catch.hpp"

#ifdef WARPCOUNT_TEST_CUDA_HEADERS

#include <string>
#include <type_traits>

#include <cublas_v2.h>
#include <cuda.h>

namespace wc::test {
namespace {

/// A type as we declare it: an enumeration becomes an int, behind a pointer too.
template <class T>
struct Declared {
  using Pointee = std::remove_pointer_t<T>;
  using type = std::conditional_t<std::is_enum_v<Pointee>, std::conditional_t<std::is_pointer_v<T>, int*, int>, T>;
};

template <class Result, class... Parameters>
auto asDeclared(Result (*)(Parameters...)) ->
    typename Declared<Result>::type (*)(typename Declared<Parameters>::type...);

}  // namespace

#define TEXT_OF(name) #name
#define EXPANDED_TEXT_OF(name) TEXT_OF(name)
// A name that a header's macro changes is an old version of the call.
#define CHECK_DECLARATION(member, symbol, ...)                                                   \
  static_assert(std::is_same_v<decltype(asDeclared(&(symbol))), int (*)(__VA_ARGS__)>, #symbol); \
  if (std::string(#symbol) != EXPANDED_TEXT_OF(symbol)) outdated += #symbol " ";

TEST_CASE("our declarations agree with NVIDIA's headers") {
  std::string outdated;
  WARPCOUNT_DRIVER_CALLS(CHECK_DECLARATION)
  WARPCOUNT_CUBLAS_CALLS(CHECK_DECLARATION)
  CHECK(outdated.empty());

  const std::vector<std::pair<int, int>> constants = {
      {cu::success, CUDA_SUCCESS},
      {cu::invalidValue, CUDA_ERROR_INVALID_VALUE},
      {cu::outOfMemory, CUDA_ERROR_OUT_OF_MEMORY},
      {cu::noDevice, CUDA_ERROR_NO_DEVICE},
      {cu::invalidImage, CUDA_ERROR_INVALID_IMAGE},
      {cu::noBinaryForGpu, CUDA_ERROR_NO_BINARY_FOR_GPU},
      {cu::invalidPtx, CUDA_ERROR_INVALID_PTX},
      {cu::jitCompilerNotFound, CUDA_ERROR_JIT_COMPILER_NOT_FOUND},
      {cu::unsupportedPtxVersion, CUDA_ERROR_UNSUPPORTED_PTX_VERSION},
      {cu::notFound, CUDA_ERROR_NOT_FOUND},
      {cu::launchOutOfResources, CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES},
      {cu::cooperativeLaunchTooLarge, CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE},
      {cu::clockRate, CU_DEVICE_ATTRIBUTE_CLOCK_RATE},
      {cu::multiprocessorCount, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT},
      {cu::l2CacheSize, CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE},
      {cu::capabilityMajor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR},
      {cu::capabilityMinor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR},
      {cu::maxThreadsPerBlock, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK},
      {cu::maxDynamicSharedBytes, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES},
      {cu::requiredClusterWidth, CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH},
      {cu::requiredClusterWidth + 1, CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_HEIGHT},
      {cu::requiredClusterWidth + 2, CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_DEPTH},
      {cu::nonPortableClusterAllowed, CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED},
      {cu::jitErrorLog, CU_JIT_ERROR_LOG_BUFFER},
      {cu::jitErrorLogBytes, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES},
      {cu::jitOptimizationLevel, CU_JIT_OPTIMIZATION_LEVEL},
      {cu::notTransposed, CUBLAS_OP_N},
      {cu::defaultMath, CUBLAS_DEFAULT_MATH},
  };
  for (const auto& [ours, theirs] : constants) CHECK(ours == theirs);
}

}  // namespace wc::test

#else

TEST_CASE("our declarations agree with NVIDIA's headers") { wc::test::skip(wc::test::Need::toolkit); }

#endif
