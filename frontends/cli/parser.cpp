#include <algorithm>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/errors.hpp"
#include "base/spelling.hpp"
#include "frontends/cli/command.hpp"

namespace wc::cli {
namespace {

bool isPositional(const Option& option) { return !option.names.starts_with('-'); }
bool isFlag(const Option& option) { return option.value.empty() && !isPositional(option); }

/// CLI11 takes `-.5` and `-inf` for options. A NUL, which no word of a command line can hold, goes before them
/// meanwhile.
void shieldNegativeNumbers(std::vector<std::string>& words) {
  for (std::string& word : words) {
    if (word.starts_with('-') && parseNumber(word)) word.insert(0, 1, '\0');
  }
}

std::string unshielded(const std::string& word) { return word.substr(word.starts_with('\0') ? 1 : 0); }

/// The shell splits `--block 4, 4` at the space.
void rejoinLists(std::vector<std::string>& words) {
  for (size_t at = 1; at + 1 < words.size();) {
    const std::string& word = words[at];
    const bool hasOption = word.starts_with("--");
    const std::string list = word.substr(hasOption ? word.find('=') + 1 : 0) + words[at + 1];
    if ((hasOption || words[at - 1].starts_with("--")) && word.ends_with(',') &&
        parseSizes(list + (list.ends_with(',') ? "1" : ""))) {
      words[at] += ' ' + words[at + 1];
      words.erase(words.begin() + static_cast<std::ptrdiff_t>(at) + 1);
    } else {
      ++at;
    }
  }
}

void handOver(const Option& option, const CLI::Option& parsed) {
  if (parsed.count() > 1 && !option.repeatable() && !isFlag(option)) {
    throw InputError(fmt::format("{} is given twice", option.names));
  }
  const auto takeAll = [&] {
    for (const std::string& value : parsed.results()) option.take(isFlag(option) ? "" : unshielded(value));
  };
  return isPositional(option) ? takeAll() : inContext(option.names, takeAll);
}

const CLI::Option* declareOption(CLI::App& app, const Option& option) {
  if (isFlag(option)) return app.add_flag(option.names)->description(option.help)->disable_flag_override();
  CLI::Option* declared = app.add_option(option.names)->description(option.help);
  declared->type_name(option.value)->required(option.required())->take_all();
  if (option.repeatable() && isPositional(option)) declared->expected(1, -1)->allow_extra_args();
  return declared;
}

/// Returns its options, in their order.
std::vector<const CLI::Option*> declareCommand(CLI::App& app, const Command& command) {
  CLI::App* declared = app.add_subcommand(command.name, command.summary);
  declared->footer(fmt::format("Examples:\n  {}", fmt::join(command.examples, "\n  ")));
  std::vector<const CLI::Option*> options;
  options.reserve(command.options.size());
  for (const Option& option : command.options) options.push_back(declareOption(*declared, option));
  return options;
}

/// Null if the line starts with an option of the program itself.
const Command* commandNamedFirst(std::span<const Command> commands, const std::vector<std::string>& words) {
  if (!words.empty() && words.front().starts_with('-')) return nullptr;
  std::vector<std::string_view> names;
  for (const Command& command : commands) {
    if (!words.empty() && command.name == words.front()) return &command;
    names.emplace_back(command.name);
  }
  const std::string fault = words.empty() ? "no command was given" : fmt::format("'{}' is no command", words.front());
  throw InputError(fmt::format("{}; choose from {}, or see --help", fault, fmt::join(names, ", ")));
}

}  // namespace

std::string programVersion() { return WARPCOUNT_VERSION; }

const Command* parseCommandLine(std::span<const Command> commands, std::vector<std::string> words) {
  const Command* chosen = commandNamedFirst(commands, words);
  const auto dashes = std::ranges::find(words, "--");
  if (chosen != nullptr && chosen->takeRest && dashes != words.end()) {
    chosen->takeRest({dashes + 1, words.end()});
    words.erase(dashes, words.end());
  }

  rejoinLists(words);
  shieldNegativeNumbers(words);

  CLI::App app("Shows what a CUDA kernel does, with no GPU, and proves it where there is one.", "warpcount");
  app.set_version_flag("--version", "warpcount " WARPCOUNT_VERSION, "Print the version and exit");
  app.footer("`warpcount COMMAND --help` shows a command's options, with examples.");
  app.require_subcommand(0, 1);
  std::vector<const CLI::Option*> parsed;
  for (const Command& command : commands) {
    if (chosen != nullptr && &command != chosen) continue;
    std::vector<const CLI::Option*> options = declareCommand(app, command);
    if (&command == chosen) parsed = std::move(options);
  }

  const std::string help = chosen != nullptr ? fmt::format("warpcount {} --help", chosen->name) : "warpcount --help";
  try {
    std::ranges::reverse(words);  // CLI11 takes them from the back.
    app.parse(words);
  } catch (const CLI::Success& request) {
    app.exit(request);
    return nullptr;
  } catch (const CLI::ParseError& error) {
    // A misspelt option is the cause of whatever else went wrong.
    const std::vector<std::string> strays = app.remaining(true);
    const std::string fault =
        strays.empty() ? error.what() : fmt::format("'{}' was not expected", unshielded(strays.front()));
    throw InputError(fmt::format("{}; see {}", fault, help));
  }
  if (chosen == nullptr) throw InputError("the command must come first; see " + help);
  for (size_t index = 0; index < parsed.size(); ++index) handOver(chosen->options[index], *parsed[index]);
  return chosen;
}

}  // namespace wc::cli
