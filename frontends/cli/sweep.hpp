// --let: a command runs once for each combination of the values, with those in place of the braces in its words.
#pragma once

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "engine/forms/let.hpp"
#include "frontends/cli/command.hpp"

namespace wc::cli {

/// Keeps the words of a command line, and hands them to a fresh command for each run.
class Sweep {
 public:
  /// The command that it makes must have a `request`.
  explicit Sweep(Command (*make)()) : make_(make) {}

  /// That command with --let, and with options that only tell this sweep of their values. It has no `run`.
  Command listener();

  const std::vector<engine::Let>& lets() const { return lets_; }
  /// All values as they were written, but for those of --require.
  std::vector<std::string> launchWords() const;

  /// One for each combination, ready to run. So every size's words are checked before the first starts.
  std::vector<Command> commands() const;
  Command commandAt(const engine::Bindings& lets) const;

 private:
  struct Given {
    std::string option, value;
  };

  Command (*make_)();
  std::vector<engine::Let> lets_;
  std::vector<Given> given_;
  std::vector<std::string> rest_;
};

/// The command with --let. Its status is the highest of its runs'.
Command withLets(Command (*make)());

}  // namespace wc::cli
