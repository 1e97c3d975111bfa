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
uintptr_t newHandle();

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

/// A command's place in the order of all streams.
struct Position {
  VectorClock clock;
  size_t slot = 0;
  uint32_t stream = 0;  ///< Its number.
  bool waitedForNothing = false;

  bool isBefore(const VectorClock& point) const { return clock[slot] <= point[slot]; }
};

struct Stream {
  bool blocking = true;  ///< It waits for the default stream, and the default stream for it.
  int priority = 0;
  size_t slot = 0;                ///< In vector clocks.
  uint32_t number = 0;            ///< By which findings name it: the first that was created is 1.
  VectorClock clock;              ///< Of its last command.
  bool waitedForNothing = false;  ///< Its latest wait was for an event that had no record.
};

struct Event {
  bool keepsTime = true;
  bool wasRecorded = false;
  VectorClock clock;                                ///< Of its latest record.
  std::chrono::steady_clock::time_point reachedAt;  ///< When that ran.
};

/// Members fail with Status::invalidHandle.
class Streams {
 public:
  StreamHandle createStream(bool blocking = true, int priority = 0);
  EventHandle createEvent(bool keepsTime = true);
  void destroy(StreamHandle handle);
  void destroy(EventHandle handle);

  bool contains(StreamHandle handle) const { return streams_.contains(handle); }
  bool contains(EventHandle handle) const { return events_.contains(handle); }
  Stream& operator[](StreamHandle handle);
  Event& operator[](EventHandle handle);

  /// Puts one more command on the stream, which also waits for `awaited`, and gives its place in the order.
  Position append(StreamHandle handle, const VectorClock& awaited = {});
  /// The host waits, so all that it submits from now on comes after that point.
  void hostWaitsFor(const VectorClock& clock) { host_.join(clock); }
  const VectorClock& host() const { return host_; }
  const VectorClock& all() const { return all_; }

  /// One of a few hidden streams, in turn, for the branches of graphs.
  StreamHandle nextBranch();
  /// Whether there are two streams that nothing orders by itself.
  bool mayRace() const;

  float millisecondsBetween(EventHandle start, EventHandle stop);

 private:
  std::map<StreamHandle, Stream> streams_ = {{StreamHandle::legacyDefault, Stream()}};
  std::map<EventHandle, Event> events_;
  VectorClock host_, all_;
  VectorClock blocking_;  ///< Of the work on blocking streams, which the default stream waits for.
  size_t slots_ = 1;
  std::vector<size_t> vacantSlots_;
  uint32_t created_ = 0;
  std::vector<StreamHandle> branches_;
  size_t branchesTaken_ = 0;
};

}  // namespace wc::engine
