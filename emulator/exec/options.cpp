#include "emulator/exec/options.hpp"

#include <array>

#include <fmt/format.h>

namespace wc::exec {

std::string nameOf(const Schedule& schedule) {
  constexpr std::array<const char*, 5> names = {"lockstep", "forward", "reverse", "random", "stale"};
  const std::string name = names.at(static_cast<size_t>(schedule.kind));
  return schedule.kind == Schedule::Kind::random ? name + ':' + std::to_string(schedule.seed) : name;
}

}  // namespace wc::exec
