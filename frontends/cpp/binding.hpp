// Carries a public Launch to the engine's binder, and its outputs back to the caller's memory.
#pragma once

#include <span>

#include <warpcount/warpcount.hpp>

#include "base/cleanup.hpp"
#include "emulator/launch/launch.hpp"
#include "emulator/ptx/module.hpp"

namespace warpcount::detail {

/// What a Device::Buffer stands for.
struct Allocation {
  std::shared_ptr<DeviceState> device;
  uint64_t address = 0;
  View shape;  ///< Without data.
  wc::Cleanup release;
};

struct ArgumentData {
  Use use;
  View view;       ///< Its memory is the caller's, and may be touched only if `isOutput()`.
  wc::Bytes copy;  ///< The elements, otherwise, unless they are on a device.
  std::shared_ptr<const Allocation> allocation;

  bool isOutput() const { return use == Use::output || use == Use::inOut; }
};

/// Throws wc::InputError, also for a buffer that is not on `device`.
wc::Launch bindLaunch(const wc::ptx::Module& module, const Launch& launch, const DeviceState* device = nullptr);

/// Copies a buffer's bytes to the caller's memory.
void unpack(std::span<const std::byte> bytes, const View& view);

/// Copies what the kernel left in `bound` to the outputs of the launch that it was made from.
void deliverOutputs(const wc::Launch& bound, const Launch& launch);

}  // namespace warpcount::detail
