// A device in the test's own process, with the test as its sink.
#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "engine/device/device.hpp"
#include "engine/results/program_result.hpp"

namespace wc::test {

/// `count` adds 1 to a variable and stores the sum at its thread's index.
inline const Ptx engineKernels = {"engine.ptx", R"(
.version 8.0 .target sm_80 .address_size 64
.global .u32 total = 40;
.entry count(.param .u64 out) {
  .reg .u32 %r<3>; .reg .u64 %d<3>;
  ld.param.u64 %d1, [out];
  mov.u32 %r1, %tid.x;
  mad.wide.u32 %d2, %r1, 4, %d1;
  atom.global.add.u32 %r2, [total], 1;
  add.u32 %r2, %r2, 1;
  st.global.u32 [%d2], %r2;
}
.entry stop() { trap; }
)"};

struct DeviceFixture {
  explicit DeviceFixture(std::string kernelPattern = "")
      : device({.gpu = loadGpuModel(), .kernelPattern = std::move(kernelPattern)},
               [this](Notice notice) { program.add(std::move(notice)); }) {}

  uint64_t allocate(uint64_t bytes) { return device.allocations().allocate("allocate", MemoryKind::device, bytes); }
  VectorClock submit(const engine::Command& work) { return device.submit(StreamHandle::legacyDefault, work); }
  command::Launch counting(uint64_t out, uint32_t threads = 1) { return {&count, {{1}, {threads}}, {Scalar::of(out)}}; }

  uint32_t read(uint64_t address) {
    uint32_t word = 0;
    submit(command::Copy{"copy", {reinterpret_cast<uint64_t>(&word)}, {address}, {sizeof word}});
    return word;
  }

  ProgramResult program;
  engine::Device device;
  engine::Module& module = device.addModule([] { return std::vector{engineKernels}; });
  engine::Kernel &count = device.addKernel(module, "count"), &stop = device.addKernel(module, "stop");
};

template <class Call>
Status statusOf(Call call) {
  try {
    call();
    return Status::ok;
  } catch (const Failure& failure) {
    return failure.status;
  }
}

}  // namespace wc::test
