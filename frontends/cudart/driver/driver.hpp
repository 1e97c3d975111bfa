// The driver's interface, as the runtime's in other words. Both have the same handles, and the same numbers for
// statuses, flags and attributes, so most calls only pass their arguments on.
#pragma once

#include <bit>
#include <type_traits>

#include <cuda.h>

#include "frontends/cudart/commands.hpp"

namespace wc::cudart {

/// What a call needs of the program first.
enum class After : uint8_t { nothing, init, context };

CUresult asDriver(const char* call, After needed, const std::function<cudaError_t()>& work);

template <class To, class From>
To respelled(From value) {
  if constexpr (std::is_null_pointer_v<From> || std::is_same_v<To, From> ||
                !(std::is_pointer_v<To> || std::is_pointer_v<From>)) {
    return static_cast<To>(value);
  } else {
    return std::bit_cast<To>(value);
  }
}

/// Calls the runtime with the driver's types.
template <class... Parameters, class... Arguments>
cudaError_t via(cudaError_t (*function)(Parameters...), Arguments... arguments) {
  return function(respelled<Parameters>(arguments)...);
}

/// For a call that only gives a value.
template <class T, class Value>
cudaError_t answer(T* result, Value value) {
  if (result == nullptr) return cudaErrorInvalidValue;
  *result = static_cast<T>(value);
  return cudaSuccess;
}

/// Null if the thread has none.
CUcontext currentContext();

}  // namespace wc::cudart

/// Defines a function of the driver. cuda.h may give its name a suffix, which findings do not show.
#define DRIVER_CALL(needed, name, parameters, ...)                                       \
  extern "C" CUresult name parameters {                                                  \
    return asDriver(#name, After::needed, [&]() -> cudaError_t { return __VA_ARGS__; }); \
  }
