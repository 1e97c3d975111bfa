#include "base/process.hpp"

#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <system_error>
#include <thread>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/errors.hpp"
#include "base/files.hpp"
#include "base/signals.hpp"
#include "base/split.hpp"

namespace wc::inline base {
namespace {

[[noreturn]] void failToRun(const Command& command, int error) {
  throw InputError(fmt::format("cannot run '{}': {}", command.arguments.at(0), std::generic_category().message(error)));
}

std::vector<char*> pointersToWords(const std::vector<std::string>& words) {
  std::vector<char*> pointers;
  pointers.reserve(words.size() + 1);
  for (const std::string& word : words) pointers.push_back(const_cast<char*>(word.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

std::vector<std::string> environmentWith(const std::vector<std::string>& changes) {
  std::vector<std::string> entries;
  for (char** entry = environ; *entry != nullptr; ++entry) entries.emplace_back(*entry);
  for (const std::string& change : changes) {
    const std::string name = change.substr(0, change.find('=') + 1);
    std::erase_if(entries, [&](const std::string& entry) { return entry.starts_with(name); });
    entries.push_back(change);
  }
  return entries;
}

/// A file in memory. Unlike a pipe it never fills, so neither side can block the other.
Descriptor memoryFile(const Command& command, std::string_view contents = {}) {
  Descriptor file = Descriptor::inMemory();
  if (!file || !file.write(contents) || lseek(file.get(), 0, SEEK_SET) != 0) failToRun(command, errno);
  return file;
}

std::string contentsOfMemoryFile(const Command& command, const Descriptor& file) {
  std::string contents;
  if (lseek(file.get(), 0, SEEK_SET) != 0 || !file.readToEnd(contents)) failToRun(command, errno);
  return contents;
}

/// With `ownGroup` the child leads a process group, which its own children join.
int spawn(const Command& command, const std::vector<Process::Redirect>& redirects, bool ownGroup) {
  const std::vector<std::string> environment = environmentWith(command.environment);
  const std::vector<char*> argv = pointersToWords(command.arguments), envp = pointersToWords(environment);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (const auto& [source, target] : redirects) posix_spawn_file_actions_adddup2(&actions, source, target);
#if __GLIBC_PREREQ(2, 29)
  if (!command.directory.empty()) posix_spawn_file_actions_addchdir_np(&actions, command.directory.c_str());
#else
  if (!command.directory.empty()) failToRun(command, ENOSYS);
#endif
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  if (ownGroup) posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  int child = 0;
  const int error = posix_spawnp(&child, argv[0], &actions, &attributes, argv.data(), envp.data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) failToRun(command, error);
  return child;
}

bool childHasEnded(int child) {
  siginfo_t ended{};
  return waitid(P_PID, child, &ended, WEXITED | WNOHANG | WNOWAIT) != 0 || ended.si_pid != 0;
}

Exit reap(int child) {
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) continue;
  if (WIFSIGNALED(status)) return {.status = 128 + WTERMSIG(status), .signal = WTERMSIG(status)};
  return {.status = WEXITSTATUS(status)};
}

/// Returns when the leader of a group has ended. After a deferred signal it kills the whole group, and throws.
void watchGroup(int leader, const std::function<bool()>& goesOn) {
  constexpr std::chrono::milliseconds pause{2};
  constexpr int mostPauses = 100;
  try {
    for (; !childHasEnded(leader); std::this_thread::sleep_for(pause)) {
      DeferredSignals::check();
      if (goesOn && !goesOn()) kill(-leader, SIGKILL);
    }
  } catch (const Error&) {
    kill(-leader, SIGKILL);
    reap(leader);
    // The others may still be writing into a folder that is about to go. As zombies they may linger for ever.
    for (int paused = 0; paused < mostPauses && kill(-leader, 0) == 0; ++paused) std::this_thread::sleep_for(pause);
    throw;
  }
}

}  // namespace

Process::Process(const Command& command, const std::vector<Redirect>& redirects)
    : id_(spawn(command, redirects, false)) {}

Process::~Process() {
  if (id_ == 0) return;
  kill(id_, SIGKILL);
  wait();
}

bool Process::hasEnded() const { return childHasEnded(id_); }

Exit Process::wait() { return reap(std::exchange(id_, 0)); }

ProgramOutput runProgram(const Command& command, std::string_view input, const std::function<bool()>& goesOn) {
  const Descriptor in = memoryFile(command, input), out = memoryFile(command), err = memoryFile(command);
  // Ctrl-C does not reach another group, so the program gets one only where we pass signals on.
  const bool watched = DeferredSignals::active() || goesOn;
  const int child =
      spawn(command, {{in.get(), STDIN_FILENO}, {out.get(), STDOUT_FILENO}, {err.get(), STDERR_FILENO}}, watched);
  if (watched) watchGroup(child, goesOn);
  return {reap(child), contentsOfMemoryFile(command, out), contentsOfMemoryFile(command, err)};
}

std::optional<std::string> findProgram(std::string_view name, const std::vector<std::string>& folders) {
  for (const std::string& folder : folders) {
    std::string path = fmt::format("{}/{}", folder, name);
    if (isFile(path) && access(path.c_str(), X_OK) == 0) return path;
  }
  return std::nullopt;
}

std::vector<std::string> searchPath(const char* variable) {
  const char* value = std::getenv(variable);
  std::vector<std::string> entries;
  for (const std::string_view entry : splitAt(value != nullptr ? value : "", ':')) {
    if (!entry.empty()) entries.emplace_back(entry);
  }
  return entries;
}

std::string withEntriesFirst(const char* variable, std::vector<std::string> entries) {
  for (std::string& inherited : searchPath(variable)) entries.push_back(std::move(inherited));
  return fmt::format("{}={}", variable, fmt::join(entries, ":"));
}

}  // namespace wc::inline base
