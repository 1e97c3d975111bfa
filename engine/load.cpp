#include "engine/load.hpp"

#include <algorithm>
#include <cctype>
#include <utility>

#include "base/files.hpp"

namespace wc::engine {
namespace {

bool isCudaSource(const std::string& path) {
  std::string extension = path.substr(std::min(path.size(), path.rfind('.')));
  for (char& c : extension) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  constexpr std::string_view extensions[] = {".cu", ".cuh", ".cpp", ".cc", ".cxx", ".h", ".hpp"};
  return std::find(std::begin(extensions), std::end(extensions), extension) != std::end(extensions);
}

}  // namespace

LoadedFile loadFile(const std::string& path, const cuda::CompileOptions& options) {
  // Read even source, so that a mistyped path is reported as that, whether or not nvcc is there.
  cuda::Compiled compiled{{path, readFile(path)}};
  if (isCudaSource(path)) compiled = cuda::compileToPtx(path, options);
  return {std::make_shared<const ptx::Module>(ptx::parse(std::move(compiled.ptx))), std::move(compiled.warnings)};
}

}  // namespace wc::engine
