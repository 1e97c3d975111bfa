// Work for a device. A command is a value that names all that it needs, so it can be kept and submitted again.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string_view>
#include <variant>
#include <vector>

#include "emulator/launch/launch.hpp"
#include "engine/device/status.hpp"
#include "engine/device/streams.hpp"
#include "engine/device/touches.hpp"

namespace wc::engine {

class Allocations;
class Kernel;
struct Extent;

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

/// From the first byte of a box that is not empty to its last.
Extent extentOf(const Rows& rows, const Box& box, bool isWritten);

/// How a command that runs on the host gets at memory. Each box is held to its allocation, and remembered as a touch.
class Operands {
 public:
  Operands(Allocations& allocations, std::string_view call) : allocations_(allocations), call_(call) {}

  /// Both give the box's first byte, and fail as Allocations::reach does. A box to write counts as written from then.
  const std::byte* read(const Rows& rows, const Box& box) { return reach(rows, box, Touch::Action::reads); }
  std::byte* write(const Rows& rows, const Box& box) { return reach(rows, box, Touch::Action::writes); }
  void touchWhole(uint64_t allocation, Touch::Action action);

  Allocations& allocations() { return allocations_; }
  std::vector<Touch>& touches() { return touches_; }

 private:
  std::byte* reach(const Rows& rows, const Box& box, Touch::Action action);

  Allocations& allocations_;
  std::string_view call_;
  std::vector<Touch> touches_;
};

namespace command {

/// Does nothing but have a place in the order.
struct Marker {};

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
  std::shared_ptr<void> keptAlive;  ///< What `from` points into, if that is no longer the program's.
};

struct Fill {
  std::string_view call;
  Rows to;
  Box box;
  uint32_t value = 0;
  uint8_t valueBytes = 1;  ///< The width of the box is a multiple.
};

/// A library's function, which the host computes.
struct Routine {
  std::string_view call;
  std::function<void(Operands&)> compute;
};

/// From here on the stream may use memory that Allocations has set aside.
struct Allocate {
  std::string_view call;
  uint64_t address = 0;
  std::shared_ptr<void> lease;  ///< In a graph: see Allocations::lease.
};

struct Free {
  std::string_view call;
  uint64_t address = 0;
};

struct Record {
  EventHandle event{};
  bool isExternal = false;  ///< A capture makes a node of it, and not an edge.
};

/// For the event's latest record, if it has one.
struct Wait {
  EventHandle event{};
  bool isExternal = false;
};

struct Callback {
  std::function<void(Status fault)> function;
};

}  // namespace command

using Command = std::variant<command::Marker, command::Launch, command::Copy, command::Fill, command::Routine,
                             command::Allocate, command::Free, command::Record, command::Wait, command::Callback>;

/// Row by row. Each end is held to its allocation first, so one that fails changes nothing. With `checks`, bytes
/// that are undefined stay so on the device, and are a finding where they reach the host.
void transfer(Operands& operands, const command::Copy& copy, bool checks);
void transfer(Operands& operands, const command::Fill& fill);

}  // namespace wc::engine
