#include "engine/device/streams.hpp"

#include <algorithm>
#include <atomic>
#include <cstddef>

#include "engine/device/status.hpp"

namespace wc::engine {
namespace {

template <class Handle, class Object>
Object& objectBehind(std::map<Handle, Object>& objects, Handle handle) {
  const auto found = objects.find(handle);
  ensure(found != objects.end(), Status::invalidHandle);
  return found->second;
}

}  // namespace

/// Programs keep handles as pointers, so they look like some.
uintptr_t newHandle() {
  static std::atomic<uintptr_t> last = 0x1000;
  return last += alignof(std::max_align_t);
}

void VectorClock::advance(size_t slot, uint64_t count) {
  if (slot >= counts_.size()) counts_.resize(slot + 1);
  counts_[slot] = std::max(counts_[slot], count);
}

void VectorClock::join(const VectorClock& other) {
  for (size_t slot = other.counts_.size(); slot-- > 0;) advance(slot, other.counts_[slot]);
}

bool VectorClock::happensBefore(const VectorClock& other) const {
  for (size_t slot = 0; slot < counts_.size(); ++slot) {
    if (counts_[slot] > other[slot]) return false;
  }
  return true;
}

StreamHandle Streams::createStream(bool blocking, int priority) {
  // Clocks would grow with every stream ever made. A destroyed one's slot serves again once the host has waited for
  // its work, since the new stream then does come after it.
  const auto vacant = std::ranges::find_if(vacantSlots_, [&](size_t slot) { return host_[slot] == all_[slot]; });
  const size_t slot = vacant != vacantSlots_.end() ? *vacant : slots_++;
  std::erase(vacantSlots_, slot);
  return streams_.emplace(StreamHandle{newHandle()}, Stream{blocking, priority, slot, ++created_}).first->first;
}

EventHandle Streams::createEvent(bool keepsTime) {
  return events_.emplace(EventHandle{newHandle()}, Event{keepsTime}).first->first;
}

void Streams::destroy(StreamHandle handle) {
  ensure(handle != StreamHandle::legacyDefault, Status::invalidHandle);
  vacantSlots_.push_back((*this)[handle].slot);
  streams_.erase(handle);
}

void Streams::destroy(EventHandle handle) { ensure(events_.erase(handle) == 1, Status::invalidHandle); }

Stream& Streams::operator[](StreamHandle handle) { return objectBehind(streams_, handle); }

Event& Streams::operator[](EventHandle handle) { return objectBehind(events_, handle); }

Position Streams::append(StreamHandle handle, const VectorClock& awaited) {
  Stream& stream = (*this)[handle];
  VectorClock& clock = stream.clock;
  clock.join(awaited);
  clock.join(host_);
  if (stream.blocking)
    clock.join(handle == StreamHandle::legacyDefault ? blocking_ : (*this)[StreamHandle::legacyDefault].clock);
  all_.advance(stream.slot, all_[stream.slot] + 1);
  clock.advance(stream.slot, all_[stream.slot]);
  if (stream.blocking) blocking_.join(clock);
  return {clock, stream.slot, stream.number, stream.waitedForNothing};
}

StreamHandle Streams::nextBranch() {
  constexpr size_t mostBranches = 16;
  if (branches_.size() < mostBranches) {
    branches_.push_back(createStream(false));
    --created_;
  }
  return branches_[branchesTaken_++ % branches_.size()];
}

bool Streams::mayRace() const { return streams_.size() > 2 || !streams_.rbegin()->second.blocking; }

float Streams::millisecondsBetween(EventHandle start, EventHandle stop) {
  const Event &first = (*this)[start], &last = (*this)[stop];
  ensure(first.keepsTime && last.keepsTime && first.wasRecorded && last.wasRecorded, Status::invalidHandle);
  return std::chrono::duration<float, std::milli>(last.reachedAt - first.reachedAt).count();
}

}  // namespace wc::engine
