// What a program's use of the device gives rise to, as it happens. Notices go to a sink, which may be the caller's own
// function or the pipe of engine/channel.
#pragma once

#include <functional>
#include <string>
#include <variant>

#include "engine/results/result.hpp"

namespace wc::engine {
namespace notice {

struct LaunchStarted {
  std::string kernel;
};

struct LaunchEnded {
  LaunchResult result;
  bool counted = true;  ///< If not, the result has no counts and no races, but may have a fault.
};

/// The program has asked for the error of the launches that were refused so far.
struct RefusalsChecked {};

struct EventsTimed {};

struct MissingCall {
  std::string name;
};

/// The program is ended here.
struct CannotRun {
  std::string reason;
};

}  // namespace notice

/// A Finding is a mistake of host code.
using Notice = std::variant<Finding, notice::LaunchStarted, notice::LaunchEnded, notice::RefusalsChecked,
                            notice::EventsTimed, notice::MissingCall, notice::CannotRun>;

/// Called on the thread that uses the device.
using Sink = std::function<void(Notice)>;

}  // namespace wc::engine
