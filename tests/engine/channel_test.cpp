#include "engine/channel/channel.hpp"

#include "base/files.hpp"
#include "report/result_json.hpp"
#include "tests/engine/fixture.hpp"
#include "tests/support/catch.hpp"

namespace wc::test {

TEST_CASE("a pipe gives the same result as a sink that is the caller") {
  const TemporaryDirectory folder;
  ChannelReader reader(folder.path(), {.gpu = loadGpuModel("a100"), .run = {.checks = false}, .launches = {0, 1}});
  const DeviceOptions options = optionsOfChannel(folder.path());
  CHECK((options.gpu.name == loadGpuModel("a100").name && !options.run.checks && options.launches.count == 1));

  ProgramResult direct, piped;
  ChannelWriter writer(folder.path());
  engine::Device device(options, [&](const Notice& notice) {
    direct.add(notice);
    CHECK(writer.send(notice));
    while (reader.receive(0, [&](Notice received) { piped.add(std::move(received)); })) continue;
  });
  engine::Kernel& count = device.addKernel(device.addModule([] { return std::vector{engineKernels}; }), "count");
  const uint64_t out = device.allocations().allocate("allocate", MemoryKind::device, 4);
  for (const uint32_t threads : {1, 2}) {
    device.submit(StreamHandle::legacyDefault, command::Launch{&count, {{1}, {threads}}, {Scalar::of(out)}});
  }
  CHECK(statusOf([&] { device.allocations().release("free", MemoryKind::pinned, out); }) == Status::invalidValue);
  CHECK((piped.kernels.size() == 1 && piped.findings.size() == 2));
  CHECK(jsonTextOf(piped) == jsonTextOf(direct));
}

TEST_CASE("launches that wait in a journal reach the reader, repeats and all, if the program just ends") {
  const TemporaryDirectory folder;
  ChannelReader reader(folder.path(), {.gpu = loadGpuModel()});
  ProgramResult direct, piped;
  ChannelWriter writer(folder.path());
  engine::Device device(optionsOfChannel(folder.path()), [&](const Notice& notice) {
    direct.add(notice);
    writer.send(notice);
    while (reader.receive(0, [&](Notice received) { piped.add(std::move(received)); })) continue;
  });
  engine::Kernel& count = device.addKernel(device.addModule([] { return std::vector{engineKernels}; }), "count");
  const uint64_t out = device.allocations().allocate("allocate", MemoryKind::device, 8);
  for (const uint32_t threads : {1, 1, 1, 1, 1, 1, 2, 1, 1})
    device.submit(StreamHandle::legacyDefault, command::Launch{&count, {{1}, {threads}}, {Scalar::of(out)}});
  writer.send(notice::LaunchStarted{"unfinished"});
  reader.receiveRest([&](Notice received) { piped.add(std::move(received)); });
  CHECK((piped.launches == 9 && piped.interruptedKernel == "unfinished"));
  CHECK((piped.kernels.at(0).counts == direct.kernels.at(0).counts && piped.kernels[0].counts.globalStores == 10));
}

TEST_CASE("a notice cannot be sent once the reader is gone") {
  const TemporaryDirectory folder;
  { const ChannelReader reader(folder.path(), {}); }
  CHECK(!ChannelWriter(folder.path()).send(notice::EventsTimed{}));
}

}  // namespace wc::test
