// The failures that are not findings. A faulty kernel gets a Finding; only a bug of ours may assert.
#pragma once

#include <stdexcept>
#include <string>

namespace wc::inline base {

class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Bad usage or input. The message names the cause. Exit status 2.
class InputError : public Error {
 public:
  using Error::Error;
};

/// Something needed is absent: a GPU, nvcc, a library. The message says how to get it. Exit status 3.
class MissingError : public Error {
 public:
  using Error::Error;
};

/// A real GPU failed to run a launch. Exit status 1.
class GpuError : public Error {
 public:
  using Error::Error;
};

/// Does `step`, and puts "CONTEXT: " before any InputError that it throws.
template <class Step>
auto inContext(const std::string& context, Step step) {
  try {
    return step();
  } catch (const InputError& error) {
    throw InputError(context + ": " + error.what());
  }
}

}  // namespace wc::inline base
