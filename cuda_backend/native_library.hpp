// NVIDIA's libraries, loaded at run time, and checked calls into them. None is ever unloaded: they start threads that
// would outlive it.
#pragma once

#include <string>
#include <vector>

#include "base/cleanup.hpp"

namespace wc::cuda {

struct LibrarySearch {
  std::string title;                    ///< "cuBLAS"
  const char* variable = nullptr;       ///< An environment variable that may hold the path of the one file to use.
  std::vector<std::string> fileNames;   ///< In order of preference.
  std::vector<std::string> folders;     ///< Tried after the loader's own path.
  std::vector<std::string> companions;  ///< Files beside it that it will open by their bare names.
  std::string remedy;                   ///< How to get it.
};

class SharedLibrary {
 public:
  /// Throws MissingError, in one line that ends with the remedy.
  explicit SharedLibrary(LibrarySearch search);

  /// Null if the library has no such function.
  void* find(const char* name) const;
  /// Throws MissingError instead.
  void* require(const char* name) const;
  /// The file that was loaded, past any links.
  std::string path() const;

 private:
  LibrarySearch search_;
  void* handle_ = nullptr;
};

/// One whose functions return 0 for success.
class NativeLibrary : public SharedLibrary {
 public:
  using SharedLibrary::SharedLibrary;
  virtual ~NativeLibrary() = default;
  NativeLibrary(const NativeLibrary&) = delete;
  NativeLibrary& operator=(const NativeLibrary&) = delete;

  /// Null if the library lacks the function.
  virtual void* lookUp(const char* name) const { return find(name); }
  /// Throws the error that suits a call's status.
  [[noreturn]] virtual void fail(const char* name, int status) const = 0;
};

/// One function of such a library. If the library lacks it, it is the call that throws MissingError.
template <class... Parameters>
class NativeCall {
 public:
  NativeCall(const NativeLibrary& owner, const char* name) : owner_(owner), name_(name) {}

  void operator()(Parameters... arguments) const { check(attempt(arguments...)); }

  /// For a caller that handles some statuses itself, and gives the rest to check().
  [[nodiscard]] int attempt(Parameters... arguments) const {
    if (!exists()) owner_.require(name_);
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

}  // namespace wc::cuda
