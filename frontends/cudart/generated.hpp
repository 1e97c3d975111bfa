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

/// failMissingCall, with a plain number for its status.
int failByName(const char* name);

}  // namespace wc::cudart
