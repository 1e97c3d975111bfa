#include "frontends/cli/exec/program.hpp"

#include <algorithm>
#include <array>
#include <cstdio>

#include <fmt/format.h>
#include <unistd.h>

#include "base/errors.hpp"
#include "base/input.hpp"
#include "base/process.hpp"

namespace wc::cli {
namespace {

/// These run machine code or talk to the driver, so there is no PTX for us to emulate.
struct GpuLibrary {
  std::string_view title, fileStart, symbolStart;
};

constexpr std::array<GpuLibrary, 9> gpuLibraries = {{{"cuBLAS", "libcublas", "cublas"},
                                                     {"cuFFT", "libcufft", "cufft"},
                                                     {"cuRAND's host API", "libcurand", "curand"},
                                                     {"cuSPARSE", "libcusparse", "cusparse"},
                                                     {"cuSOLVER", "libcusolver", "cusolver"},
                                                     {"cuDNN", "libcudnn", "cudnn"},
                                                     {"NCCL", "libnccl", "nccl"},
                                                     {"NPP", "libnpp", "npp"},
                                                     {"the driver API", "libcuda.so", "cuInit"}}};

[[noreturn]] void refuseLibrary(const std::string& program, const GpuLibrary& library) {
  throw MissingError(fmt::format(
      "{} needs {}, which runs only on a real GPU; `warpcount run` can still run its kernels", program, library.title));
}

bool isBuildInput(std::string_view path) { return hasSuffix(path, {".cu", ".cpp", ".cc", ".cxx", ".c", ".o", ".a"}); }

/// Gives nvcc's warnings.
std::string buildOnce(const std::vector<std::string>& files, const std::string& program,
                      const cuda::CompileOptions& options) {
  try {
    return cuda::compileProgram(files, program, options);
  } catch (const cuda::CompileError& error) {
    for (const GpuLibrary& library : gpuLibraries) {
      for (const std::string& symbol : error.undefinedSymbols) {
        if (symbol.starts_with(library.symbolStart)) refuseLibrary(files.front(), library);
      }
    }
    throw;
  }
}

/// Whether device code uses a variable or a function of another file. nvcc builds such a program all the same, with a
/// warning for a variable and none for a function.
bool reachesAcrossFiles(std::string_view warnings, std::string_view program) {
  constexpr std::string_view externVariableWarning = "#20044-D", declaration = "\n.extern .func";
  if (warnings.find(externVariableWarning) != std::string_view::npos) return true;
  constexpr std::array<std::string_view, 4> builtIn = {" vprintf\n", " malloc\n", " free\n", " __assertfail\n"};
  for (size_t at = program.find(declaration); at != std::string_view::npos; at = program.find(declaration, at + 1)) {
    const std::string_view line = program.substr(at, program.find('\n', at + 1) + 1 - at);
    if (std::ranges::none_of(builtIn, [&](std::string_view name) { return line.ends_with(name); })) return true;
  }
  return false;
}

void buildProgram(const std::vector<std::string>& files, const std::string& program, cuda::CompileOptions options) {
  std::string warnings = buildOnce(files, program, options);
  const bool chosenByUser = std::ranges::any_of(options.flags, [](const std::string& flag) {
    return flag.starts_with("-rdc") || flag.starts_with("--relocatable-device-code");
  });
  if (files.size() > 1 && !chosenByUser && reachesAcrossFiles(warnings, readFile(program))) {
    options.flags.emplace_back("-rdc=true");
    warnings = buildOnce(files, program, options);
  }
  std::fputs(warnings.c_str(), stderr);
}

/// As a shell would find it, except that the working directory comes first.
std::string locateProgram(const std::string& name) {
  if (name.find('/') != std::string::npos) return name;
  return isFile(name) ? "./" + name : findProgram(name).value_or(name);
}

void checkLinkage(const std::string& name, const ElfOutline& elf) {
  constexpr std::string_view runtimeStart = "libcudart.so.", ourVersion = "13";
  bool loadsRuntime = false;
  for (const std::string& needed : elf.neededLibraries) {
    for (const GpuLibrary& library : gpuLibraries) {
      if (needed.starts_with(library.fileStart)) refuseLibrary(name, library);
    }
    if (!needed.starts_with(runtimeStart)) continue;
    loadsRuntime = true;
    if (const std::string version = needed.substr(runtimeStart.size()); version != ourVersion) {
      throw MissingError(
          fmt::format("{} was built with CUDA {}, and we stand in only for CUDA {}; build it with nvcc {}", name,
                      version, ourVersion, ourVersion));
    }
  }
  if (elf.hasDeviceCode && !loadsRuntime) {
    throw InputError(fmt::format("{} has the CUDA runtime linked statically; build it with -cudart shared", name));
  }
}

}  // namespace

UserProgram prepareProgram(const std::vector<std::string>& files, cuda::CompileOptions options,
                           const TemporaryDirectory& scratch) {
  const std::string& first = files.at(0);
  UserProgram program;
  if (isBuildInput(first)) {
    for (const std::string& file : files) {
      const FileView readable(file);  // A mistyped path is reported as that, whether or not nvcc is there.
      if (isBuildInput(file)) continue;
      throw InputError(fmt::format("'{}' is not a source file; the program's own arguments go after --", file));
    }
    const size_t start = first.rfind('/') + 1;
    program.path = scratch / (first.substr(start, first.rfind('.') - start) + ".out");
    buildProgram(files, program.path, std::move(options));
  } else {
    if (files.size() > 1)
      throw InputError(fmt::format("'{}' was not expected; the program's own arguments go after --", files[1]));
    if (hasSuffix(first, {".ptx"})) throw InputError(fmt::format("'{}' has no host code; use `warpcount run`", first));
    program.path = locateProgram(first);
  }

  if (const auto elf = ElfOutline::of(FileView(program.path).bytes())) {
    checkLinkage(first, *elf);
    program.hasRpath = elf->hasRpath;
  }
  if (access(program.path.c_str(), X_OK) != 0) {
    throw InputError(fmt::format("'{}' is neither a source file nor executable", first));
  }
  return program;
}

}  // namespace wc::cli
