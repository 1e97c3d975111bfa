// What the generated part of the stand-in gives and needs. It defines CUDA's names without their types, so it must not
// see CUDA's headers.
#pragma once

#include <span>

namespace wc::cudart {

struct ErrorText {
  int status;
  const char *name, *meaning;
};

/// The words of cudaGetErrorName and cudaGetErrorString, as the toolkit's own library has them. The first row is for a
/// status that it does not know.
std::span<const ErrorText> errorTexts();

/// With no meanings, which are the runtime's.
std::span<const ErrorText> driverErrorNames();

/// A function of the driver, as it has been since some version of CUDA.
struct DriverFunction {
  const char* name;
  int version;
  const char* symbol;
};

/// By name, and then by rising version.
std::span<const DriverFunction> driverFunctions();

/// failMissingCall, for a library whose own word for that is `status`.
int failByName(const char* name, int status);

}  // namespace wc::cudart
