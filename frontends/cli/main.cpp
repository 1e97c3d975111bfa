// Runs the command that the line names, and turns what goes wrong into a message and an exit status.
#include <cstdio>
#include <cstring>
#include <exception>
#include <new>
#include <string>

#include "base/errors.hpp"
#include "base/terminal.hpp"
#include "frontends/cli/command.hpp"
#include "frontends/cli/sweep.hpp"

namespace {

int complain(const std::string& message, int status) {
  std::fputs(("warpcount: " + message + '\n').c_str(), stderr);
  return status;
}

}  // namespace

int main(int argc, char** argv) {
  namespace cli = wc::cli;
  wc::filterStandardStreams();
  try {
    const std::vector<cli::Command> commands = {cli::lessonCommand(),
                                                cli::withLets(cli::runCommand),
                                                cli::withLets(cli::compareCommand),
                                                cli::withLets(cli::execCommand),
                                                cli::compileCommand(),
                                                cli::fitCommand(),
                                                cli::diffCommand(),
                                                cli::occupancyCommand(),
                                                cli::calibrateCommand()};
    const cli::Command* command = cli::parseCommandLine(commands, {argv + 1, argv + argc});
    const int status = command != nullptr ? command->run() : cli::fine;
    if (const int error = wc::flushStandardOutput()) {
      return complain(std::string("cannot write to standard output: ") + std::strerror(error), cli::badInput);
    }
    return status;
  } catch (const wc::InputError& error) {
    return complain(error.what(), cli::badInput);
  } catch (const wc::MissingError& error) {
    return complain(error.what(), cli::missing);
  } catch (const std::bad_alloc&) {
    return complain("this machine has too little memory for these sizes", cli::badInput);
  } catch (const std::exception& error) {
    return complain(error.what(), cli::failed);
  }
}
