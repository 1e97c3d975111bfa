#include "frontends/cli/exec/script.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include "base/errors.hpp"
#include "base/files.hpp"
#include "base/input.hpp"
#include "base/process.hpp"

namespace wc::cli {

std::string interpreterFor(const std::string& path) {
  if (hasSuffix(path, {".ipynb"}))
    throw InputError(fmt::format("'{}' is a notebook; call warpcount.install() in its first cell instead", path));
  if (!hasSuffix(path, {".py"})) return {};
  const FileView script(path);
  if (const char* chosen = std::getenv("WARPCOUNT_PYTHON"); chosen != nullptr && *chosen != '\0') return chosen;
  if (script.bytes().starts_with("#!") && access(path.c_str(), X_OK) == 0) return {};
  if (const auto found = findProgram("python3")) return *found;
  throw MissingError(fmt::format("'{}' needs python3, which is not on PATH; WARPCOUNT_PYTHON can name another", path));
}

std::optional<std::string> entryForPython(const std::string& standIns, const std::string& link) {
  // In a wheel the installed tree lies inside the package, and elsewhere the package lies beside the stand-ins.
  const size_t inside = standIns.rfind("/warpcount/_installed/");
  const std::string package =
      inside != std::string::npos ? standIns.substr(0, inside) + "/warpcount" : link + "/python/warpcount";
  if (!isDirectory(package + "/_startup")) return std::nullopt;
  return withEntriesFirst("PYTHONPATH", {package + "/_startup"});
}

}  // namespace wc::cli
