// Starts other programs. No shell is involved, so an argument is never anything but an argument.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace wc::inline base {

struct Command {
  std::vector<std::string> arguments;    ///< The first is the program: a path, or a name to look for on PATH.
  std::vector<std::string> environment;  ///< "NAME=value" entries that add to ours or replace them.
  std::string directory;                 ///< Where it runs; empty for our own. Any other needs glibc 2.29.
};

struct Exit {
  int status = 0;  ///< As a shell gives it: 128 plus the signal's number for a program that was killed.
  int signal = 0;
};

struct ProgramOutput : Exit {
  std::string out, err;
};

/// Runs a program to its end, with `input` as its stdin. Throws InputError if it cannot be started.
/// `goesOn` is asked every few milliseconds, and false kills the program and all that it has started.
ProgramOutput runProgram(const Command& command, std::string_view input = {}, const std::function<bool()>& goesOn = {});

/// A running program that shares our stdin, stdout and stderr. It is killed if nobody waits for it.
class Process {
 public:
  /// The child's descriptor `target` is a copy of our `source`.
  struct Redirect {
    int source, target;
  };

  /// Throws InputError if the program cannot be started.
  explicit Process(const Command& command, const std::vector<Redirect>& redirects = {});
  ~Process();
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;

  int id() const { return id_; }
  bool hasEnded() const;
  Exit wait();

 private:
  int id_ = 0;
};

/// The non-empty entries of a colon-separated environment variable such as PATH.
std::vector<std::string> searchPath(const char* variable);
/// "NAME=value" for such a variable, with `entries` before those that it has.
std::string withEntriesFirst(const char* variable, std::vector<std::string> entries);

/// The path of the first executable file of that name in those folders.
std::optional<std::string> findProgram(std::string_view name,
                                       const std::vector<std::string>& folders = searchPath("PATH"));

}  // namespace wc::inline base
