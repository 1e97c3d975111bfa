// The line from the user's program to the `warpcount exec` that started it.
#pragma once

#include <string>

#include "engine/channel/messages.hpp"

namespace wc::cudart {

class Parent {
 public:
  /// Ends the program if `warpcount exec` did not start it.
  Parent();

  const engine::Settings& settings() const { return settings_; }

  void send(const engine::Message& message);
  void reportMistake(FindingKind kind, std::string description);
  /// For what we cannot run. The program ends, since all that it went on to print would be wrong.
  [[noreturn]] void giveUp(std::string reason);

 private:
  engine::Settings settings_;
  std::string pipePath_;
};

}  // namespace wc::cudart
