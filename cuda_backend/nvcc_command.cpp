#include "cuda_backend/nvcc_command.hpp"

#include <algorithm>
#include <initializer_list>
#include <string_view>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/errors.hpp"
#include "cuda_backend/locations.hpp"

namespace wc::cuda {
namespace {

bool survivesNvcc(std::string_view text) { return text.find_first_of("$`\"'\\,\n") == std::string_view::npos; }

bool hasNvccFlag(const CompileOptions& options, std::initializer_list<std::string_view> names) {
  return std::any_of(options.flags.begin(), options.flags.end(), [&](std::string_view flag) {
    return std::find(names.begin(), names.end(), flag.substr(0, flag.find('='))) != names.end();
  });
}

std::string requireNvcc() {
  if (const auto path = findTool("nvcc")) return *path;
  const auto chosen = chosenToolkit();
  throw MissingError(fmt::format(
      "nvcc was not found{}, and CUDA source needs it; install the CUDA Toolkit, `conda install -c conda-forge "
      "cuda-nvcc=13.0` or `pip install nvidia-cuda-nvcc`, or set CUDA_HOME",
      chosen ? fmt::format(" in WARPCOUNT_CUDA_HOME ({})", *chosen) : ""));
}

/// The preprocessor takes a name between quotes or brackets as it is, with no escapes.
std::string includeLine(const std::string& path) {
  if (path.find_first_of("\"\n") == std::string::npos) return fmt::format("#include \"{}\"\n", path);
  if (path.find_first_of(">\n") == std::string::npos) return fmt::format("#include <{}>\n", path);
  throw InputError(fmt::format("nvcc cannot compile a file named '{}'; rename it", path));
}

}  // namespace

NvccCommand::NvccCommand(const CompileOptions& options) : command_{.arguments = {requireNvcc()}} {
  if (!survivesNvcc(scratch_.path())) {
    throw InputError(fmt::format("nvcc cannot work in '{}'; set TMPDIR to a plainer path", scratch_.path()));
  }
  if (!hasNvccFlag(options, {"-arch", "--gpu-architecture", "-gencode", "--generate-code"})) {
    add({fmt::format("-arch=compute_{}", options.architecture)});
  }
  if (options.lineInfo && !hasNvccFlag(options, {"-G", "--device-debug", "-lineinfo", "--generate-line-info"})) {
    add({"-lineinfo"});
  }
  addIncludeDirectories(options.includeDirectories);
  addDefinitions(options.definitions);
  add(options.flags);
}

void NvccCommand::add(const std::vector<std::string>& words) {
  command_.arguments.insert(command_.arguments.end(), words.begin(), words.end());
}

void NvccCommand::addIncludeDirectories(const std::vector<std::string>& directories) {
  std::vector<std::string> awkward;
  for (const std::string& directory : directories) {
    if (directory.empty()) throw InputError("-I needs a directory");
    if (survivesNvcc(directory)) {
      add({"-I", directory});
    } else if (directory.find(':') == std::string::npos) {
      awkward.push_back(directory);
    } else {
      throw InputError(fmt::format("nvcc cannot search a directory named '{}'; rename it", directory));
    }
  }
  if (awkward.empty()) return;
  for (std::string& inherited : searchPath("CPATH")) awkward.push_back(std::move(inherited));
  command_.environment.push_back(fmt::format("CPATH={}", fmt::join(awkward, ":")));
}

void NvccCommand::addDefinitions(const std::vector<std::string>& definitions) {
  std::string header;
  for (const std::string& definition : definitions) {
    if (definition.empty() || definition.find('\n') != std::string::npos) {
      throw InputError("-D needs NAME or NAME=VALUE, on one line");
    }
    if (survivesNvcc(definition)) {
      add({"-D", definition});
    } else {
      const size_t equals = definition.find('=');
      header += fmt::format("#define {} {}\n\n", definition.substr(0, equals),
                            equals == std::string::npos ? "1" : definition.substr(equals + 1));
    }
  }
  if (header.empty()) return;
  writeFile(scratch_ / "definitions.h", header);
  add({"-include", scratch_ / "definitions.h"});
}

void NvccCommand::addInput(const std::string& path) {
  const std::string contents = readFile(path), resolved = resolvedPath(path);
  inputs_.push_back(path);
  if (isFile(path) && survivesNvcc(path) && survivesNvcc(resolved)) {
    add({path.starts_with('-') ? "./" + path : path});
    return;
  }
  const std::string suffix = path.substr(std::min(path.rfind('.'), path.size()));
  const bool isSource = suffix != ".o" && suffix != ".a";
  const bool plainSuffix = survivesNvcc(suffix) && suffix.find('/') == std::string::npos;
  const std::string standIn = scratch_ / fmt::format("input{}{}", inputs_.size(), plainSuffix ? suffix : "");
  // An #include keeps the file's own name in errors and line information, and finds the headers beside it.
  writeFile(standIn, isSource && isFile(path) ? includeLine(resolved) : contents);
  add({standIn});
}

NvccCommand::Built NvccCommand::run() {
  const std::string output = scratch_ / "output";
  add({"-o", output});
  const ProgramOutput finished = runProgram(command_);
  std::string said = finished.out + finished.err;
  if (finished.status == 0 && isFile(output)) return {readFile(output), std::move(said)};
  said.erase(said.find_last_not_of('\n') + 1);
  if (said.empty()) said = fmt::format("it wrote nothing, and its exit status was {}", finished.status);
  constexpr std::string_view unlinked = "undefined reference to `";
  std::vector<std::string> undefined;
  for (size_t at = 0; (at = said.find(unlinked, at)) != std::string::npos;) {
    at += unlinked.size();
    undefined.push_back(said.substr(at, said.find('\'', at) - at));
  }
  throw CompileError(fmt::format("nvcc could not compile {}:\n{}", fmt::join(inputs_, ", "), said),
                     std::move(undefined));
}

}  // namespace wc::cuda
