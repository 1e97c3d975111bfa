// Reads a command line.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "frontends/cli/command.hpp"

namespace wc::cli {

/// Hands the words to the options of the command that they name, and returns that command; or prints the help or the
/// version that they ask for, and returns null. Throws InputError.
const Command* parseCommandLine(std::span<const Command> commands, std::vector<std::string> words);

}  // namespace wc::cli
