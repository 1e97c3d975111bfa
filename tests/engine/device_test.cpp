#include <array>

#include "report/finding_wording.hpp"
#include "tests/engine/fixture.hpp"
#include "tests/support/catch.hpp"

namespace wc::test {

TEST_CASE_METHOD(DeviceFixture, "a command can be submitted again, and results go to the caller") {
  const uint64_t out = allocate(4);
  const engine::Command launch = counting(out);
  submit(launch);
  submit(launch);
  CHECK(read(out) == 42);
  REQUIRE(program.kernels.size() == 1);
  CHECK((program.launches == 2 && program.kernels[0].counts.globalStores == 2 && program.kernels[0].fit));
}

TEST_CASE_METHOD(DeviceFixture, "fills and copies keep to their rows") {
  const uint64_t rows = allocate(8);
  submit(command::Fill{"fill", {rows, 4}, {2, 2}, 7});
  std::array<uint8_t, 6> host{};
  submit(command::Copy{"copy", {reinterpret_cast<uint64_t>(host.data()), 3}, {rows, 4}, {3, 2}});
  CHECK(host == std::array<uint8_t, 6>{7, 7, 0, 7, 7, 0});
  CHECK(statusOf([&] { submit(command::Fill{"fill", {rows, 1}, {2, 2}}); }) == Status::invalidPitch);
}

TEST_CASE_METHOD(DeviceFixture, "a fault waits for the host, reaches callbacks, and lasts until a reset") {
  submit(counting(allocate(4)));
  submit(command::Launch{&stop});
  submit(counting(allocate(4)));
  CHECK(program.launches == 2);
  Status seen = Status::ok;
  submit(command::Callback{[&](Status fault) { seen = fault; }});
  CHECK(seen == Status::launchFailed);
  CHECK(statusOf([&] { device.checkUsable(); }) == Status::ok);
  CHECK(statusOf([&] { device.revealFault(); }) == Status::launchFailed);
  CHECK(statusOf([&] { device.checkUsable(); }) == Status::launchFailed);

  device.reset();
  const uint64_t out = allocate(4);
  submit(counting(out));
  CHECK(read(out) == 41);
}

TEST_CASE_METHOD(DeviceFixture, "a mistake is folded with its repeats, whatever their figures") {
  for (const uint64_t bytes : {8, 16}) {
    const uint64_t address = allocate(bytes);
    CHECK(statusOf([&] { submit(command::Fill{"fill", {address}, {bytes + 1}}); }) == Status::invalidValue);
    const auto release = [&] { device.allocations().release("free", MemoryKind::device, address); };
    CHECK(statusOf(release) == Status::ok);
    CHECK(statusOf(release) == Status::invalidValue);
  }
  REQUIRE(program.findings.size() == 2);
  CHECK(messageOf(program.findings[0]) ==
        "fill writes 9 bytes at offset 0 of 'allocate #1', which has 8 bytes (in call 1 of that function)");
  CHECK(messageOf(program.findings[1]) == "free: 'allocate #1' was freed already (in call 2 of that function)");
  CHECK((program.findings[0].count == 2 && program.findings[1].count == 2));
}

TEST_CASE_METHOD(DeviceFixture, "a refused launch is a warning only if the program asked for its error") {
  CHECK(statusOf([&] { submit(counting(0, 2048)); }) == Status::invalidValue);
  program.add(notice::RefusalsChecked{});
  CHECK(statusOf([&] { device.submit(StreamHandle{8}, counting(0)); }) == Status::invalidHandle);
  program.finish({});
  REQUIRE(program.findings.size() == 2);
  CHECK((program.findings[0].severity == Severity::warning && program.findings[1].severity == Severity::error));
  CHECK_THAT(messageOf(program.findings[1]), mentions("its stream was destroyed") && mentions("never checked"));
}

TEST_CASE("a launch that is not counted still runs, and its fault names the kernel") {
  DeviceFixture gpu("stop");
  gpu.submit(gpu.counting(gpu.allocate(4), 2));
  CHECK((gpu.program.launches == 1 && gpu.program.kernels.empty()));
  CHECK(gpu.program.findings.at(0).kernel == "count");
  CHECK(statusOf([&] { gpu.device.revealFault(); }) == Status::illegalAddress);
}

}  // namespace wc::test
