#include "frontends/cli/exec/stand_in.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include "base/errors.hpp"
#include "base/process.hpp"
#include "cuda_backend/locations.hpp"

namespace wc::cli {
namespace {

constexpr const char* standInFile = "/libcudart.so.13";

std::string withEntriesFirst(const char* variable, std::vector<std::string> entries) {
  for (std::string& inherited : searchPath(variable)) entries.push_back(std::move(inherited));
  return fmt::format("{}={}", variable, fmt::join(entries, ":"));
}

}  // namespace

std::string findStandIn() {
  const std::string self = cuda::resolvedPath("/proc/self/exe");
  for (const char* relative : {WARPCOUNT_BUILT_RUNTIME, WARPCOUNT_INSTALLED_RUNTIME}) {
    const std::string folder = self.substr(0, self.rfind('/') + 1) + relative;
    if (isFile(folder + standInFile)) return cuda::resolvedPath(folder);
  }
  throw MissingError(
      "`exec` needs warpcount's stand-in for the CUDA runtime, which is built only where CUDA Toolkit 13 is; install "
      "the toolkit and build warpcount again");
}

std::vector<std::string> environmentForStandIn(const std::string& folder, const UserProgram& program,
                                               const TemporaryDirectory& scratch) {
  // The loader splits its lists at colons and spaces, which the place of an installed copy may well have.
  const std::string link = scratch / "runtime";
  if (link.find_first_of(":; $") != std::string::npos || symlink(folder.c_str(), link.c_str()) != 0) {
    throw InputError(fmt::format("the loader cannot use '{}'; set TMPDIR to a plainer path", link));
  }
  std::vector<std::string> environment = {withEntriesFirst("LD_LIBRARY_PATH", {link})}, preloaded;
#ifdef WARPCOUNT_ASAN_LIBRARY
  preloaded.emplace_back(WARPCOUNT_ASAN_LIBRARY);
  environment.emplace_back("ASAN_OPTIONS=detect_leaks=0:handle_segv=0:allocator_may_return_null=1");
#endif
  // Only where it must be, since every program that this one starts would load it too.
  if (program.hasRpath) preloaded.push_back(link + standInFile);
  if (!preloaded.empty()) environment.push_back(withEntriesFirst("LD_PRELOAD", preloaded));
  return environment;
}

}  // namespace wc::cli
