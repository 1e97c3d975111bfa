#include "frontends/cudart/libraries/real_library.hpp"

#include <filesystem>
#include <vector>

#include <dlfcn.h>
#include <fmt/format.h>

#include "base/errors.hpp"
#include "base/files.hpp"
#include "base/process.hpp"
#include "frontends/cudart/runtime.hpp"

namespace wc::cudart {
namespace {

/// Those of a script's own packages, then where the loader would have looked, and then the toolkit.
std::vector<std::string> foldersOfLibraries() {
  void* program = dlopen(nullptr, RTLD_LAZY);
  Dl_serinfo size{};
  dlinfo(program, RTLD_DI_SERINFOSIZE, &size);
  std::vector<Dl_serinfo> room(size.dls_size / sizeof size + 1, size);
  dlinfo(program, RTLD_DI_SERINFO, room.data());
  std::vector<std::string> folders = searchPath("WARPCOUNT_LIBRARY_PATH");
  for (const Dl_serpath& path : std::span(&room[0].dls_serpath[0], size.dls_cnt)) folders.emplace_back(path.dls_name);
  for (std::string& folder : cuda::toolkitLibraryFolders()) folders.push_back(std::move(folder));
  return folders;
}

[[noreturn]] void lackLibrary(const std::string& what) {
  serve(Needs::nothing, [&](Runtime& runtime) {
    runtime.giveUp(what +
                   ", which the program needs even under the emulator, was not found; install it, or set CUDA_HOME");
  });
  std::abort();
}

}  // namespace

RealLibrary::RealLibrary(const std::string& file) : file_(file) {
  for (const std::string& folder : foldersOfLibraries()) {
    const std::filesystem::path path = std::filesystem::path(folder) / file;
    if (!isFile(path) || isFile(folder + "/libwarpcount_cuda.so")) continue;
    // NVRTC asks for a part of itself by name alone, so that must be there first.
    for (const auto& neighbour : std::filesystem::directory_iterator(folder)) {
      const std::string part = file.substr(0, file.find('.')) + "-builtins" + file.substr(file.find('.'));
      if (neighbour.path().filename().string().starts_with(part)) dlopen(neighbour.path().c_str(), RTLD_LAZY);
    }
    if ((handle_ = dlopen(path.c_str(), RTLD_LAZY)) != nullptr) return;
  }
  lackLibrary("NVIDIA's " + file);
}

std::string RealLibrary::fileFor(const std::string& start) {
  return start + (dlopen((start + "12").c_str(), RTLD_LAZY | RTLD_NOLOAD) != nullptr ? "12" : "13");
}

void* RealLibrary::find(const char* name) const {
  void* function = dlsym(handle_, name);
  if (function == nullptr) lackLibrary(fmt::format("{} of NVIDIA's {}", name, file_));
  return function;
}

}  // namespace wc::cudart
