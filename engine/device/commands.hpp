// Work for a device. A command is a value that names all that it needs, so it can be kept and submitted again.
#pragma once

#include <cstdint>
#include <functional>
#include <string_view>
#include <variant>
#include <vector>

#include "emulator/launch/launch.hpp"
#include "engine/device/status.hpp"
#include "engine/device/streams.hpp"

namespace wc::engine {

class Allocations;
class Kernel;

/// What a copy or a fill covers: so many bytes, rows and slices.
struct Box {
  uint64_t width = 0, height = 1, depth = 1;
};

/// Where a box lies.
struct Rows {
  uint64_t address = 0;
  uint64_t pitch = 0, slicePitch = 0;
  bool mustBeOnDevice = false;  ///< If not, plain host memory will do too.
};

namespace command {

struct Launch {
  Kernel* kernel = nullptr;
  Geometry geometry;
  std::vector<Scalar> arguments;
  bool cooperative = false;
};

struct Copy {
  std::string_view call;  ///< The function that findings are to name. It must outlive the command.
  Rows to, from;
  Box box;
};

struct Fill {
  std::string_view call;
  Rows to;
  Box box;
  uint8_t value = 0;
};

struct Record {
  EventHandle event{};
};

/// For the event's latest record, if it has one.
struct Wait {
  EventHandle event{};
};

struct Callback {
  std::function<void(Status fault)> function;
};

}  // namespace command

using Command =
    std::variant<command::Launch, command::Copy, command::Fill, command::Record, command::Wait, command::Callback>;

/// Row by row. Each end is held to its allocation first, so one that fails changes nothing. With `checks`, bytes
/// that are undefined stay so on the device, and are a finding where they reach the host.
void transfer(Allocations& allocations, const command::Copy& copy, bool checks);
void transfer(Allocations& allocations, const command::Fill& fill);

}  // namespace wc::engine
