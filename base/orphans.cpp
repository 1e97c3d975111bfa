#include "base/orphans.hpp"

#include <csignal>
#include <span>
#include <string>
#include <vector>

#include <fcntl.h>
#include <glob.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/files.hpp"
#include "base/text.hpp"

namespace wc::inline base {
namespace {

std::vector<int> childProcesses() {
  glob_t files{};
  glob("/proc/[0-9]*/stat", GLOB_NOSORT, nullptr, &files);
  std::vector<int> children;
  for (const char* path : std::span(files.gl_pathv, files.gl_pathc)) {
    // "ID (NAME) STATE PARENT ...", where the name may hold any character.
    std::string line;
    if (!Descriptor(open(path, O_RDONLY | O_CLOEXEC)).readToEnd(line) || line.empty()) continue;
    const uint32_t parent = leadingNumber(line.substr(line.rfind(')') + std::string_view(") S ").size()));
    if (static_cast<int>(parent) == getpid()) children.push_back(static_cast<int>(leadingNumber(line)));
  }
  globfree(&files);
  return children;
}

}  // namespace

Cleanup adoptOrphans() {
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  return Cleanup([] { prctl(PR_SET_CHILD_SUBREAPER, 0); });
}

void killChildren() {
  for (bool killedOne = true; killedOne;) {
    killedOne = false;
    for (const int child : childProcesses()) {
      if (kill(child, SIGKILL) != 0) continue;
      waitpid(child, nullptr, 0);
      killedOne = true;
    }
  }
}

}  // namespace wc::inline base
