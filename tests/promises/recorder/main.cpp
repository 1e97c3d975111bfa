// promises_recorder VERSION: fills in that release's commands.json with what the program gives.
#include <iostream>
#include <map>

#include "tests/promises/release/release.hpp"

int main(int argc, char** argv) {
  if (argc != 2) {
    std::cerr << "usage: promises_recorder VERSION\n";
    return 2;
  }
  const std::string release = argv[1];
  nlohmann::ordered_json commands = wc::test::releaseJson(release, "commands.json");
  std::map<std::string, std::set<std::string>> listed;  // A command's keys stand only where they first appear.
  for (nlohmann::ordered_json& command : commands) {
    const wc::test::CommandOutcome outcome = wc::test::runPromised(release, command);
    const std::string line = command.at("line");
    command["status"] = outcome.output.status;
    command.erase("keys");
    for (const std::string& key : outcome.keys) {
      const auto typed = outcome.keys.lower_bound(key + ": ");
      if (typed != outcome.keys.end() && typed->starts_with(key + ": ")) continue;
      if (listed[line.substr(0, line.find(' '))].insert(key).second) command["keys"].push_back(key);
    }
  }
  wc::writeFile(wc::test::releasePath(release, "commands.json"), commands.dump(2) + '\n');
}
