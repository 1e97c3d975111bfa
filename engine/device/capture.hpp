// Streams whose commands go into a graph and do not run, and the rules that CUDA's manual gives for them.
#pragma once

#include <cstdint>
#include <list>
#include <map>
#include <memory>
#include <thread>
#include <vector>

#include "engine/device/graph.hpp"

namespace wc::engine {

/// Whose unsafe calls a capture forbids. The numbers are CUDA's.
enum class CaptureMode : uint8_t { global, threadLocal, relaxed };

struct Capture {
  uint64_t id = 0;
  std::shared_ptr<Graph> graph;
  StreamHandle origin{};
  CaptureMode mode{};
  std::thread::id thread;
  bool isBroken = false;
  /// For each stream in it, the nodes that its next one comes after.
  std::map<StreamHandle, std::vector<NodeHandle>> tails;
};

/// A member that fails for a broken rule breaks the capture too.
class Captures {
 public:
  explicit Captures(Streams& streams) : streams_(streams) {}

  void begin(StreamHandle stream, CaptureMode mode, std::shared_ptr<Graph> graph, std::vector<NodeHandle> after = {});
  std::shared_ptr<Graph> end(StreamHandle stream);
  Capture* of(StreamHandle stream);

  /// One that work on the default stream would have to wait for, or null.
  Capture* holdingUpDefaultStream();

  /// False if the command is to run as usual.
  bool take(StreamHandle stream, const Command& command);

  // For calls that would wait for captured work, which never runs.
  void forbidWaitFor(StreamHandle stream);
  void forbidWaitFor(EventHandle event);
  void forbidWaitForAll();
  /// For a call that no graph could repeat, such as an allocation. `mode` is the calling thread's.
  void forbidUnsafeCall(CaptureMode mode);

 private:
  struct CapturedEvent {
    uint64_t capture = 0;
    std::vector<NodeHandle> nodes;
  };

  Capture* captureOf(EventHandle event);
  void forbidImplicitWait(StreamHandle stream);
  void join(StreamHandle stream, Capture& capture, const std::vector<NodeHandle>& nodes);

  Streams& streams_;
  std::list<Capture> open_;
  std::map<EventHandle, CapturedEvent> events_;
  uint64_t lastId_ = 0;
};

}  // namespace wc::engine
