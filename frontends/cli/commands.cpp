// The program's commands, in the order of its help.
#include "frontends/cli/command.hpp"

namespace wc::cli {

Command lessonCommand();
Command runCommand();
Command compareCommand();
Command execCommand();
Command occupancyCommand();

std::vector<Command> allCommands() {
  return {lessonCommand(), runCommand(), compareCommand(), execCommand(), occupancyCommand()};
}

}  // namespace wc::cli
