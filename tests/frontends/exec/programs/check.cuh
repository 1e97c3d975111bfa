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

inline bool allAsExpected = true;

/// Goes on after a wrong value, so that one run shows them all.
#define EXPECT(value, expected) expectEqual(__LINE__, #value, static_cast<double>(value), static_cast<double>(expected))

inline void expectEqual(int line, const char* what, double value, double expected) {
  if (value != expected) std::printf("line %d: %s is %.9g, not %.9g\n", line, what, value, expected);
  allAsExpected &= value == expected;
}

template <class T>
T fromDevice(const T* place) {
  T value;
  CHECK(cudaMemcpy(&value, place, sizeof value, cudaMemcpyDefault));
  return value;
}

inline int verdict(bool passed) {
  std::puts(passed ? "PASSED" : "FAILED");
  return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
