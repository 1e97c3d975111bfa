// What the test programs share. Times and device names go to stderr, so that stdout is the same on every machine.
#pragma once

#include <cstdio>
#include <cstdlib>

#define CHECK(call)                                                                         \
  do {                                                                                      \
    const cudaError_t status = (call);                                                      \
    if (status != cudaSuccess) {                                                            \
      std::printf("line %d: %s failed: %s\n", __LINE__, #call, cudaGetErrorString(status)); \
      std::exit(EXIT_FAILURE);                                                              \
    }                                                                                       \
  } while (0)

/// Prints a call with its status, whatever that is.
#define SHOW(call) std::printf("%s: %s\n", #call, cudaGetErrorName(call))

inline int verdict(bool passed) {
  std::puts(passed ? "PASSED" : "FAILED");
  return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
