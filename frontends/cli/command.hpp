// A command of the program, as data. Each lives in its own file and is listed in main.cpp.
// Only parser.cpp sees CLI11, which is slow to compile.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace wc::cli {

/// The exit statuses. A command returns the first two; the others come from the errors that it throws.
enum ExitStatus : int { fine = 0, failed = 1, badInput = 2, missing = 3 };

struct Option {
  enum Times { atMostOnce, once, anyNumber, onceOrMore };

  /// "--out", "-I,--include", or without a dash a positional argument: "FILE".
  std::string names;
  /// What the help calls the value. Empty for a flag, and for a positional argument.
  std::string value;
  std::string help;
  /// Called with each value, options in the order of their declaration; with "" for a flag that was given.
  /// An InputError from it is shown after the option's name.
  std::function<void(const std::string&)> take;
  Times times = atMostOnce;

  bool required() const { return times == once || times == onceOrMore; }
  bool repeatable() const { return times == anyNumber || times == onceOrMore; }
};

struct CommonRequest;

/// The functions usually share the command's settings through a captured shared_ptr.
struct Command {
  std::string name;
  std::string summary;
  std::vector<std::string> examples;  ///< Whole command lines.
  std::vector<Option> options;
  /// If set, receives the words after the first `--`, unparsed.
  std::function<void(std::vector<std::string>)> takeRest;
  std::function<int()> run;
  std::shared_ptr<CommonRequest> request;  ///< Those settings, for a command that takes --let.
};

Command lessonCommand();
Command runCommand();
Command compareCommand();
Command execCommand();
Command compileCommand();
Command fitCommand();
Command diffCommand();
Command occupancyCommand();
Command calibrateCommand();

/// Such as "0.2.0".
std::string programVersion();

/// Hands the words to the options of the command that they name, and returns that command; or prints the help or the
/// version that they ask for, and returns null. Throws InputError.
const Command* parseCommandLine(std::span<const Command> commands, std::vector<std::string> words);

}  // namespace wc::cli
