#include "frontends/cli/sweep.hpp"

#include <algorithm>
#include <cstdio>
#include <set>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/errors.hpp"
#include "frontends/cli/common_options.hpp"

namespace wc::cli {
namespace {

int runEach(const std::vector<Command>& commands) {
  if (commands.size() == 1) return commands[0].run();
  std::vector<const CommonRequest*> requests;
  std::vector<nlohmann::ordered_json> results;
  int status = fine;
  try {
    for (const Command& command : commands) {
      command.request->demands.collect = [&](nlohmann::ordered_json result) {
        requests.push_back(command.request.get());
        results.push_back(std::move(result));
      };
      status = std::max(status, inContext("with " + engine::bindingsText(command.request->demands.lets), command.run));
      std::fflush(stdout);
      constexpr int endedBySignal = 128;
      if (status > endedBySignal) break;
    }
  } catch (const Error&) {
    publish(requests, results);  // The sizes that did run are not lost.
    throw;
  }
  publish(requests, results);
  return status;
}

}  // namespace

Command Sweep::listener() {
  Command command = make_();
  for (Option& option : command.options) {
    option.take = [this, names = option.names](const std::string& value) { given_.push_back({names, value}); };
  }
  command.options.insert(std::ranges::find(command.options, "--require", &Option::names),
                         {"--let", "NAME=VALUE[,VALUE...]",
                          "Name a number, for {braces} in other words and for --require. Several run once each",
                          onto(lets_, engine::Let::parse), Option::anyNumber});
  if (command.takeRest) command.takeRest = [this](std::vector<std::string> words) { rest_ = std::move(words); };
  command.run = nullptr;
  return command;
}

std::vector<std::string> Sweep::launchWords() const {
  std::vector<std::string> words = rest_;
  for (const auto& [option, value] : given_) {
    if (option != "--require") words.push_back(value);
  }
  return words;
}

std::vector<Command> Sweep::commands() const {
  const std::vector<engine::Bindings> combinations = inContext("--let", [&] { return engine::combinationsOf(lets_); });
  const auto files = std::make_shared<LoadedFiles>();
  std::vector<Command> commands;
  commands.reserve(combinations.size());
  for (const engine::Bindings& lets : combinations) commands.emplace_back(commandAt(lets)).request->loadedFiles = files;

  for (const auto& [option, value] : given_) {
    if (option != "--html" && option != "--save") continue;
    std::set<std::string> paths;
    for (const engine::Bindings& lets : combinations) {
      if (paths.insert(engine::fillPlaceholders(value, lets)).second) continue;
      throw InputError(
          fmt::format("{}: several sizes would write '{}'; put each name of --let in it, in braces", option, value));
    }
  }
  return commands;
}

Command Sweep::commandAt(const engine::Bindings& lets) const {
  Command command = make_();
  command.request->demands.lets = lets;
  if (command.takeRest) {
    std::vector<std::string> rest = rest_;
    for (std::string& word : rest) word = engine::fillPlaceholders(word, lets);
    command.takeRest(std::move(rest));
  }
  for (const Given& given : given_) {
    const auto take = [&] {
      const bool isBareMacro = given.option == "-D" && engine::valueIn(lets, given.value) != nullptr;
      const std::string word = isBareMacro ? fmt::format("{0}={{{0}}}", given.value) : given.value;
      std::ranges::find(command.options, given.option, &Option::names)->take(engine::fillPlaceholders(word, lets));
    };
    given.option.starts_with('-') ? inContext(given.option, take) : take();
  }
  return command;
}

Command withLets(Command (*make)()) {
  const auto sweep = std::make_shared<Sweep>(make);
  Command command = sweep->listener();
  command.run = [sweep] { return runEach(sweep->commands()); };
  return command;
}

}  // namespace wc::cli
