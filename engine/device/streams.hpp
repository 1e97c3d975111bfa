// Streams and events, and the order that they promise. That is weaker than the order in which commands happen to run:
// two streams are ordered only through an event, through the host, or through the default stream.
#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <optional>
#include <vector>

namespace wc::engine {

/// No handle is given out twice in a process, so a stale one is always recognized.
enum class StreamHandle : uintptr_t { legacyDefault = 0 };
enum class EventHandle : uintptr_t {};

/// For each stream, how many of its commands happen before some point.
class VectorClock {
 public:
  uint64_t operator[](size_t slot) const { return slot < counts_.size() ? counts_[slot] : 0; }
  void advance(size_t slot, uint64_t count);
  void join(const VectorClock& other);
  /// Holds for the same point too.
  bool happensBefore(const VectorClock& other) const;

 private:
  std::vector<uint64_t> counts_;
};

struct Stream {
  bool blocking = true;  ///< It waits for the default stream, and the default stream for it.
  int priority = 0;
  size_t slot = 0;    ///< In vector clocks.
  VectorClock clock;  ///< Of its last command.
};

struct Event {
  bool keepsTime = true;
  std::optional<std::chrono::steady_clock::time_point> recordedAt;
  VectorClock clock;

  void record(const VectorClock& point) { *this = {keepsTime, std::chrono::steady_clock::now(), point}; }
};

/// Members fail with Status::invalidHandle.
class Streams {
 public:
  StreamHandle createStream(bool blocking = true, int priority = 0);
  EventHandle createEvent(bool keepsTime = true);
  void destroy(StreamHandle handle);
  void destroy(EventHandle handle);

  bool contains(StreamHandle handle) const { return streams_.contains(handle); }
  Stream& operator[](StreamHandle handle);
  Event& operator[](EventHandle handle);

  /// Puts one more command on the stream, which also waits for `awaited`, and gives its place in the order.
  const VectorClock& append(StreamHandle handle, const VectorClock& awaited = {});
  /// The host waits, so all that it submits from now on comes after that point.
  void hostWaitsFor(const VectorClock& clock) { host_.join(clock); }
  void hostWaitsForAll() { host_ = all_; }

  float millisecondsBetween(EventHandle start, EventHandle stop);

 private:
  std::map<StreamHandle, Stream> streams_ = {{StreamHandle::legacyDefault, Stream()}};
  std::map<EventHandle, Event> events_;
  VectorClock host_, all_;
  VectorClock blocking_;  ///< Of the work on blocking streams, which the default stream waits for.
  size_t slots_ = 1;
  std::vector<size_t> vacantSlots_;
};

}  // namespace wc::engine
