#include "engine/device_pool.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include "tests/engine/fixture.hpp"
#include "tests/support/catch.hpp"

namespace wc::test {
namespace {

/// No block waits for another, so they run on several workers.
const Ptx spreadKernel = {"spread.ptx", ".version 8.0 .target sm_80 .entry spread() { ret; }"};

}  // namespace

TEST_CASE("each launch from a pool starts with the variables as the source has them") {
  DevicePool pool(std::make_shared<const ptx::Module>(ptx::parse(engineKernels)));
  for (int turn = 0; turn < 102; ++turn) {
    Launch launch{"count", {}, {Buffer::unwritten("out", ElementType::u32, {1})}};
    pool.run(launch, {});
    REQUIRE(launch.buffer("out").as<uint32_t>()[0] == 41);
  }
}

TEST_CASE("a forked child does not wait for the workers of a pool") {
  DevicePool pool(std::make_shared<const ptx::Module>(ptx::parse(spreadKernel)));
  Launch launch{"spread", {{4}}};
  const auto runsAll = [&] { return pool.run(launch, {.emulation = {.threads = 2}}).counts.workgroups == 4; };
  REQUIRE(runsAll());
  const pid_t child = fork();
  if (child == 0) {
    alarm(20);
    _exit(runsAll() ? 0 : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  CHECK(status == 0);
}

}  // namespace wc::test
