// Every release's commands still end with its exit status, and still write its JSON keys with their types.
#include "tests/promises/release/release.hpp"
#include "tests/support/catch.hpp"

namespace wc::test {
namespace {

void checkPromisedCommands(bool withToolkit) {
  REQUIRE_FALSE(releases().empty());
  for (const std::string& release : releases()) {
    for (const nlohmann::ordered_json& command : releaseJson(release, "commands.json")) {
      if (needsToolkit(command.value("machine", "bare")) != withToolkit) continue;
      const CommandOutcome outcome = runPromised(release, command);
      INFO(release << ": warpcount " << command.at("line").get<std::string>() << '\n' << outcome.output.err);
      CHECK(outcome.output.status == command.at("status").get<int>());

      std::vector<std::string> lost = command.value("keys", std::vector<std::string>());
      std::erase_if(lost, [&](const std::string& key) { return outcome.keys.contains(key); });
      CAPTURE(lost, outcome.unwritten);
      CHECK((lost.empty() && outcome.unwritten.empty()));
    }
  }
}

}  // namespace

TEST_CASE("released commands keep their exit codes and JSON keys") { checkPromisedCommands(false); }

TEST_CASE("released commands that need the toolkit keep their exit codes and JSON keys") {
  if (!hasToolkit()) return skip(Need::toolkit);
  checkPromisedCommands(true);
}

}  // namespace wc::test
