// Builds a command line for nvcc, and runs it.
//
// We start nvcc without a shell, but nvcc starts its own tools through one, with paths and -D values in double quotes.
// A `$` or a backquote in them would be expanded there, and nvcc itself splits values at commas. So such text never
// goes on the command line: it reaches the preprocessor through files that we write, or through CPATH.
#include <algorithm>
#include <functional>
#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/errors.hpp"
#include "base/files.hpp"
#include "base/input.hpp"
#include "base/process.hpp"
#include "base/signals.hpp"
#include "base/spelling.hpp"
#include "base/split.hpp"
#include "cuda_backend/toolkit.hpp"

namespace wc::cuda {
namespace {

bool survivesNvcc(std::string_view text) { return text.find_first_of("$`\"'\\,\n") == std::string_view::npos; }

bool hasNvccFlag(const CompileOptions& options, std::initializer_list<std::string_view> names) {
  return std::ranges::any_of(options.flags, [&](std::string_view flag) {
    return std::ranges::find(names, flag.substr(0, flag.find('='))) != names.end();
  });
}

bool namesArchitecture(const CompileOptions& options) {
  return hasNvccFlag(options, {"-arch", "--gpu-architecture", "-gencode", "--generate-code"});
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

std::string lineDirective(const std::string& path) {
  std::string escaped;
  for (const char letter : path) {
    const bool isSpecial = letter == '"' || letter == '\\' || letter == '\n';
    escaped += isSpecial ? fmt::format("\\{:03o}", static_cast<int>(letter)) : std::string(1, letter);
  }
  return fmt::format("#line 1 \"{}\"\n", escaped);
}

struct Built {
  std::string contents, warnings;
};

class NvccCommand {
 public:
  /// Throws MissingError if there is no nvcc.
  explicit NvccCommand(const CompileOptions& options) : command_{.arguments = {requireNvcc()}} {
    if (!survivesNvcc(scratch_.path())) {
      throw InputError(fmt::format("nvcc cannot work in '{}'; set TMPDIR to a plainer path", scratch_.path()));
    }
    command_.environment.push_back("TMPDIR=" + scratch_.path());  // If it is killed, its own files go with ours.
    if (!namesArchitecture(options)) add({fmt::format("-arch=compute_{}", options.architecture)});
    if (options.lineInfo && !hasNvccFlag(options, {"-G", "--device-debug", "-lineinfo", "--generate-line-info"})) {
      add({"-lineinfo"});
    }
    addIncludeDirectories(options.includeDirectories);
    addDefinitions(options.definitions);
    add(options.flags);
  }

  /// Adds words of our own, as they are.
  void add(const std::vector<std::string>& words) {
    command_.arguments.insert(command_.arguments.end(), words.begin(), words.end());
  }

  /// Throws InputError if the file cannot be read.
  void addInput(const std::string& path) {
    const std::string suffix = suffixOf(path), resolved = resolvedPath(path);
    const bool isSource = suffix != ".o" && suffix != ".a";
    const bool isPlainFile = isFile(path) && !isUtf16(FileView(path, isSource ? mostTextBytes : UINT64_MAX).bytes());
    inputs_.push_back(path);
    // nvcc knows a file's kind by its suffix, and only in lower case.
    if (isPlainFile && path.ends_with(suffix) && survivesNvcc(path) && survivesNvcc(resolved)) {
      return add({path.starts_with('-') ? "./" + path : path});
    }
    const std::string standIn = scratch_ / fmt::format("input{}{}", inputs_.size(), survivesNvcc(suffix) ? suffix : "");
    // Either directive keeps the file's own name in errors and line information. An #include finds the headers beside
    // it.
    if (!isSource) {
      writeFile(standIn, readFile(path));
    } else if (isPlainFile) {
      writeFile(standIn, includeLine(resolved));
    } else if (isFile(path)) {
      writeFile(standIn, {lineDirective(resolved), readText(path)});
      addIncludeDirectories({resolved.substr(0, resolved.rfind('/') + 1)});
    } else {
      writeFile(standIn, readText(path));
    }
    add({standIn});
  }

  /// pip's toolkit has its libraries in another folder than nvcc expects, and lacks the name libcudart.so.
  void addSharedRuntime() {
    add({"-cudart", "shared"});
    const std::string nvcc = command_.arguments.front(), folder = nvcc.substr(0, nvcc.rfind('/')) + "/../lib/";
    if (!isFile(folder + "libcudart.so.13") || isFile(folder + "libcudart.so")) return;
    if (symlink((folder + "libcudart.so.13").c_str(), (scratch_ / "libcudart.so").c_str()) != 0) return;
    add({"-L", scratch_.path(), "-L", folder});
  }

  /// Gives the output file's contents and nvcc's warnings. Throws InputError with its words if it fails.
  Built run() {
    const std::string output = scratch_ / "output";
    add({"-o", output});
    if (!awkwardDirectories_.empty()) command_.environment.push_back(withEntriesFirst("CPATH", awkwardDirectories_));
    const ProgramOutput finished = runProgram(command_);
    std::string said = finished.out + finished.err;
    if (finished.status == 0 && isFile(output)) return {readFile(output), std::move(said)};
    said.erase(said.find_last_not_of('\n') + 1);
    if (said.empty()) said = fmt::format("it wrote nothing, and its exit status was {}", finished.status);
    if (said.find("null character(s) ignored") != std::string::npos) {
      said = said.substr(0, said.find('\n', said.find("null character(s) ignored"))) +
             "\nThat header seems to be saved as UTF-16; save it as UTF-8";
    }
    constexpr std::string_view unlinked = "undefined reference to `";
    std::vector<std::string> undefined;
    for (size_t at = 0; (at = said.find(unlinked, at)) != std::string::npos;) {
      at += unlinked.size();
      undefined.push_back(said.substr(at, said.find('\'', at) - at));
    }
    throw CompileError(fmt::format("nvcc could not compile {}:\n{}", fmt::join(inputs_, ", "), said),
                       std::move(undefined));
  }

 private:
  void addIncludeDirectories(const std::vector<std::string>& directories) {
    for (const std::string& directory : directories) {
      if (directory.empty()) throw InputError("-I needs a directory");
      if (survivesNvcc(directory)) {
        add({"-I", directory});
      } else if (directory.find(':') == std::string::npos) {
        awkwardDirectories_.push_back(directory);
      } else {
        throw InputError(fmt::format("nvcc cannot search a directory named '{}'; rename it", directory));
      }
    }
  }

  void addDefinitions(const std::vector<std::string>& definitions) {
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

  Command command_;
  DeferredSignals deferred_;
  TemporaryDirectory scratch_;
  std::vector<std::string> inputs_, awkwardDirectories_;
};

bool holdsAny(std::string_view text, std::initializer_list<std::string_view> words) {
  return std::ranges::any_of(words, [&](std::string_view word) { return text.find(word) != std::string_view::npos; });
}

/// Of the first `#if` in these files that asks for compute capability 9.0. Empty if there is none.
std::string noteOfHiddenBranch(const std::vector<std::string>& sources, uint32_t architecture) {
  for (const std::string& path : sources) {
    if (!isFile(path) || hasSuffix(path, {".o", ".a"})) continue;
    const std::string text = readText(path);
    uint32_t number = 0;
    for (const std::string_view line : splitAt(text, '\n')) {
      ++number;
      if (!trimSpaces(line).starts_with('#') || !holdsAny(line, {"__CUDA_ARCH_"})) continue;
      if (!holdsAny(line, {"900", "SM90"})) continue;
      return fmt::format("note: {}:{} has a branch for sm_90, which compute_{} leaves out; --arch sm_90a takes it\n",
                         path, number, architecture);
    }
  }
  return "";
}

/// Builds for the usual architecture, and for the GPU's own only if the source turns out to need it.
Built buildSources(const std::vector<std::string>& sources, const CompileOptions& options,
                   const std::function<void(NvccCommand&)>& prepare, bool isProgram) {
  const auto buildWith = [&](const CompileOptions& chosen) {
    NvccCommand nvcc(chosen);
    prepare(nvcc);
    for (const std::string& source : sources) nvcc.addInput(source);
    return nvcc.run();
  };
  const std::optional<CompileOptions> own = options.forOwnArchitecture();
  if (!own) return buildWith(options);
  try {
    Built built = buildWith(options);
    if (options.ownArchitecture == "90a") built.warnings += noteOfHiddenBranch(sources, options.architecture);
    if (!isProgram || !holdsAny(built.contents, {missingInstructionMark})) return built;
  } catch (const CompileError& error) {
    // A plain slip should not cost two builds.
    if (!error.undefinedSymbols.empty() ||
        !holdsAny(error.what(), {"rchitecture", "sm_89", "sm_90", "SM_90", "cluster", "bulk", "proxy", "_tx"})) {
      throw;
    }
  }
  Built built = buildWith(*own);
  built.warnings += options.noteOfOwnArchitecture(sources.front());
  return built;
}

}  // namespace

std::optional<CompileOptions> CompileOptions::forOwnArchitecture() const {
  if (ownArchitecture.empty() || namesArchitecture(*this)) return std::nullopt;
  CompileOptions own = *this;
  own.flags.push_back(fmt::format("-gencode=arch=compute_{0},code=compute_{0}", ownArchitecture));
  return own;
}

std::string CompileOptions::noteOfOwnArchitecture(const std::string& path) const {
  return fmt::format("note: {} needs more than compute_{}, so it was compiled as with --arch sm_{}\n", path,
                     architecture, ownArchitecture);
}

Compiled compileToPtx(const std::string& path, const CompileOptions& options) {
  Built built = buildSources(
      {path}, options,
      [](NvccCommand& nvcc) {
        nvcc.add({"-ptx", "-x", "cu"});
      },
      false);
  return {{path + " (as PTX)", std::move(built.contents)}, std::move(built.warnings)};
}

std::string compileProgram(const std::vector<std::string>& sources, const std::string& program,
                           const CompileOptions& options) {
  const auto prepare = [](NvccCommand& nvcc) {
    nvcc.addSharedRuntime();
    nvcc.add({"-no-compress", "-Xcompiler=-g1"});  // -g1 is for the lines of mistaken calls.
  };
  Built built = buildSources(sources, options, prepare, true);
  writeFile(program, built.contents);
  if (chmod(program.c_str(), 0755) != 0) throw InputError(fmt::format("cannot make '{}' executable", program));
  return std::move(built.warnings);
}

}  // namespace wc::cuda
