// Where NVIDIA's installers, conda and pip put the toolkit's programs and libraries.
#include <cstdlib>
#include <string_view>

#include <glob.h>

#include "base/files.hpp"
#include "base/process.hpp"
#include "cuda_backend/toolkit.hpp"

namespace wc::cuda {
namespace {

using Folders = std::vector<std::string>;

/// Adds the matches of `pattern` under `root`, last name first, which puts the latest version first.
void addMatchingFolders(Folders& folders, std::string_view root, std::string_view pattern) {
  std::string escaped;
  for (const char letter : root) {
    if (std::string_view("*?[]{}\\").find(letter) != std::string_view::npos) escaped += '\\';
    escaped += letter;
  }
  glob_t matches{};
  if (glob(escaped.append(pattern).c_str(), GLOB_BRACE, nullptr, &matches) == 0) {
    for (size_t index = matches.gl_pathc; index-- > 0;) folders.emplace_back(matches.gl_pathv[index]);
  }
  globfree(&matches);
}

void addFoldersIn(Folders& folders, const char* variable, std::string_view suffix = "") {
  for (std::string& folder : searchPath(variable)) folders.push_back(std::move(folder.append(suffix)));
}

std::string prefixOfProgram(const std::string& path) { return path.substr(0, path.rfind('/')) + "/.."; }

/// Each of NVIDIA's wheels is a small toolkit: nvidia/cu13 since CUDA 13, nvidia/cublas and so on before.
void addWheelFolders(Folders& roots) {
  Folders prefixes;
  for (const std::string& python : searchPath("WARPCOUNT_PYTHON")) prefixes.push_back(prefixOfProgram(python));
  addFoldersIn(prefixes, "VIRTUAL_ENV");
  addFoldersIn(prefixes, "CONDA_PREFIX");
  if (const auto python = findProgram("python3")) prefixes.push_back(prefixOfProgram(*python));
  addFoldersIn(prefixes, "HOME", "/.local");
  prefixes.insert(prefixes.end(), {"/usr/local", "/usr"});
  for (const std::string& prefix : prefixes) {
    addMatchingFolders(roots, prefix, "/lib/python3*/{site,dist}-packages/nvidia/cu*");
  }
  for (const std::string& folder : searchPath("PYTHONPATH")) addMatchingFolders(roots, folder, "/nvidia/cu*");
}

Folders namedToolkits() {
  Folders roots;
  addFoldersIn(roots, "CUDA_HOME");
  addFoldersIn(roots, "CUDA_PATH");
  return roots;
}

Folders usualToolkits() {
  Folders roots;
  addFoldersIn(roots, "CONDA_PREFIX");
  roots.insert(roots.end(), {"/usr/local/cuda", "/opt/cuda"});
  addMatchingFolders(roots, "/usr/local", "/cuda-*");
  addWheelFolders(roots);
  return roots;
}

Folders toolkitProgramFolders() {
  if (const auto chosen = chosenToolkit()) return {*chosen + "/bin"};
  Folders folders;
  for (const std::string& root : namedToolkits()) folders.push_back(root + "/bin");
  addFoldersIn(folders, "PATH");
  for (const std::string& root : usualToolkits()) folders.push_back(root + "/bin");
  return folders;
}

}  // namespace

std::optional<std::string> chosenToolkit() {
  const char* folder = std::getenv("WARPCOUNT_CUDA_HOME");
  return folder != nullptr && *folder != '\0' ? std::optional<std::string>(folder) : std::nullopt;
}

std::optional<std::string> findTool(std::string_view name) {
  const auto path = findProgram(name, toolkitProgramFolders());
  if (!path) return std::nullopt;
  // nvcc finds its headers beside the name it is called by, so a link to it fails; a link to ccache must stay one.
  const std::string resolved = resolvedPath(*path);
  return resolved.ends_with('/' + std::string(name)) ? resolved : *path;
}

std::vector<std::string> toolkitLibraryFolders() {
  Folders roots;
  if (const auto chosen = chosenToolkit()) {
    roots = {*chosen};
  } else {
    roots = namedToolkits();
    if (const auto nvcc = findProgram("nvcc")) roots.push_back(prefixOfProgram(resolvedPath(*nvcc)));
    for (std::string& root : usualToolkits()) roots.push_back(std::move(root));
  }
  Folders folders;
  for (const std::string& root : roots) {
    addMatchingFolders(folders, root, "/{extras/CUPTI/lib64,targets/*/lib,lib,lib64}");
  }
  return folders;
}

}  // namespace wc::cuda
