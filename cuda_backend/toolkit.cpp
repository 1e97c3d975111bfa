#include "cuda_backend/toolkit.hpp"

#include <algorithm>
#include <charconv>

#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/errors.hpp"
#include "base/files.hpp"
#include "base/process.hpp"
#include "cuda_backend/locations.hpp"
#include "cuda_backend/nvcc_command.hpp"
#include "cuda_backend/ptx_outline.hpp"

namespace wc::cuda {
namespace {

/// The 12 in "... 12 bytes smem", for the unit " bytes smem". ptxas leaves out a figure that is 0.
uint32_t figureBefore(std::string_view report, std::string_view unit) {
  const size_t end = report.find(unit);
  uint32_t figure = 0;
  if (end == std::string_view::npos || end == 0) return figure;
  const size_t start = report.find_last_not_of("0123456789", end - 1) + 1;
  std::from_chars(report.data() + start, report.data() + end, figure);
  return figure;
}

}  // namespace

std::optional<std::string> findTool(std::string_view name) {
  for (const std::string& folder : toolkitProgramFolders()) {
    const std::string path = fmt::format("{}/{}", folder, name);
    if (!isFile(path) || access(path.c_str(), X_OK) != 0) continue;
    // nvcc finds its headers beside the name it is called by, so a link to it fails; a link to ccache must stay one.
    const std::string resolved = resolvedPath(path);
    return resolved.ends_with(fmt::format("/{}", name)) ? resolved : path;
  }
  return std::nullopt;
}

Compiled compileToPtx(const std::string& path, const CompileOptions& options) {
  NvccCommand nvcc(options);
  nvcc.add({"-ptx", "-x", "cu"});
  nvcc.addInput(path);
  NvccCommand::Built built = nvcc.run();
  return {{path + " (as PTX)", std::move(built.contents)}, std::move(built.warnings)};
}

std::string compileProgram(const std::vector<std::string>& sources, const std::string& program,
                           const CompileOptions& options) {
  NvccCommand nvcc(options);
  nvcc.add({"-cudart", "shared", "-no-compress"});
  for (const std::string& source : sources) nvcc.addInput(source);
  NvccCommand::Built built = nvcc.run();
  writeFile(program, built.contents);
  if (chmod(program.c_str(), 0755) != 0) throw InputError(fmt::format("cannot make '{}' executable", program));
  return std::move(built.warnings);
}

std::optional<KernelResources> kernelResources(const Ptx& ptx, const std::string& kernel, uint32_t architecture) {
  const auto ptxas = findTool("ptxas");
  if (!ptxas) return std::nullopt;
  const TemporaryDirectory scratch;
  writeFile(scratch / "kernel.ptx", ptxAsAscii(ptx.text));
  const ProgramOutput finished =
      runProgram({{*ptxas, "-v", fmt::format("-arch=sm_{}", architecture), "--entry=" + kernel, scratch / "kernel.ptx",
                   "-o", scratch / "kernel.cubin"}});
  const std::string said = finished.out + finished.err;
  const size_t start = said.find(fmt::format("Compiling entry function '{}'", kernel));
  if (finished.status != 0 || start == std::string::npos) return std::nullopt;
  const size_t used = said.find("Used ", start);
  if (used == std::string::npos) return std::nullopt;
  const std::string_view report = std::string_view(said).substr(start, said.find('\n', used) - start);
  return KernelResources{.registers = figureBefore(report, " registers"),
                         .staticSharedBytes = figureBefore(report, " bytes smem"),
                         .spillStoreBytes = figureBefore(report, " bytes spill stores"),
                         .spillLoadBytes = figureBefore(report, " bytes spill loads"),
                         .barriers = figureBefore(report, " barriers")};
}

}  // namespace wc::cuda
