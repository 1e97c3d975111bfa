#include "tests/engine/fixture.hpp"
#include "tests/support/catch.hpp"

namespace wc::test {
namespace {

struct TwoStreams : DeviceFixture {
  VectorClock work(StreamHandle stream) { return device.submit(stream, command::Fill{}); }

  Streams& streams = device.streams();
  StreamHandle first = streams.createStream(), second = streams.createStream();
};

}  // namespace

TEST_CASE_METHOD(TwoStreams, "a stream orders its own commands, and not another's") {
  const VectorClock a = work(first), b = work(second), c = work(first);
  CHECK((a.happensBefore(c) && !c.happensBefore(a)));
  CHECK((!a.happensBefore(b) && !b.happensBefore(c)));
}

TEST_CASE_METHOD(TwoStreams, "an event orders what came before its record") {
  const EventHandle event = streams.createEvent();
  const VectorClock before = work(first);
  device.submit(second, command::Wait{event});
  CHECK(!before.happensBefore(work(second)));

  device.submit(first, command::Record{event});
  const VectorClock after = work(first);
  device.submit(second, command::Wait{event});
  CHECK((before.happensBefore(work(second)) && !after.happensBefore(work(second))));
}

TEST_CASE_METHOD(TwoStreams, "the default stream is ordered with blocking streams alone") {
  const StreamHandle apart = streams.createStream(false);
  const VectorClock blocking = work(first), free = work(apart), between = work(StreamHandle::legacyDefault);
  CHECK((blocking.happensBefore(between) && between.happensBefore(work(second))));
  CHECK((!free.happensBefore(between) && !between.happensBefore(work(apart))));
}

TEST_CASE_METHOD(TwoStreams, "what the host has waited for comes before all that it submits later") {
  const VectorClock a = work(first), b = work(second);
  streams.hostWaitsFor(a);
  CHECK((a.happensBefore(work(second)) && !b.happensBefore(work(first))));
  streams.hostWaitsFor(streams.all());
  CHECK(b.happensBefore(work(first)));
}

TEST_CASE_METHOD(TwoStreams, "a new stream takes a destroyed one's slot only once its work is done") {
  const size_t slot = streams[first].slot;
  const VectorClock pending = work(first);
  streams.destroy(first);
  CHECK(statusOf([&] { work(first); }) == Status::invalidHandle);
  CHECK(!pending.happensBefore(work(streams.createStream())));
  streams.hostWaitsFor(pending);
  CHECK(streams[streams.createStream()].slot == slot);
}

}  // namespace wc::test
