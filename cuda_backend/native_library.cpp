#include "cuda_backend/native_library.hpp"

#include <cstdlib>

#include <dlfcn.h>
#include <fmt/format.h>
#include <link.h>

#include "base/errors.hpp"
#include "base/files.hpp"

namespace wc::cuda {
namespace {

std::vector<std::string> libraryCandidates(const LibrarySearch& search) {
  const char* chosen = std::getenv(search.variable);
  if (chosen != nullptr && *chosen != '\0') return {chosen};
  std::vector<std::string> candidates;
  for (const std::string& name : search.fileNames) {
    candidates.push_back(name);
    for (const std::string& folder : search.folders) {
      if (std::string path = fmt::format("{}/{}", folder, name); isFile(path)) candidates.push_back(std::move(path));
    }
  }
  return candidates;
}

}  // namespace

SharedLibrary::SharedLibrary(LibrarySearch search) : search_(std::move(search)) {
  std::string problem;
  for (const std::string& candidate : libraryCandidates(search_)) {
    handle_ = dlopen(candidate.c_str(), RTLD_NOW);
    if (handle_ != nullptr) break;
    // A file that is there but does not load says more than one that is absent.
    if (isFile(candidate)) problem = fmt::format("could not be loaded ({})", dlerror());
    if (problem.empty()) problem = fmt::format("was not found ({})", candidate);
  }
  if (handle_ == nullptr) throw MissingError(fmt::format("{} {}; {}", search_.title, problem, search_.remedy));

  // If one is not there, the library may yet find it elsewhere, and says so itself if it does not.
  const std::string file = path();
  for (const std::string& companion : search_.companions) {
    dlopen((file.substr(0, file.rfind('/') + 1) + companion).c_str(), RTLD_NOW);
  }
}

void* SharedLibrary::find(const char* name) const { return dlsym(handle_, name); }

void* SharedLibrary::require(const char* name) const {
  if (void* function = find(name)) return function;
  throw MissingError(fmt::format("{} at {} is too old: it lacks {}; {}", search_.title, path(), name, search_.remedy));
}

std::string SharedLibrary::path() const {
  const link_map* entry = nullptr;
  return dlinfo(handle_, RTLD_DI_LINKMAP, &entry) == 0 ? resolvedPath(entry->l_name) : search_.fileNames.at(0);
}

}  // namespace wc::cuda
