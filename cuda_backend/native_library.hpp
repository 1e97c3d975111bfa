// Checked calls into a C library whose functions return 0 for success.
#pragma once

#include <functional>
#include <string>
#include <utility>

#include "cuda_backend/shared_library.hpp"

namespace wc::cuda {

class NativeLibrary {
 public:
  explicit NativeLibrary(LibrarySearch search) : library_(std::move(search)) {}
  virtual ~NativeLibrary() = default;
  NativeLibrary(const NativeLibrary&) = delete;
  NativeLibrary& operator=(const NativeLibrary&) = delete;

  const SharedLibrary& library() const { return library_; }
  /// Null if the library lacks the function.
  virtual void* lookUp(const char* name) const { return library_.find(name); }
  /// Throws the error that suits a call's status.
  [[noreturn]] virtual void fail(const char* name, int status) const = 0;

 private:
  SharedLibrary library_;
};

/// One function of such a library. If the library lacks it, it is the call that throws MissingError.
template <class... Parameters>
class NativeCall {
 public:
  NativeCall(const NativeLibrary& owner, const char* name) : owner_(owner), name_(name) {}

  void operator()(Parameters... arguments) const { check(attempt(arguments...)); }

  /// For a caller that handles some statuses itself, and gives the rest to check().
  [[nodiscard]] int attempt(Parameters... arguments) const {
    if (!exists()) owner_.library().require(name_);
    return function_(arguments...);
  }
  void check(int status) const {
    if (status != 0) owner_.fail(name_, status);
  }

  /// For destructors. Freeing fails only after an earlier failure, which was thrown and is the one to report.
  void quietly(Parameters... arguments) const {
    if (exists()) function_(arguments...);
  }

  bool exists() const {
    if (function_ == nullptr) function_ = reinterpret_cast<int (*)(Parameters...)>(owner_.lookUp(name_));
    return function_ != nullptr;
  }

 private:
  const NativeLibrary& owner_;
  const char* name_;
  mutable int (*function_)(Parameters...) = nullptr;
};

/// Declares one row of a table in driver_api.hpp as a member of a NativeLibrary.
#define WARPCOUNT_NATIVE_CALL(member, symbol, ...) const NativeCall<__VA_ARGS__> member{*this, #symbol};

/// Frees what a native call made, when its owner goes.
class Cleanup {
 public:
  Cleanup() = default;
  explicit Cleanup(std::function<void()> action) : action_(std::move(action)) {}
  ~Cleanup() {
    if (action_) action_();
  }
  Cleanup(Cleanup&& other) noexcept { action_.swap(other.action_); }
  Cleanup& operator=(Cleanup&& other) noexcept {
    action_.swap(other.action_);
    return *this;
  }

 private:
  std::function<void()> action_;
};

}  // namespace wc::cuda
