#include "frontends/cli/exec/program.hpp"

#include <algorithm>
#include <array>
#include <cstdio>
#include <set>

#include <fmt/format.h>
#include <unistd.h>

#include "base/errors.hpp"
#include "base/input.hpp"
#include "base/process.hpp"
#include "frontends/cli/exec/script.hpp"

namespace wc::cli {
namespace {

/// A source file that calls one of NVIDIA's libraries is linked to it unasked.
struct GpuLibrary {
  std::string_view name, symbolStart;
};

/// The first that fits a symbol is its library.
constexpr std::array<GpuLibrary, 11> gpuLibraries = {{{"cublasLt", "cublasLt"},
                                                      {"cublas", "cublas"},
                                                      {"cufft", "cufft"},
                                                      {"curand", "curand"},
                                                      {"cusparse", "cusparse"},
                                                      {"cusolver", "cusolver"},
                                                      {"cudnn", "cudnn"},
                                                      {"nccl", "nccl"},
                                                      {"nvrtc", "nvrtc"},
                                                      {"nvJitLink", "__nvJitLink"},
                                                      {"cuda", "cu"}}};

bool isBuildInput(std::string_view path) { return hasSuffix(path, {".cu", ".cpp", ".cc", ".cxx", ".c", ".o", ".a"}); }

/// Gives nvcc's warnings, and leaves in `options` the libraries that it took.
std::string buildOnce(const std::vector<std::string>& files, const std::string& program, cuda::CompileOptions& options,
                      const std::string& standIns) {
  try {
    return cuda::compileProgram(files, program, options);
  } catch (const cuda::CompileError& error) {
    std::set<std::string> flags;
    for (const std::string& symbol : error.undefinedSymbols) {
      const auto* library = std::ranges::find_if(
          gpuLibraries, [&](const GpuLibrary& each) { return symbol.starts_with(each.symbolStart); });
      if (library == gpuLibraries.end() || symbol.starts_with("cuda")) continue;
      // A stand-in will do where the toolkit has no such library.
      const bool hasStandIn =
          library->name == "cuda" || (library->name.starts_with("cublas") && isFile(standIns + "/libcublas.so.13"));
      flags.insert(hasStandIn ? "-lwarpcount_cuda" : fmt::format("-l{}", library->name));
    }
    if (flags.empty()) throw;
    options.flags.insert(options.flags.end(), flags.begin(), flags.end());
    options.flags.push_back("-L" + standIns);
    return cuda::compileProgram(files, program, options);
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

void buildProgram(const std::vector<std::string>& files, const std::string& program, cuda::CompileOptions options,
                  const std::string& standIns) {
  std::string warnings = buildOnce(files, program, options, standIns);
  const bool chosenByUser = std::ranges::any_of(options.flags, [](const std::string& flag) {
    return flag.starts_with("-rdc") || flag.starts_with("--relocatable-device-code");
  });
  if (files.size() > 1 && !chosenByUser && reachesAcrossFiles(warnings, readFile(program))) {
    options.flags.emplace_back("-rdc=true");
    warnings = buildOnce(files, program, options, standIns);
  }
  std::fputs(warnings.c_str(), stderr);
}

/// As a shell would find it, except that the working directory comes first.
std::string locateProgram(const std::string& name) {
  if (name.find('/') != std::string::npos) return name;
  return isFile(name) ? "./" + name : findProgram(name).value_or(name);
}

void checkLinkage(const std::string& name, const ElfOutline& elf) {
  constexpr std::string_view runtimeStart = "libcudart.so.";
  bool loadsRuntime = false;
  for (const std::string& needed : elf.neededLibraries) {
    loadsRuntime |= needed.starts_with(runtimeStart) || needed == "libwarpcount_cuda.so";
    if (!needed.starts_with(runtimeStart)) continue;
    if (const std::string version = needed.substr(runtimeStart.size()); version != "12" && version != "13")
      throw MissingError(
          fmt::format("{} was built with CUDA {}, and we stand in only for CUDA 12 and 13", name, version));
  }
  if (elf.hasDeviceCode && !loadsRuntime) {
    throw InputError(fmt::format(
        "{} has the CUDA runtime linked statically; build it with -cudart shared, or under `warpcount compile`", name));
  }
}

}  // namespace

UserProgram prepareProgram(const std::vector<std::string>& files, cuda::CompileOptions options,
                           const TemporaryDirectory& scratch, const std::string& standIns) {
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
    buildProgram(files, program.path, std::move(options), standIns);
  } else {
    if (files.size() > 1)
      throw InputError(fmt::format("'{}' was not expected; the program's own arguments go after --", files[1]));
    if (hasSuffix(first, {".ptx"})) throw InputError(fmt::format("'{}' has no host code; use `warpcount run`", first));
    program.path = locateProgram(first);
    program.interpreter = interpreterFor(program.path);
    // Python puts the path as it is given into every line's name.
    if (!program.interpreter.empty() && isFile(first) && !first.starts_with('-')) program.path = first;
    if (!program.interpreter.empty()) return program;
  }

  if (const auto elf = ElfOutline::of(FileView(program.path).bytes())) {
    checkLinkage(first, *elf);
    if (elf->hasRpath) program.boundLibraries = elf->neededLibraries;
  }
  if (access(program.path.c_str(), X_OK) != 0) {
    throw InputError(fmt::format("'{}' is neither a source file nor executable", first));
  }
  return program;
}

}  // namespace wc::cli
