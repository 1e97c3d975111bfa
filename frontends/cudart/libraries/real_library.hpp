// NVIDIA's own libraries that need no GPU, to which a stand-in passes calls on.
#pragma once

#include <string>
#include <string_view>

namespace wc::cudart {

class RealLibrary {
 public:
  /// Loads the file of that name, such as "libnvrtc.so.13", that is not our own. The program is ended if there is none.
  explicit RealLibrary(const std::string& file);

  /// Of the version that the program has asked for, where `start` is such as "libnvrtc.so.".
  static std::string fileFor(const std::string& start);

  template <class Result = int, class... Arguments>
  Result call(const char* name, Arguments... arguments) const {
    return reinterpret_cast<Result (*)(Arguments...)>(find(name))(arguments...);
  }

 private:
  void* find(const char* name) const;

  std::string file_;
  void* handle_ = nullptr;
};

}  // namespace wc::cudart

/// Defines a function that only calls the real one. None of those has more than six parameters, or one that is not an
/// integer or a pointer, so six words stand for any.
// NOLINTBEGIN(bugprone-macro-parentheses): it is a definition.
#define PASS_ON(library, name)                                                  \
  extern "C" void* name(void* a, void* b, void* c, void* d, void* e, void* f) { \
    return library().call<void*>(#name, a, b, c, d, e, f);                      \
  }
// NOLINTEND(bugprone-macro-parentheses)
