// The runtime's calls that kernels make: launches, copies and fills from the device, and setting a graph's condition.
//
// They are PTX, which is linked to a module that calls them. A launch only fills in a slot of a queue in device memory,
// and the host empties that when the kernel has ended.
#pragma once

#include <string>
#include <variant>
#include <vector>

#include "engine/device/commands.hpp"

namespace wc::engine {

class Module;

bool callsDeviceRuntime(const Ptx& ptx);
Ptx deviceRuntime();

struct ChildLaunch {
  std::string entry;
  Geometry geometry;
  std::vector<Scalar> arguments;
};

using ChildWork = std::variant<ChildLaunch, Command>;

/// In the order in which they may run, which has tail launches last. Throws InputError if the queue overflowed.
std::vector<ChildWork> takeChildWork(Module& module);

}  // namespace wc::engine
