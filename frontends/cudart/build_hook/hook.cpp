// `warpcount compile` has the loader put this into every program of a build. In nvcc and in the linker it changes the
// command line, by starting the program again, so that a project's own rules stay as they are wherever they find those.
#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <string>
#include <string_view>
#include <vector>

#include <unistd.h>

namespace wc::cudart {
namespace {

using Words = std::vector<std::string>;

bool isAmong(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::find(words.begin(), words.end(), word) != words.end();
}

/// The architectures that a command line names, and the one whose PTX serves best for them.
class Architectures {
 public:
  explicit Architectures(int latest) : latest_(latest) {}

  /// `value` is such as "native", "sm_90" or "arch=compute_80,code=[sm_80,sm_86]".
  void add(const std::string& value) {
    const size_t named = value.find("compute_"),
                 start = named != std::string::npos ? named + std::strlen("compute") : value.find('_');
    char* end = nullptr;
    const int number =
        start != std::string::npos ? static_cast<int>(std::strtol(&value[start + 1], &end, 10)) : latest_;
    if (end != nullptr && (*end == 'a' || *end == 'f')) {
      specific_ = std::to_string(number) + *end;
    } else {
      best_ = std::max(best_, std::min(number, latest_));
    }
  }

  /// Empty if none was named. Code for one such as 90a alone would not compile for another.
  std::string choice() const { return best_ != 0 ? std::to_string(best_) : specific_; }

 private:
  int latest_, best_ = 0;
  std::string specific_;
};

Words forNvcc(const Words& given, int latestArchitecture) {
  Words words = {given.front()};
  Architectures architectures(latestArchitecture);
  bool hasLines = false;
  for (size_t index = 1; index < given.size(); ++index) {
    const std::string& word = given[index];
    const std::string name = word.substr(0, word.find('='));
    const bool namesArchitecture = isAmong(name, {"-arch", "--gpu-architecture", "-gencode", "--generate-code"});
    hasLines |= isAmong(name, {"-G", "--device-debug", "-lineinfo", "--generate-line-info"});
    if (namesArchitecture || isAmong(name, {"-code", "--gpu-code"})) {
      const std::string& value = name == word && index + 1 < given.size() ? given[++index] : word;
      if (namesArchitecture) architectures.add(value);
    } else if (!isAmong(word, {"-dlto", "--dlink-time-opt"})) {
      words.push_back(isAmong(word, {"-cubin", "--cubin"}) ? "-ptx" : word);
    }
  }
  // First, so that the project's own -g wins. This much is for the lines of mistaken calls.
  Words added = {"-Xcompiler=-g1"};
  if (!hasLines) added.emplace_back("-lineinfo");
  // -arch=compute_90a would also build for compute_90, which has no wgmma.
  if (const std::string chosen = architectures.choice(); !chosen.empty())
    added.push_back("-gencode=arch=compute_" + chosen + ",code=compute_" + chosen);
  words.insert(words.begin() + 1, added.begin(), added.end());
  return words;
}

/// A compiler passes a long command on in a file, a word to a line.
Words withFilesRead(const Words& given) {
  Words words;
  for (const std::string& word : given) {
    std::ifstream file(word.starts_with('@') ? word.substr(1) : "");
    if (!file) words.push_back(word);
    for (std::string line; std::getline(file, line); words.push_back(line)) {
      for (size_t at = 0; (at = line.find('\\', at)) != std::string::npos; ++at) line.erase(at, 1);
    }
  }
  return words;
}

/// The shared form of a static library that has a stand-in, if one lies in these folders.
std::string sharedFormOf(const std::string& name, const Words& folders) {
  if (!isAmong(name, {"cudart", "cublas", "cublasLt", "curand", "nvrtc", "nvJitLink"})) return {};
  for (const std::string& folder : folders) {
    for (const char* suffix : {".so", ".so.13", ".so.12", ".so.10"}) {
      std::string path = folder;
      path.append("/lib").append(name).append(suffix);
      if (folder.find("/stubs") == std::string::npos && access(path.c_str(), R_OK) == 0) return path;
    }
  }
  return {};
}

Words forLinker(const Words& given) {
  Words words = withFilesRead(given), folders, added;
  for (size_t index = 0; index < words.size(); ++index) {
    if (words[index].starts_with("-L"))
      folders.push_back(words[index] == "-L" && index + 1 < words.size() ? words[index + 1] : words[index].substr(2));
  }
  for (std::string& word : words) {
    const size_t end = word.rfind("_static"), start = word.starts_with("-l") ? 2 : word.rfind("lib", end) + 3;
    if (end == std::string::npos || start > end || !isAmong(word.substr(end), {"_static", "_static.a"})) continue;
    const std::string shared = sharedFormOf(word.substr(start, end - start),
                                            word.starts_with("-l") ? folders : Words{word.substr(0, start - 3) + '.'});
    if (shared.empty()) continue;
    word = shared;
    // So that the program still runs outside `exec`, on a GPU.
    added = {"--enable-new-dtags", "-rpath", shared.substr(0, shared.rfind('/'))};
  }
  if (added.empty()) return given;
  words.insert(words.end(), added.begin(), added.end());
  return words;
}

/// The stand-ins come first on that path, for programs that the build runs. A linker must not take them for real.
void hideStandIns() {
  const char* path = std::getenv("LD_LIBRARY_PATH");
  const std::string folders = path != nullptr ? path : "", own = std::getenv("WARPCOUNT_EXEC");
  if (folders.starts_with(own))
    setenv("LD_LIBRARY_PATH", folders.substr(std::min(folders.find(':'), folders.size() - 1) + 1).c_str(), 1);
}

__attribute__((constructor)) void changeCommandLine(int count, char** arguments) {
  const char* architecture = std::getenv("WARPCOUNT_COMPILE");
  if (architecture == nullptr || std::getenv("WARPCOUNT_EXEC") == nullptr || count < 2) return;
  const std::string_view path = arguments[0], name = path.substr(path.rfind('/') + 1);
  const bool isLinker =
      isAmong(name.substr(name.rfind('-') + 1), {"ld", "ld.bfd", "ld.gold", "ld.lld", "ld.mold", "mold"});
  if (name != "nvcc" && !isLinker) return;
  // The variable marks the process that has been changed already, whose number stays the same.
  const std::string self = std::to_string(getpid());
  if (const char* changed = std::getenv("WARPCOUNT_CHANGED"); changed != nullptr && changed == self) return;
  setenv("WARPCOUNT_CHANGED", self.c_str(), 1);
  if (isLinker) hideStandIns();

  const Words given(arguments, arguments + count);
  Words words = isLinker ? forLinker(given) : forNvcc(given, static_cast<int>(std::strtol(architecture, nullptr, 10)));
  std::vector<char*> pointers;
  pointers.reserve(words.size() + 1);
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  // nvcc finds its toolkit from the name that it was started by.
  std::string program(4096, '\0');
  if (readlink("/proc/self/exe", program.data(), program.size() - 1) > 0) execv(program.c_str(), pointers.data());
}

}  // namespace
}  // namespace wc::cudart
