// One of NVIDIA's libraries, loaded at run time. It is never unloaded: they start threads that would outlive it.
#pragma once

#include <string>
#include <vector>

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

}  // namespace wc::cuda
